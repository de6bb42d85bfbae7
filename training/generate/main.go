// Generate writes clips of random generated scenes, with their boxes and labels, for training.
//
//	go run ./training/generate --seed 1 --clips 240 --out DIR
//
// Each NAME.mp4 has a NAME.gt.txt in MOTChallenge form, whose eighth column is the detect.Posture
// and whose ninth is the visible share of the body. One labels.csv covers all the clips.
package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"watchd/internal/scene"
)

const (
	rate = 12.5 // frames a second, as analysed
	// An action gets a label only where at least this share of the body shows, for this many frames.
	leastVisible = 0.3
	leastFrames  = 3
)

func main() {
	seed := flag.Uint64("seed", 1, "the series of scenes; the same seed gives the same clips")
	clips := flag.Int("clips", 240, "how many clips to write")
	out := flag.String("out", "", "the folder to write to")
	stills := flag.Bool("pictures", false, "write a few labelled pictures of each scene, for the second look, and no clips")
	flag.Parse()
	write := generate
	if *stills {
		write = generatePictures
	}
	if err := write(*out, *seed, *clips); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func generate(folder string, seed uint64, clips int) error {
	if folder == "" || clips < 1 {
		return errors.New("--out must name a folder, and --clips must be 1 or more")
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	rows := [][]string{{"video", "label", "start", "end", "subject", "camera", "split", "surface"}}
	for i := range clips {
		name := fmt.Sprintf("scene%d_%04d", seed, i)
		s, width := scene.Random(seed, i), 320
		if i%7 < 2 {
			width = 426 // 16:9
		}
		truths, err := scene.Film(filepath.Join(folder, name+".mp4"), s.View(0, width, 240), s.Seconds(), rate)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, name+".gt.txt"), boxes(truths), 0o600); err != nil {
			return err
		}
		rows = append(rows, labels(name, truths)...)
	}
	var table bytes.Buffer
	if err := csv.NewWriter(&table).WriteAll(rows); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "labels.csv"), table.Bytes(), 0o600)
}

func boxes(truths [][]scene.Truth) []byte {
	var text []byte
	for i, frame := range truths {
		for _, t := range frame {
			text = fmt.Appendf(text, "%d,%d,%g,%g,%g,%g,1,%d,%.1f\n", i+1, t.ID, t.Box.X, t.Box.Y, t.Box.W, t.Box.H, t.Posture, t.Visible)
		}
	}
	return text
}

// labels returns a row for each stretch of frames in which the figure is seen doing one thing.
func labels(name string, truths [][]scene.Truth) [][]string {
	action := func(i int) string {
		if i == len(truths) || len(truths[i]) == 0 || truths[i][0].Visible < leastVisible {
			return ""
		}
		return truths[i][0].Action
	}
	seconds := func(i int) string { return fmt.Sprintf("%.2f", float64(i)/rate) }
	var rows [][]string
	for start, end := 0, 1; end <= len(truths); end++ {
		label := action(start)
		if action(end) == label {
			continue
		}
		if label != "" && end-start >= leastFrames {
			rows = append(rows, []string{name + ".mp4", label, seconds(start), seconds(end), name, "1", "train", surface(truths[start][0])})
		}
		start = end
	}
	return rows
}

func surface(t scene.Truth) string {
	switch {
	case t.Action != "lie":
		return ""
	case t.OnFurniture:
		return "furniture"
	}
	return "floor"
}
