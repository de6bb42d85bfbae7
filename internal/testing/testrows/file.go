package testrows

import (
	"bytes"
	"compress/gzip"
	"io"
	"testing"
)

// FuzzInside fuzzes what a data file holds, and packs each result again. Changes to the file
// itself would seldom get past its checksum.
func FuzzInside(f *testing.F, file []byte, read func(file []byte)) {
	line, body, _ := bytes.Cut(file, []byte("\n"))
	unpacker, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		f.Fatal(err)
	}
	seed, err := io.ReadAll(unpacker)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	packer, _ := gzip.NewWriterLevel(nil, gzip.NoCompression) // fails only on an invalid level
	f.Fuzz(func(t *testing.T, plain []byte) {
		packed := bytes.NewBufferString(string(line) + "\n")
		packer.Reset(packed)
		if _, err := packer.Write(plain); err != nil || packer.Close() != nil {
			t.Fatal("cannot pack", err)
		}
		read(plain)
		read(packed.Bytes())
	})
}
