package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

// Format is one kind of file.
type Format struct {
	Name    string
	Version int
}

// The kinds of file that watchd writes.
var (
	Model   = Format{"watchd model", 1}
	History = Format{"watchd model history", 1}
	Lesson  = Format{"watchd lesson", 1}
	Learner = Format{"watchd learner state", 1}
	Pairs   = Format{"watchd pairs", 1}
	Room    = Format{"watchd room", 1}

	formats = []Format{Model, History, Lesson, Learner, Pairs, Room}
)

// maxFirstLine is in bytes, and holds any format's name and version.
const maxFirstLine = 64

// unfinished matches the name that a file has until it is whole.
var unfinished = regexp.MustCompile(`^\..+\d{6,}$`)

// versionOf returns the version in a file's first line, if the file is of this kind.
func (f Format) versionOf(line []byte) (version int, ok bool) {
	number, named := bytes.CutPrefix(line, []byte(f.Name+" "))
	version, err := strconv.Atoi(string(number))
	return version, named && err == nil && version > 0
}

func (f Format) refuseNewer(version int) error {
	if version > f.Version {
		return fmt.Errorf("this %s has format %d, and this watchd reads format %d; upgrade watchd", f.Name, version, f.Version)
	}
	return nil
}

// CheckFolder names a file in or under a folder that a newer watchd wrote, if there is one. It changes nothing.
func CheckFolder(dir string) error {
	return eachFile(dir, func(path string) error {
		file, err := os.Open(path)
		if err != nil {
			return nil // whoever needs the file will say so
		}
		defer file.Close()
		start, _ := io.ReadAll(io.LimitReader(file, maxFirstLine))
		line, _, _ := bytes.Cut(start, []byte("\n"))
		var refusal error
		for _, f := range formats {
			if version, ok := f.versionOf(line); ok {
				refusal = errors.Join(refusal, f.refuseNewer(version))
			}
		}
		if refusal != nil {
			return fmt.Errorf("%s: %w", path, refusal)
		}
		return nil
	})
}

// Sweep removes what power cuts left half written in and under a folder. Nothing may be writing there.
func Sweep(dir string) {
	_ = eachFile(dir, func(path string) error {
		if unfinished.MatchString(filepath.Base(path)) {
			_ = os.Remove(path) // the next start tries again
		}
		return nil
	})
}

// eachFile passes over folders that are missing or unreadable. dir may be a link.
func eachFile(dir string, do func(path string) error) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			return do(filepath.Join(dir, name))
		}
		return nil
	})
}
