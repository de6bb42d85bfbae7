package main

import (
	"errors"
	"image"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"watchd/capture"
	"watchd/flow"
	"watchd/internal/files/labels"
)

// A set is a folder of clips, and how many variants of each to record.
type set struct {
	name     string
	variants int
	// names translates a set's own labels. Those it lacks are left unlabelled.
	names       map[string]string
	silhouettes bool
}

var weizmannNames = map[string]string{
	"walk": "walk", "run": "run", "bend": "bend", "jump": "jump", "pjump": "jump", "wave1": "wave", "wave2": "wave",
}

var sets = []set{
	{name: "le2i", variants: 8},
	{name: "upfall", variants: 10},
	{name: "utd", variants: 8},
	{name: "kth", variants: 12},
	{name: "weizmann-colour", variants: 8, names: weizmannNames},
	{name: "weizmann-silhouettes", variants: 6, names: weizmannNames, silhouettes: true},
	{name: "generated", variants: 1},
}

// clip is a train video, held in memory so that it can be played in any order.
type clip struct {
	set
	rows   []labels.Row
	frames []capture.Frame
}

// trainRows returns a set's rows by video. Corrections replace all of a set's rows but its falls.
func (s set) trainRows(data, corrections string) ([][]labels.Row, error) {
	rows, err := labels.Read(filepath.Join(data, s.name, "labels.csv"))
	if err != nil {
		return nil, err
	}
	rows = labels.ForTraining(rows)
	if found, _ := filepath.Glob(filepath.Join(corrections, s.name+".csv")); len(found) > 0 {
		corrected, err := labels.Read(found[0])
		if err != nil {
			return nil, err
		}
		videos := labels.Videos(rows)
		rows = slices.DeleteFunc(rows, func(r labels.Row) bool { return r.Label != "fall" })
		for _, row := range corrected {
			if row.Video = filepath.Join(data, s.name, filepath.Base(row.Video)); slices.Contains(videos, row.Video) {
				rows = append(rows, row)
			}
		}
	}
	if s.names != nil {
		for i := range rows {
			rows[i].Label = s.names[rows[i].Label]
		}
	}
	videos := labels.ByVideo(labels.ForTraining(rows))
	for _, rows := range videos {
		endFallsAtImpact(rows)
	}
	return videos, nil
}

// endFallsAtImpact gives the end of each fall to the lying after it. The sets' falls run on
// until the body is quite still, which would keep the alert waiting.
func endFallsAtImpact(rows []labels.Row) {
	for i := range rows {
		fall := &rows[i]
		after := slices.IndexFunc(rows, func(r labels.Row) bool { return r.Label == "lie" && (r.Start-fall.End).Abs() < time.Second })
		if fall.Label == "fall" && after >= 0 {
			fall.End -= max(fall.End-fall.Start-700*time.Millisecond, 0) / 2
			rows[after].Start = fall.End + flow.Step
		}
	}
}

func (s set) load(rows []labels.Row) (*clip, error) {
	video, err := capture.Open(rows[0].Video)
	if err != nil {
		return nil, err
	}
	defer video.Close()
	c := &clip{set: s, rows: rows}
	for {
		frame, err := video.Next()
		if errors.Is(err, io.EOF) {
			return c, nil
		}
		if err != nil {
			return nil, err
		}
		c.frames = append(c.frames, capture.Frame{})
		frame.CopyTo(&c.frames[len(c.frames)-1])
	}
}

func (c *clip) name() string {
	return c.set.name + "/" + strings.TrimSuffix(filepath.Base(c.rows[0].Video), ".mp4")
}

func (c *clip) seconds() float64 { return c.frames[len(c.frames)-1].Time.Seconds() }

// at returns the frame nearest a time, or the first or last beyond the clip's ends.
func (c *clip) at(seconds float64) *image.YCbCr {
	i := math.Round(seconds / c.seconds() * float64(len(c.frames)-1))
	return c.frames[min(max(int(i), 0), len(c.frames)-1)].Image
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
