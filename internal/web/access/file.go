package access

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
)

const (
	// format is the version of this package's JSON files.
	format = 1
	// minSecretLength, in characters, keeps a token that the user chose beyond guessing.
	minSecretLength = 16
)

// giveAway hands what root has made to the owner of its folder, which is the service's user.
func giveAway(file *os.File, folder string) error {
	info, err := os.Stat(folder)
	if err != nil || os.Geteuid() != 0 {
		return err
	}
	if owner := info.Sys().(*syscall.Stat_t); owner.Uid != 0 {
		return file.Chown(int(owner.Uid), int(owner.Gid))
	}
	return nil
}

// write replaces a private file so that a power cut leaves either the old contents or the new.
func write(path string, data []byte) error {
	folder := filepath.Dir(path)
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(folder), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer file.Cleanup() //nolint:errcheck // only a temporary file is at stake
	if _, err = file.Write(data); err == nil {
		err = giveAway(file.File, folder)
	}
	if err == nil {
		err = file.CloseAtomicallyReplace()
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	entries, err := os.Open(folder)
	if err != nil {
		return err
	}
	return errors.Join(entries.Sync(), entries.Close())
}

func writeJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return write(path, append(text, '\n'))
}

func readJSON(path string, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var head struct{ Format int }
	if err = json.Unmarshal(text, &head); err == nil && head.Format != format {
		return fmt.Errorf("%s has format %d, and this watchd reads format %d; upgrade watchd", path, head.Format, format)
	}
	if err == nil {
		err = json.Unmarshal(text, value)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged (%w); restore it, or delete it", path, err)
	}
	return nil
}

// locked does work while no other process changes the tokens.
func locked(folder string, work func() error) error {
	lock, err := os.OpenFile(filepath.Join(folder, "tokens.lock"), os.O_RDONLY|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	if info, err := lock.Stat(); err == nil && info.Sys().(*syscall.Stat_t).Uid == 0 && info.Size() == 0 {
		if err := giveAway(lock, folder); err != nil {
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
		return "", fmt.Errorf("%s: the token has fewer than %d characters; delete the file to get a new one", path, minSecretLength)
	}
	return secret, nil
}

func writeSecret(path string) error { return write(path, []byte(rand.Text()+"\n")) }

// ensureSecret makes a secret, unless there is one.
func ensureSecret(path string) error {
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
		return writeSecret(path)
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
