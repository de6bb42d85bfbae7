package main

import (
	"cmp"
	"context"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"watchd/flow"
	"watchd/recognize"
)

// sharpness is the best that validation finds. Fit's own calibration would be too bold, because
// the context channels were trained on the rows that it holds out.
const sharpness = 2.75

// fit trains the default model on the recorded rows.
func fit(ctx context.Context, work, out, holdOut string) error {
	held, err := regexp.Compile(cmp.Or(holdOut, "^$"))
	if err != nil {
		return err
	}
	var kept, others [][]row
	for _, s := range sets {
		rows, err := readTable(filepath.Join(work, s.name))
		if err != nil {
			return err
		}
		for _, track := range split(rows, func(a, b *row) bool { return a.Clip == b.Clip && a.Variant == b.Variant && a.ID == b.ID }) {
			if held.MatchString(track[0].Clip) {
				others = append(others, track)
			} else {
				kept = append(kept, track)
			}
		}
	}
	model, err := recognize.Fit(ctx, examplesOf(kept), recognize.Options{
		Rounds: 120, Shrink: 0.2, Spread: 8, Sharpness: sharpness,
		Trust: map[string]float64{"polar-gradient/1": 0.3, "shape/1": 0.3},
		// Most of what a camera sees is one of these, so taking them for something else costs most.
		ClassWeight: map[string]float64{"bend": 1.6, "sit_down": 0.7, "stand": 2, "wave": 1.2, "walk": 2, "sit": 1.3, "lie": 1.5, "run": 0.4, "jump": 0.6},
	})
	if err != nil {
		return err
	}
	if len(others) > 0 {
		validate(os.Stdout, model, others)
	}
	return model.Save(out)
}

// split cuts rows into runs that belong together.
func split(rows []row, together func(a, b *row) bool) (runs [][]row) {
	for start, end := 0, 1; end <= len(rows); end++ {
		if end == len(rows) || !together(&rows[start], &rows[end]) {
			runs, start = append(runs, rows[start:end]), end
		}
	}
	return runs
}

// windowAt returns the window that ends at a track's ith row.
func windowAt(track []row, i int) (w flow.Window) {
	for t := range w {
		w[t] = track[max(i-(flow.T-1-t), 0)].values
	}
	return w
}

// action is the default model's name for a label. It has none of its own for lying down on purpose.
func action(label string) string {
	if label == "lie_down" {
		return "sit_down"
	}
	return label
}

// examplesOf weighs a span by the root of its length, as labels.Examples does, and a drawn figure as half a person.
func examplesOf(tracks [][]row) (examples []recognize.Example) {
	var clips []string
	for _, track := range tracks {
		if !slices.Contains(clips, track[0].Clip) {
			clips = append(clips, track[0].Clip)
		}
		i := 0
		for _, span := range split(track, func(a, b *row) bool { return a.Label == b.Label }) {
			weight := float32(1 / math.Sqrt(float64(len(span))))
			if strings.HasPrefix(span[0].Clip, "generated/") {
				weight /= 2
			}
			for _, r := range span {
				if r.Label != "" {
					examples = append(examples, recognize.Example{Window: windowAt(track, i), Label: action(r.Label), Weight: weight, Group: len(clips)})
				}
				i++
			}
		}
	}
	return examples
}
