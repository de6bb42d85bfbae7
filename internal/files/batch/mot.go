package batch

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"watchd/detect"
)

// maxValue is far beyond any frame number or picture size, and within an int32.
const maxValue = 1e9

// ReadMOTFile returns a file's tracks by frame number.
func ReadMOTFile(path string) (map[int][]detect.Track, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the boxes: %w", err)
	}
	defer file.Close()
	return ReadMOT(path, file)
}

// ReadMOT is ReadMOTFile on a reader. It leaves out boxes that are flagged 0 or have no area.
func ReadMOT(name string, r io.Reader) (map[int][]detect.Track, error) {
	tracks, seen := map[int][]detect.Track{}, map[[2]int]bool{}
	lines := bufio.NewScanner(r)
	for line := 1; lines.Scan(); line++ {
		fields := strings.FieldsFunc(lines.Text(), func(r rune) bool { return strings.ContainsRune(", \t\ufeff", r) })
		if len(fields) == 0 {
			continue
		}
		v, ok := numbers(fields)
		if !ok {
			return nil, fmt.Errorf("%s:%d: expected the numbers frame,id,left,top,width,height", name, line)
		}
		frame, id, box := int(v[0]), int(v[1]), detect.Box{X: v[2], Y: v[3], W: v[4], H: v[5]}
		if v[6] == 0 || box.W <= 0 || box.H <= 0 {
			continue
		}
		if seen[[2]int{frame, id}] {
			return nil, fmt.Errorf("%s:%d: frame %d has two boxes with the id %d; give each person their own", name, line, frame, id)
		}
		seen[[2]int{frame, id}] = true
		tracks[frame] = append(tracks[frame], detect.Track{ID: id, Box: box, Score: 1})
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return tracks, nil
}

func numbers(fields []string) (v [7]float64, ok bool) {
	v[6] = 1
	for i, field := range fields[:min(len(fields), len(v))] {
		var err error
		if v[i], err = strconv.ParseFloat(field, 64); err != nil || !(math.Abs(v[i]) <= maxValue) {
			return v, false
		}
	}
	return v, len(fields) >= 6
}

// WriteMOT writes one track's line. Its score is kept above 0, which would mean "ignore".
func WriteMOT(w io.Writer, frame int, t detect.Track) error {
	_, err := fmt.Fprintf(w, "%d,%d,%.1f,%.1f,%.1f,%.1f,%.2f,-1,-1,-1\n", frame, t.ID, t.Box.X, t.Box.Y, t.Box.W, t.Box.H, max(t.Score, 0.01))
	return err
}
