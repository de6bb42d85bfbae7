package config

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// ErrBeingWritten says that a program has begun to write the file, and has not yet closed it.
var ErrBeingWritten = errors.New("another program is still writing the file")

// File reads a configuration again and again, but never while it is half written: a file that
// stops after its first camera is valid YAML. It is not safe for concurrent use.
//
// Reading by the path follows every way of saving, on any file system. inotify serves only to
// tell when a writer has closed the file, which fsnotify does not pass on.
type File struct {
	path    string
	inotify int
	target  string // path without symbolic links
	watches [2]int // of the target, and of its folder, for a file that is being made anew
	writing bool
}

// OpenFile returns a File to be closed. With an error it still reads, but cannot see writers.
func OpenFile(path string) (*File, error) {
	inotify, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	f := &File{path: path, inotify: inotify}
	f.aim()
	return f, os.NewSyscallError("inotify", err)
}

// Close frees the watches.
func (f *File) Close() { _ = unix.Close(f.inotify) }

// Read returns the file's text.
func (f *File) Read() ([]byte, error) {
	f.catchUp()
	f.aim()
	if info, err := os.Stat(f.path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file, so it cannot be read again", f.path)
	}
	text, err := readUpTo(f.path, maxFileSize)
	if f.catchUp() || f.writing {
		return nil, fmt.Errorf("%s: %w", f.path, ErrBeingWritten)
	} else if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	return text, nil
}

// aim watches whatever the path now leads to.
func (f *File) aim() {
	target, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return
	}
	f.target, f.writing = target, f.writing && target == f.target
	for i, path := range []string{target, filepath.Dir(target)} {
		// Either of the two is enough for most saves, so one that is refused is done without.
		watch, _ := unix.InotifyAddWatch(f.inotify, path, unix.IN_MODIFY|unix.IN_CLOSE_WRITE|unix.IN_MOVED_TO|unix.IN_DELETE|unix.IN_EXCL_UNLINK)
		if watch != f.watches[i] {
			_, _ = unix.InotifyRmWatch(f.inotify, uint32(f.watches[i])) // it may have gone with its file
			f.watches[i] = watch
		}
	}
}

// catchUp takes in what has happened to the file, and reports whether anything has.
func (f *File) catchUp() (touched bool) {
	var buffer [4096]byte
	for {
		n, err := unix.Read(f.inotify, buffer[:])
		if err != nil {
			return touched
		}
		for events := bytes.NewBuffer(buffer[:n]); events.Len() > 0; {
			var event unix.InotifyEvent
			_ = binary.Read(events, binary.NativeEndian, &event) // the kernel gives only whole ones
			name := unix.ByteSliceToString(events.Next(int(event.Len)))
			ours := slices.Contains(f.watches[:], int(event.Wd)) && (name == "" || name == filepath.Base(f.target))
			if ours && event.Mask&unix.IN_IGNORED == 0 || event.Mask&unix.IN_Q_OVERFLOW != 0 {
				touched, f.writing = true, event.Mask&unix.IN_MODIFY != 0
			}
		}
	}
}
