// Package datafile stores Go values in named, versioned, checksummed files: a line of text
// such as "watchd model 1", then CBOR in gzip, whose CRC-32 finds any damage.
package datafile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/fxamacker/cbor/v2"
)

// maxBytes bounds a file and its unpacked contents. A model with 128 actions is a tenth of it.
const maxBytes = 256 << 20

var errTooLarge = fmt.Errorf("larger than the limit of %d MiB", maxBytes>>20)

// Encode returns a file's contents.
func (f Format) Encode(value any) ([]byte, error) {
	var out bytes.Buffer
	err := f.Write(&out, value)
	return out.Bytes(), err
}

// Write is Encode to a writer.
func (f Format) Write(w io.Writer, value any) error {
	return f.write(w, gzip.BestSpeed, func(e *cbor.Encoder) error { return e.Encode(value) })
}

func (f Format) write(w io.Writer, level int, encode func(*cbor.Encoder) error) error {
	if _, err := fmt.Fprintf(w, "%s %d\n", f.Name, f.Version); err != nil {
		return err
	}
	packer, _ := gzip.NewWriterLevel(w, level) // fails only on an invalid level
	if err := encode(cbor.NewEncoder(packer)); err != nil {
		return err
	}
	return packer.Close()
}

// Decode reads a file's contents into value.
func (f Format) Decode(data []byte, value any) error {
	return f.read(data, func(r io.Reader) error {
		plain, err := readAll(r)
		if err != nil {
			return err
		}
		return cbor.Unmarshal(plain, value)
	})
}

func (f Format) read(data []byte, decode func(plain io.Reader) error) error {
	line, body, _ := bytes.Cut(data, []byte("\n"))
	version, ok := f.versionOf(line)
	if !ok {
		return fmt.Errorf("not a %s file", f.Name)
	}
	if err := f.refuseNewer(version); err != nil {
		return err
	}
	plain, err := gzip.NewReader(bytes.NewReader(body))
	if err == nil {
		err = decode(plain)
	}
	if errors.Is(err, errTooLarge) {
		return fmt.Errorf("unpacked, this %s is %w", f.Name, err)
	} else if err != nil {
		return fmt.Errorf("this %s is damaged or cut off (%w); copy or make it again", f.Name, err)
	}
	return nil
}

func readAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if len(data) > maxBytes {
		return nil, errTooLarge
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
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	data, err := readAll(file)
	if errors.Is(err, errTooLarge) {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return data, err
}
