package main

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"os"
	"time"

	"watchd/detect"
	"watchd/flow"
)

// row is one Step of one track.
type row struct {
	Clip    string
	Variant int
	Time    time.Duration
	detect.Track
	Label, Surface string
	values         []float32
}

// table writes a set's rows as two files: NAME.jsonl has the descriptor's groups on its first line and
// then says what each row is, and NAME.f32 has the rows' channels as little-endian floats.
type table struct {
	files         [2]*os.File
	index, values *bufio.Writer
	rows          int
}

func createTable(name string) (t *table, err error) {
	t = &table{}
	for i, suffix := range []string{".jsonl", ".f32"} {
		if t.files[i], err = os.Create(name + suffix); err != nil {
			return nil, err
		}
	}
	t.index, t.values = bufio.NewWriter(t.files[0]), bufio.NewWriter(t.files[1])
	return t, json.NewEncoder(t.index).Encode(flow.Groups())
}

func (t *table) write(rows []row) error {
	for _, r := range rows {
		if err := errors.Join(json.NewEncoder(t.index).Encode(r), binary.Write(t.values, binary.LittleEndian, r.values)); err != nil {
			return err
		}
	}
	t.rows += len(rows)
	return nil
}

func (t *table) close() error {
	return errors.Join(t.index.Flush(), t.values.Flush(), t.files[0].Close(), t.files[1].Close())
}

func readTable(name string) (rows []row, err error) {
	var readers [2]io.Reader
	for i, suffix := range []string{".jsonl", ".f32"} {
		file, err := os.Open(name + suffix)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		readers[i] = bufio.NewReader(file)
	}
	index := json.NewDecoder(readers[0])
	if err := index.Decode(new([]flow.Group)); err != nil {
		return nil, err
	}
	for index.More() {
		r := row{values: make([]float32, flow.Channels())}
		if err := errors.Join(index.Decode(&r), binary.Read(readers[1], binary.LittleEndian, r.values)); err != nil {
			return nil, err
		}
		rows = append(rows, r)
	}
	return rows, nil
}
