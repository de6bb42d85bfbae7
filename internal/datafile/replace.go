package datafile

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

// Write replaces a file so that a power cut leaves either the old contents or the new.
// A file that exists keeps its permissions.
func Write(path string, data []byte) error {
	return WriteFrom(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// WriteFrom is Write for contents that need not all be in memory.
func WriteFrom(path string, contents func(io.Writer) error) error {
	return replace(path, func(file *os.File) error {
		buffered := bufio.NewWriterSize(file, 1<<16)
		if err := contents(buffered); err != nil {
			return err
		}
		return buffered.Flush()
	}, renameio.WithPermissions(0o644), renameio.WithExistingPermissions())
}

// WritePrivate is Write for a file that only the owner of its folder may read.
func WritePrivate(path string, data []byte) error {
	return WritePrivateWith(path, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

// WritePrivateWith is WritePrivate for contents that fill writes, to the unfinished file or to its name.
func WritePrivateWith(path string, fill func(*os.File) error) error {
	return replace(path, func(file *os.File) error {
		if err := fill(file); err != nil {
			return err
		}
		return GiveAway(file)
	}, renameio.WithStaticPermissions(0o600))
}

// GiveAway hands a file that root has made to the owner of its folder, which is the service's user.
func GiveAway(file *os.File) error {
	info, err := os.Stat(filepath.Dir(file.Name()))
	if err != nil || os.Geteuid() != 0 {
		return err
	}
	if owner := info.Sys().(*syscall.Stat_t); owner.Uid != 0 {
		return file.Chown(int(owner.Uid), int(owner.Gid))
	}
	return nil
}

func replace(path string, fill func(*os.File) error, options ...renameio.Option) error {
	dir := filepath.Dir(path)
	file, err := renameio.NewPendingFile(path, append(options, renameio.WithTempDir(dir))...)
	if err == nil {
		defer func() { _ = file.Cleanup() }() // it has nothing to do after a success
		err = fill(file.File)
	}
	if err == nil {
		err = file.CloseAtomicallyReplace()
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return syncFolder(dir)
}

// syncFolder makes the names in a folder survive a power cut.
func syncFolder(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
