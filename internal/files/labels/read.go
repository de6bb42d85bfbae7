// Package labels reads labels files, and finds the windows that their rows describe.
package labels

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"watchd/internal/datafile"
)

// ToEnd is the End of a row that lasts as long as its video.
const ToEnd = time.Duration(math.MaxInt64)

// Row describes the most prominent person in a span of a video.
type Row struct {
	// Place is the file and line, for messages.
	Place string
	// Video and Pair are paths that can be opened. Pair and Label may be empty.
	Video, Pair, Label string
	Start, End         time.Duration
	// Columns holds the row's text under each heading. Headings are in lower case.
	Columns map[string]string
}

// Split returns the row's split in lower case, such as "test".
func (r Row) Split() string {
	return strings.ToLower(strings.TrimRight(norm.NFKC.String(r.Columns["split"]), "."))
}

// ForTraining returns the rows that have a label and are not set aside for testing.
func ForTraining(rows []Row) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.Label == "" || r.Split() == "test" })
}

// Read reads a labels file.
func Read(path string) ([]Row, error) {
	data, err := datafile.Read(path)
	if errors.Is(err, syscall.EISDIR) {
		return nil, fmt.Errorf("%s: is a folder; name the CSV file that labels its videos", path)
	}
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse reads the contents of the labels file at path.
func Parse(path string, data []byte) ([]Row, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf(`%s: not UTF-8 text; save it as "CSV UTF-8"`, path)
	}
	records, headings := findHeadings(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	if records == nil {
		return nil, fmt.Errorf("%s: no line has the headings video and label; start the file with video,label,start,end", path)
	}
	if err := checkHeadings(headings); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var rows []Row
	names := newSpellings()
	for {
		record, err := records.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if cells := tidy(record); strings.Join(cells, "") == "" || slices.EqualFunc(cells, headings, strings.EqualFold) {
			continue
		}
		line, _ := records.FieldPos(0)
		row, err := parseRow(filepath.Dir(path), headings, record, records.Comma)
		if row.Place = fmt.Sprintf("%s:%d", path, line); err != nil {
			return nil, fmt.Errorf("%s: %w", row.Place, err)
		}
		row.Label = names.of(row.Label)
		rows = append(rows, row)
	}
}

// findHeadings tries each separator that spreadsheets use, and returns a reader just past the headings.
func findHeadings(text string) (*csv.Reader, []string) {
	const titleLines = 50 // at most, above the headings
	for _, separator := range ",;\t|" {
		records := csv.NewReader(strings.NewReader(text))
		records.Comma, records.FieldsPerRecord, records.TrimLeadingSpace = separator, -1, separator != '\t'
		for range titleLines {
			record, _ := records.Read() // a title need not be valid CSV
			for i, cell := range tidy(record) {
				record[i] = strings.ToLower(cell)
			}
			if slices.Contains(record, "video") && slices.Contains(record, "label") {
				return records, record
			}
		}
	}
	return nil, nil
}

// checkHeadings refuses headings under which times or splits would be lost without a word.
func checkHeadings(headings []string) error {
	for _, name := range []string{"video", "label", "start", "end", "split", "pair"} {
		first := slices.Index(headings, name)
		if first >= 0 && slices.Contains(headings[first+1:], name) {
			return fmt.Errorf("two columns have the heading %q; rename one", name)
		}
		alike := slices.IndexFunc(headings, func(h string) bool { return strings.HasPrefix(h, name) })
		if first < 0 && alike >= 0 && (name == "start" || name == "end") {
			return fmt.Errorf("the heading %q would be ignored; write %q, with times in seconds", headings[alike], name)
		}
	}
	if slices.Contains(headings, "start") != slices.Contains(headings, "end") {
		return errors.New("the headings need both start and end, or neither")
	}
	return nil
}

func tidy(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

func parseRow(folder string, headings, cells []string, separator rune) (row Row, err error) {
	row.Columns = make(map[string]string, len(headings))
	for i, cell := range cells {
		if i < len(headings) {
			row.Columns[headings[i]] = cell
		} else if cell != "" {
			return row, fmt.Errorf("%q has no heading; put quotes round a value that holds %q", cell, separator)
		}
	}
	row.Video, row.Pair, row.Label = resolve(folder, row.Columns["video"]), resolve(folder, row.Columns["pair"]), row.Columns["label"]
	if row.Video == "" {
		return row, errors.New("the video is empty; name it on every row")
	}
	if err := checkLabel(row.Label); err != nil {
		return row, err
	}
	if row.Start, err = parseTime(cmp.Or(row.Columns["start"], "0"), separator); err != nil {
		return row, fmt.Errorf("start: %w", err)
	}
	if row.End = ToEnd; row.Columns["end"] != "" {
		if row.End, err = parseTime(row.Columns["end"], separator); err != nil {
			return row, fmt.Errorf("end: %w", err)
		}
	}
	if row.End < row.Start {
		return row, fmt.Errorf("the end, %s, is before the start, %s", row.Columns["end"], row.Columns["start"])
	}
	return row, nil
}

// resolve also takes the backslashes of a file written on Windows.
func resolve(folder, path string) string {
	if path = strings.ReplaceAll(path, `\`, "/"); path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}
