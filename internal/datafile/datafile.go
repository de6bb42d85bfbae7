// Package datafile stores Go values in named, versioned, checksummed files: a line of text
// such as "watchd model 1", then CBOR in gzip, whose CRC-32 finds any damage.
package datafile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/fxamacker/cbor/v2"
	"github.com/google/renameio/v2"
)

// maxBytes bounds a file and its unpacked contents. A model with 128 actions is a tenth of it.
const maxBytes = 256 << 20

// Format is one kind of file.
type Format struct {
	Name    string
	Version int
}

// Encode returns a file's contents.
func (f Format) Encode(value any) ([]byte, error) {
	out := bytes.NewBufferString(fmt.Sprintf("%s %d\n", f.Name, f.Version))
	packer, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // fails only on an invalid level
	if err := cbor.NewEncoder(packer).Encode(value); err != nil {
		return nil, err
	}
	err := packer.Close()
	return out.Bytes(), err
}

// Decode reads a file's contents into value.
func (f Format) Decode(data []byte, value any) error {
	line, body, _ := bytes.Cut(data, []byte("\n"))
	number, named := bytes.CutPrefix(line, []byte(f.Name+" "))
	version, err := strconv.Atoi(string(number))
	if !named || err != nil {
		return fmt.Errorf("not a %s file", f.Name)
	}
	if version != f.Version {
		return fmt.Errorf("this %s has format %d, and this watchd reads format %d; upgrade watchd", f.Name, version, f.Version)
	}
	if err := unpack(body, value); err != nil {
		return fmt.Errorf("this %s is damaged or cut off (%w); copy or make it again", f.Name, err)
	}
	return nil
}

func unpack(body []byte, value any) error {
	unpacker, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return err
	}
	plain, err := readAll(unpacker)
	if err != nil {
		return err
	}
	return cbor.Unmarshal(plain, value)
}

func readAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if len(data) > maxBytes {
		return nil, fmt.Errorf("larger than the limit of %d MB", maxBytes>>20)
	}
	return data, err
}

// Read returns a file's contents, unless it is far too large to be one of these.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxBytes {
		return nil, fmt.Errorf("%s: larger than the limit of %d MB", path, maxBytes>>20)
	}
	return readAll(file)
}

// Write replaces a file so that a power cut leaves either the old contents or the new.
func Write(path string, data []byte) error {
	if err := renameio.WriteFile(path, data, 0o644, renameio.WithTempDir(filepath.Dir(path))); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
