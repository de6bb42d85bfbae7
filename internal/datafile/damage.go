package datafile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const asideMark = ".damaged-"

// asideStamp matches what follows asideMark, unless the file is another's companion.
var asideStamp = regexp.MustCompile(`^\d{8}-\d{6}(\.\d+)?$`)

// DamageError says that a file was read, and does not hold what it should.
type DamageError struct {
	Path  string
	Cause error
}

func (d *DamageError) Error() string {
	return fmt.Sprintf("%s is damaged (%v); restore it, or delete it", d.Path, d.Cause)
}

func (d *DamageError) Unwrap() error { return d.Cause }

// SetAside gives a damaged file a name that no other has, and changes nothing in it.
// The files whose names add one of the suffixes to its own go with it.
func SetAside(path string, suffixes ...string) (aside string, err error) {
	stamped := path + asideMark + time.Now().Format("20060102-150405")
	aside = stamped
	for n := 2; exists(aside); n++ {
		aside = fmt.Sprintf("%s.%d", stamped, n)
	}
	// The damaged file goes last, so that after a power cut no new file meets the old one's companions.
	for _, suffix := range append(suffixes, "") {
		if err := os.Rename(path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return aside, syncFolder(filepath.Dir(aside))
}

// SetAsideIn returns the names of a folder's files that were set aside, by the names that they had.
func SetAsideIn(dir string) map[string][]string {
	found := map[string][]string{}
	entries, _ := os.ReadDir(dir) // in a folder that cannot be read, nothing was set aside
	for _, entry := range entries {
		if was, stamp, _ := strings.Cut(entry.Name(), asideMark); asideStamp.MatchString(stamp) {
			found[was] = append(found[was], entry.Name())
		}
	}
	return found
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
