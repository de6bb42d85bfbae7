// Package analyze writes what the pipeline finds in recorded videos: JSON lines, and on
// request annotated videos and MOTChallenge tracks.
package analyze

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"watchd/capture"
	"watchd/internal/files/batch"
	"watchd/stream"
	"watchd/watch"
)

const (
	// chunkBytes of lines are written at a time: some seconds of video.
	chunkBytes = 8 << 10
	// backlog is how many chunks a video may run ahead of the one being written: hours of video.
	backlog = 2048
)

// Options says what to do with each video.
type Options struct {
	batch.Files
	// Annotated and Tracks are empty, a folder, or for one video a file.
	Annotated, Tracks string
	// Rules may be nil.
	Rules *Rules
	// Days adds a summary of each video's days. It needs Rules with a Start.
	Days bool
}

type frameLine struct {
	Type   string         `json:"type"`
	Video  string         `json:"video"`
	Frame  int            `json:"frame"`
	T      float64        `json:"t"`
	Tracks []stream.Label `json:"tracks"`
}

type eventLine struct {
	Type   string  `json:"type"`
	Video  string  `json:"video"`
	T      float64 `json:"t"`
	Action string  `json:"action"`
	Track  int     `json:"track"`

	Rule      string `json:"rule,omitempty"`
	Zone      string `json:"zone,omitempty"`
	Direction string `json:"direction,omitempty"`
}

// Run analyses videos on all cores, and writes their lines in the order given. Among several
// videos, one that fails is reported to Warn and does not stop the rest.
func Run(ctx context.Context, out io.Writer, videos []string, o Options) error {
	annotated, err := destinations(o.Annotated, videos, AnnotatedSuffix)
	if err != nil {
		return err
	}
	tracks, err := destinations(o.Tracks, videos, ".tracks.txt")
	if err != nil {
		return err
	}
	o.Rules.Apply(&o.Files)
	type chunk struct {
		lines []byte
		err   error
	}
	failed := 0
	err = batch.InOrder(ctx, len(videos), backlog, func(ctx context.Context, i int, emit func(chunk)) error {
		extra := &outputs{annotatedPath: annotated[i], tracksPath: tracks[i]}
		err := analyzeOne(ctx, o, videos[i], extra, func(lines []byte) { emit(chunk{lines: lines}) })
		if err = errors.Join(err, extra.close()); err != nil && len(videos) > 1 && ctx.Err() == nil {
			emit(chunk{err: err})
			return nil
		}
		return err
	}, func(_ int, c chunk) error {
		if c.err != nil {
			failed++
			o.Warn(c.err)
		}
		_, err := out.Write(c.lines)
		return err
	})
	if err == nil && failed > 0 {
		return fmt.Errorf("%d of %d videos could not be analysed", failed, len(videos))
	}
	return err
}

func analyzeOne(ctx context.Context, o Options, video string, extra *outputs, emit func([]byte)) error {
	var lines bytes.Buffer
	flush := func() {
		emit(bytes.Clone(lines.Bytes()))
		lines.Reset()
	}
	defer flush()
	encoder, shown := json.NewEncoder(&lines), []stream.Label{}
	var record *diary
	if o.Days {
		record = &diary{}
	}
	judge := o.Rules.eventLines(video, record)
	err := o.Analyze(ctx, video, func(frame *capture.Frame, r *watch.Result) error {
		if r == nil {
			return extra.annotate(frame, shown)
		}
		shown = shown[:0]
		for _, p := range r.People {
			shown = append(shown, stream.Label{ID: p.ID, Box: p.Box, State: p.State, Action: p.Action, Confidence: p.Confidence})
		}
		err := encoder.Encode(frameLine{"frame", video, r.Number, seconds(r.Time), shown})
		for _, e := range judge(r) {
			err = errors.Join(err, encoder.Encode(e))
		}
		if lines.Len() >= chunkBytes {
			flush()
		}
		return errors.Join(err, extra.annotate(frame, shown), extra.track(r))
	})
	if o.Days {
		for _, line := range record.lines(video) {
			err = errors.Join(err, encoder.Encode(line))
		}
	}
	return err
}

func seconds(t time.Duration) float64 {
	return float64(t.Round(time.Millisecond).Milliseconds()) / 1000
}
