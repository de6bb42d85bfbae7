package datafile

import (
	"compress/gzip"
	"errors"
	"io"

	"github.com/fxamacker/cbor/v2"
)

// WriteList writes a file that holds a head and then many items, each a CBOR value of its
// own. It has only one of them in memory at a time, and does not search them for repeats, which descriptors lack.
func WriteList[T any](f Format, w io.Writer, head any, items []T) error {
	return f.write(w, gzip.HuffmanOnly, func(e *cbor.Encoder) error {
		err := e.Encode(head)
		for i := 0; err == nil && i < len(items); i++ {
			err = e.Encode(&items[i])
		}
		return err
	})
}

// DecodeList reads what WriteList wrote.
func DecodeList[T any](f Format, data []byte, head any) (items []T, err error) {
	err = f.read(data, func(plain io.Reader) error {
		decoder := cbor.NewDecoder(io.LimitReader(plain, maxBytes))
		if err := decoder.Decode(head); err != nil {
			return err
		}
		for {
			var item T
			if err := decoder.Decode(&item); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if items = append(items, item); len(items) > maxItems {
				return errors.New("it holds too many items")
			}
		}
	})
	return items, err
}

// maxItems is ten times the pairs of a model with 128 actions and a few sources.
const maxItems = 100_000
