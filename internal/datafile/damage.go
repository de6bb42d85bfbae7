package datafile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// DamageError says that a file was read, and does not hold what it should.
type DamageError struct {
	Path  string
	Cause error
	// Aside is where SetAside has moved it, if it has.
	Aside string
}

func (d *DamageError) Error() string {
	if d.Aside == "" {
		return fmt.Sprintf("%s is damaged (%v); restore it, or delete it", d.Path, d.Cause)
	}
	return fmt.Sprintf("%s was damaged (%v), and has been set aside as %s", d.Path, d.Cause, filepath.Base(d.Aside))
}

func (d *DamageError) Unwrap() error { return d.Cause }

// SetAside gives the damaged file a name that no other has, and changes nothing in it.
// The files whose names add one of the suffixes to its own go with it.
func (d *DamageError) SetAside(suffixes ...string) error {
	stamped := d.Path + ".damaged-" + time.Now().Format("20060102-150405")
	aside := stamped
	for n := 2; exists(aside); n++ {
		aside = fmt.Sprintf("%s.%d", stamped, n)
	}
	// The damaged file goes last, so that after a power cut no new file meets the old one's companions.
	for _, suffix := range append(suffixes, "") {
		if err := os.Rename(d.Path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	d.Aside = aside
	return syncFolder(filepath.Dir(aside))
}

// Cleared reports whether the user has taken away the file that was set aside, and so knows of it.
func (d *DamageError) Cleared() bool { return d.Aside != "" && !exists(d.Aside) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
