package config

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"watchd/internal/datafile"
)

var (
	// ErrRefused marks a change that is refused, as opposed to a file that cannot be changed.
	ErrRefused = errors.New("not saved")
	// ErrStale says that a change was made on a copy that is out of date.
	ErrStale = errors.New("not saved, because someone else has changed this meanwhile; look at it again")
	// ErrAbsent says that there is nothing of that name to remove.
	ErrAbsent = errors.New("the configuration has nothing of that name")
)

// versionSalt keeps a version from confirming a guess at a password in the file.
var versionSalt = rand.Text()

// Draft is a configuration file while it is being changed.
type Draft struct {
	path     string
	original []byte
	before   Config
	text     []byte   // with Unix line ends
	touched  []string // the paths of the keys that are meant to change
	checks   []func(after *Config) error
	written  []string // the files of new secrets
}

// Open reads a file, to show its settings or to change them.
func Open(path string) (*Draft, error) {
	if path == "" {
		return nil, errors.New("there is no file to save in; start watchd with --config")
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file, so it cannot be changed", path)
	}
	text, err := readUpTo(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	before, err := Parse(path, text)
	if err != nil {
		return nil, fmt.Errorf("mend the file first: %w", err)
	}
	if !utf8.Valid(text) {
		return nil, fmt.Errorf("%s is in UTF-16; save it as UTF-8 first", path)
	}
	return &Draft{path: path, original: text, before: before, text: bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))}, nil
}

// Version stands for the file as it was opened. It lasts as long as the process.
func (d *Draft) Version() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(append([]byte(versionSalt), d.original...)))
}

// Save is the one writer of the configuration. It makes all of an edit or none of it,
// and keeps the file's comments and every line that the edit does not concern.
func Save(path string, edit func(*Draft) error) error {
	d, err := Open(path)
	if err != nil {
		return err
	}
	if err = edit(d); err == nil {
		err = d.commit()
	}
	if err != nil {
		removeFiles(d.written)
		return err
	}
	removeFiles(d.unusedSecrets())
	return nil
}

func (d *Draft) commit() error {
	text := d.text
	if bytes.Contains(d.original, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	after, err := Parse(d.path, text)
	if err != nil {
		// The place that the error starts with is in a file that will not be written.
		_, reason, _ := strings.Cut(strings.TrimPrefix(err.Error(), d.path), ": ")
		return fmt.Errorf("%w: %s", ErrRefused, reason)
	}
	if !maps.Equal(d.untouched(&d.before), d.untouched(&after)) {
		return d.sharedError()
	}
	for _, check := range d.checks {
		if err := check(&after); err != nil {
			return err
		}
	}
	target, err := filepath.EvalSymlinks(d.path)
	if err != nil {
		return err
	}
	// An editor may have saved while this change was worked out.
	if now, err := readUpTo(target, maxFileSize); err != nil || !bytes.Equal(now, d.original) {
		return ErrStale
	}
	return datafile.Write(target, text)
}

// untouched returns the values that the edit must leave as they are.
func (d *Draft) untouched(c *Config) map[string]string {
	values := c.Values()
	maps.DeleteFunc(values, func(key, _ string) bool {
		return slices.ContainsFunc(d.touched, func(path string) bool { return key == path || strings.HasPrefix(key, path+".") })
	})
	return values
}

func (d *Draft) sharedError() error {
	return fmt.Errorf("%s shares these settings with others through an anchor; write them out, or edit the file by hand", d.path)
}

func refuse(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrRefused, fmt.Errorf(format, args...))
}

// camera returns the one with a name, or nil.
func (c *Config) camera(name string) *Camera {
	if i := slices.IndexFunc(c.Cameras, func(c Camera) bool { return c.Name == name }); i >= 0 {
		return &c.Cameras[i]
	}
	return nil
}
