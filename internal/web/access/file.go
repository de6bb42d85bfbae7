package access

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"watchd/internal/datafile"
)

const (
	// format is the version of this package's JSON files.
	format = 1
	// minSecretLength, in characters, keeps a token that the user chose beyond guessing.
	minSecretLength = 16
)

// locked does work while no other process changes the tokens.
func locked(folder string, work func() error) error {
	lock, err := os.OpenFile(filepath.Join(folder, "tokens.lock"), os.O_RDONLY|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	if info, err := lock.Stat(); err == nil && info.Sys().(*syscall.Stat_t).Uid == 0 && info.Size() == 0 {
		if err := datafile.GiveAway(lock); err != nil {
			return err
		}
	}
	_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX) // some file systems have no locks
	return work()
}

func readSecret(path string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	secret := strings.TrimSpace(string(text))
	if len(secret) < minSecretLength {
		return "", &datafile.DamageError{Path: path, Cause: fmt.Errorf("it has fewer than %d characters", minSecretLength)}
	}
	return secret, nil
}

func writeSecret(path, secret string) error { return datafile.WritePrivate(path, []byte(secret+"\n")) }

// ensureSecret writes a secret, unless there is one.
func ensureSecret(path, secret string) error {
	missing := func() bool {
		_, err := os.Stat(path)
		return errors.Is(err, fs.ErrNotExist)
	}
	if !missing() {
		return nil
	}
	return locked(filepath.Dir(path), func() error {
		if !missing() {
			return nil
		}
		return writeSecret(path, secret)
	})
}

// stamp changes when one of the files does.
func stamp(paths ...string) (s string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			s += fmt.Sprint(info.Sys().(*syscall.Stat_t).Ino, info.Size(), info.ModTime().UnixNano())
		}
		s += "/"
	}
	return s
}
