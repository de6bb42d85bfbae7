package labels

import (
	"context"
	"fmt"
	"math"
	"os"

	"watchd/capture"
	"watchd/internal/files/batch"
	"watchd/recognize"
	"watchd/watch"
)

// ByVideo groups rows by their video, in the order of first mention.
func ByVideo(rows []Row) [][]Row {
	var videos [][]Row
	index := map[string]int{}
	for _, row := range rows {
		if _, known := index[row.Video]; !known {
			index[row.Video], videos = len(videos), append(videos, nil)
		}
		videos[index[row.Video]] = append(videos[index[row.Video]], row)
	}
	return videos
}

// Videos returns each of the rows' videos once.
func Videos(rows []Row) []string {
	var paths []string
	for _, rows := range ByVideo(rows) {
		paths = append(paths, rows[0].Video)
	}
	return paths
}

// Collect analyses each video once, on all cores, and returns the rows' spans in the order of ByVideo.
func Collect(ctx context.Context, files batch.Files, rows []Row, keepWindows bool) ([]Span, error) {
	videos := ByVideo(rows)
	for _, rows := range videos { // a misspelt name should not wait for an hour of analysis
		if _, err := os.Stat(rows[0].Video); os.IsNotExist(err) {
			return nil, fmt.Errorf("%s: %s does not exist; paths are relative to the labels file", rows[0].Place, rows[0].Video)
		}
	}
	var all []Span
	err := batch.InOrder(ctx, len(videos), 1, func(ctx context.Context, i int, emit func([]Span)) error {
		collector, first := NewCollector(videos[i], keepWindows), videos[i][0]
		err := files.Analyze(ctx, first.Video, func(_ *capture.Frame, r *watch.Result) error {
			if r != nil {
				collector.Add(r)
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("%s: %w", first.Place, err)
		}
		emit(collector.Spans())
		return nil
	}, func(_ int, spans []Span) error {
		all = append(all, spans...)
		return nil
	})
	return all, err
}

// Examples returns the spans' windows, grouped by video. A span's total weight grows as
// the root of its length: a long one says more than a short one, but mostly repeats itself.
func Examples(spans []Span) []recognize.Example {
	var examples []recognize.Example
	groups := map[string]int{}
	for _, span := range spans {
		if _, known := groups[span.Video]; !known {
			groups[span.Video] = len(groups)
		}
		weight := float32(1 / math.Sqrt(float64(len(span.Sightings))))
		for _, s := range span.Sightings {
			examples = append(examples, recognize.Example{Window: s.Window, Label: span.Label, Weight: weight, Group: groups[span.Video]})
		}
	}
	return examples
}

// CheckSeen warns of each span in which nobody was found, and fails if that leaves a label with no window.
func CheckSeen(spans []Span, warn func(error)) error {
	const advice = "check its times, or use --boxes frame for clips that are cropped to the person"
	seen := map[string]bool{}
	for _, span := range spans {
		seen[span.Label] = seen[span.Label] || len(span.Sightings) > 0
	}
	for _, span := range spans {
		if !seen[span.Label] {
			return fmt.Errorf("%s: nobody was found in any row labelled %q; %s", span.Place, span.Label, advice)
		}
	}
	for _, span := range spans {
		if len(span.Sightings) == 0 {
			warn(fmt.Errorf("%s: nobody was found in this row, so it is left out; %s", span.Place, advice))
		}
	}
	return nil
}
