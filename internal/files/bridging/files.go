// Package bridging turns labels files into a viewbridge task, and words its outcome.
package bridging

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"watchd/internal/files/labels"
	"watchd/recognize"
	"watchd/viewbridge"
)

// clipWindows is the longest clip, 4 s: a long row without a label holds many actions.
const clipWindows = 50

// Files is what the labels files of the sources and the target say.
type Files struct {
	sources [][]labels.Row
	target  []labels.Row
	// Inputs lists every file that is read.
	Inputs []string
}

// Read reads the labels files, and finds what is wrong with them before any video is analysed.
func Read(sources []string, target string) (*Files, error) {
	f := &Files{Inputs: append(slices.Clone(sources), target)}
	var actions []string
	sourceVideos := map[string]bool{}
	spell := func(label string) (string, bool) {
		i := slices.IndexFunc(actions, func(a string) bool { return strings.EqualFold(recognize.ActionOf(a), recognize.ActionOf(label)) })
		if i < 0 {
			return label, false
		}
		return actions[i], true
	}
	for _, path := range sources {
		rows, err := f.read(path)
		if err != nil {
			return nil, err
		}
		rows = labels.ForTraining(rows)
		for i := range rows {
			sourceVideos[rows[i].Video] = true
			var known bool
			if rows[i].Label, known = spell(rows[i].Label); !known {
				actions = append(actions, rows[i].Label)
			}
		}
		if !slices.ContainsFunc(rows, func(r labels.Row) bool { return r.Label != rows[0].Label }) {
			return nil, fmt.Errorf(`%s: a source needs rows of two or more labels, with a split other than "test"`, path)
		}
		f.sources = append(f.sources, rows)
	}
	rows, err := f.read(target)
	if err != nil {
		return nil, err
	}
	f.target = slices.DeleteFunc(rows, func(r labels.Row) bool { return r.Split() == "test" })
	for i, row := range f.target {
		var known bool
		if f.target[i].Label, known = spell(row.Label); !known && row.Label != "" {
			return nil, fmt.Errorf("%s: no source has the label %q; use one of %s, or leave it empty", row.Place, row.Label, strings.Join(actions, ", "))
		}
		if row.Pair == row.Video {
			return nil, fmt.Errorf("%s: the pair is the row's own video; name the source camera's video of the same moment", row.Place)
		}
		if row.Pair != "" && len(sources) > 1 && !sourceVideos[row.Pair] {
			return nil, fmt.Errorf("%s: no source has a labelled row of the pair %s, so it is not known which camera it is from", row.Place, row.Pair)
		}
	}
	return f, nil
}

// read gives each video one spelling, so that a pair is known for the source's video that it is.
func (f *Files) read(path string) ([]labels.Row, error) {
	rows, err := labels.Read(path)
	for i := range rows {
		for _, video := range []*string{&rows[i].Video, &rows[i].Pair} {
			if whole, err := filepath.Abs(*video); *video != "" && err == nil {
				*video, f.Inputs = whole, append(f.Inputs, whole)
			}
		}
	}
	return rows, err
}

// Rows returns every span that Task needs.
func (f *Files) Rows() []labels.Row {
	rows := append(slices.Concat(f.sources...), f.target...)
	for _, row := range f.target {
		if row.Pair != "" {
			rows = append(rows, pairOf(row))
		}
	}
	return rows
}

func pairOf(row labels.Row) labels.Row {
	return labels.Row{Place: row.Place, Video: row.Pair, Start: row.Start, End: row.End}
}

// Task returns the task, short of its Own model, and the sources' examples to train that on.
func (f *Files) Task(spans []labels.Span) (task viewbridge.Task, examples []recognize.Example) {
	seen := map[[2]string]labels.Span{}
	for _, span := range spans {
		seen[[2]string{span.Place, span.Video}] = span
	}
	spanOf := func(row labels.Row) labels.Span { return seen[[2]string{row.Place, row.Video}] }
	var training []labels.Span
	sourceOf, rowsOf := map[string]int{}, map[string][]labels.Row{}
	task.Sources = make([]viewbridge.Source, len(f.sources))
	for i, rows := range f.sources {
		for _, row := range rows {
			training = append(training, spanOf(row))
			sourceOf[row.Video], rowsOf[row.Video] = i, append(rowsOf[row.Video], row)
			for _, piece := range cut(spanOf(row).Sightings) {
				task.Sources[i].Clips = append(task.Sources[i].Clips, clipOf(piece, row.Label))
			}
		}
	}
	for _, row := range f.target {
		for _, piece := range cut(spanOf(row).Sightings) {
			from, to := piece[0].Time, piece[len(piece)-1].Time
			if other := between(spanOf(pairOf(row)).Sightings, from, to); len(other) > 0 {
				source := &task.Sources[sourceOf[row.Pair]]
				source.Pairs = append(source.Pairs, viewbridge.Pair{Clip: clipOf(other, labelOver(rowsOf[row.Pair], from, to)), Target: len(task.Target)})
			}
			task.Target = append(task.Target, clipOf(piece, row.Label))
		}
	}
	return task, labels.Examples(training)
}

// cut returns equal pieces, none longer than a clip.
func cut(sightings []labels.Sighting) (pieces [][]labels.Sighting) {
	n := (len(sightings) + clipWindows - 1) / clipWindows
	for i := range n {
		pieces = append(pieces, sightings[i*len(sightings)/n:(i+1)*len(sightings)/n])
	}
	return pieces
}

func between(sightings []labels.Sighting, from, to time.Duration) []labels.Sighting {
	at := func(t time.Duration) int {
		i, _ := slices.BinarySearchFunc(sightings, t, func(s labels.Sighting, t time.Duration) int { return cmp.Compare(s.Time, t) })
		return i
	}
	return sightings[at(from):at(to+1)]
}

// labelOver returns the label of the row that covers most of the windows from one time to another, if one does.
func labelOver(rows []labels.Row, from, to time.Duration) string {
	const most = 0.7
	for _, row := range rows {
		if common := min(row.End, to-labels.Lag) - max(row.Start, from-labels.Lag); float64(common) >= most*float64(to-from) {
			return row.Label
		}
	}
	return ""
}

func clipOf(sightings []labels.Sighting, label string) viewbridge.Clip {
	clip := viewbridge.Clip{Label: label}
	for _, s := range sightings {
		clip.Windows = append(clip.Windows, s.Window)
	}
	return clip
}
