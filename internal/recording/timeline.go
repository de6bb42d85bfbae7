package recording

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"watchd/internal/native/av"
)

// seam is the most by which segments that follow on may miss each other, in milliseconds, as the camera's clock is corrected.
const seam = 1000

// Span is a stretch of unbroken footage.
type Span struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Gap is why there is none just before it. It is empty where the span began before the range.
	Gap Cause `json:"gap,omitempty"`
}

// Mark is a stretch of one action.
type Mark struct {
	From   time.Time `json:"from"`
	To     time.Time `json:"to"`
	Action string    `json:"action"`
}

// Timeline is what was recorded in a range of time, oldest first.
type Timeline struct {
	Spans []Span `json:"spans"`
	Marks []Mark `json:"marks"`
}

// Timeline returns the spans and marks of the segments that overlap a range. Its times are in the location of from.
func (a *Archive) Timeline(camera string, from, to time.Time) (Timeline, error) {
	t := Timeline{Spans: []Span{}, Marks: []Mark{}}
	v, err := a.open()
	if errors.Is(err, ErrNothing) {
		return t, nil
	} else if err != nil {
		return t, err
	}
	at := func(milliseconds int64) time.Time { return time.UnixMilli(milliseconds).In(from.Location()) }
	lastOf := map[string]int{} // each action's latest mark
	for s, err := range v.segments(camera, from, to, byTime) {
		if err != nil {
			return t, err
		}
		switch n := len(t.Spans) - 1; {
		case n >= 0 && (s.Gap == "" || s.Gap == Nobody) && s.start-t.Spans[n].To.UnixMilli() <= seam:
			t.Spans[n].To = at(max(s.finish, t.Spans[n].To.UnixMilli()))
		case n < 0 && !at(s.start).After(from):
			t.Spans = append(t.Spans, Span{From: at(s.start), To: at(s.finish)})
		case n >= 0 && s.Gap == "" && s.start-t.Spans[n].To.UnixMilli() <= longestStall.Milliseconds():
			t.Spans = append(t.Spans, Span{at(s.start), at(s.finish), ClockStep})
		default:
			t.Spans = append(t.Spans, Span{at(s.start), at(s.finish), cmp.Or(s.Gap, Deleted)})
		}
		for _, m := range s.marks {
			if i, seen := lastOf[m.Action]; seen && s.start+m.From-t.Marks[i].To.UnixMilli() <= markGap {
				t.Marks[i].To = at(max(s.start+m.To, t.Marks[i].To.UnixMilli()))
			} else {
				lastOf[m.Action], t.Marks = len(t.Marks), append(t.Marks, Mark{at(s.start + m.From), at(s.start + m.To), m.Action})
			}
		}
	}
	return t, nil
}

// Next returns when an action next begins after a time. Without an action, it is when someone next comes into an empty view.
func (a *Archive) Next(camera string, after time.Time, action string) (time.Time, error) {
	v, err := a.open()
	if err != nil {
		return time.Time{}, err
	}
	var lastSeen int64
	never := time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)
	for s, err := range v.segments(camera, after.Add(-markGap*time.Millisecond), never, withPeople) {
		if err != nil {
			return time.Time{}, err
		}
		for _, m := range s.marks {
			if action != "" && m.Action != action {
				continue
			}
			if from := s.start + m.From; from > after.UnixMilli() && from-lastSeen > markGap {
				return time.UnixMilli(from).In(after.Location()), nil
			}
			lastSeen = max(lastSeen, s.start+m.To)
		}
	}
	return time.Time{}, ErrNothing
}

// Boxes returns the frames with someone in them in a range, with times that count from its start.
func (a *Archive) Boxes(camera string, from, to time.Time) ([]Frame, error) {
	v, err := a.open()
	if err != nil {
		return nil, err
	}
	frames := []Frame{}
	for s, err := range v.segments(camera, from, to, byTime) {
		if err != nil {
			return nil, err
		}
		v.readBoxes(s.key, func(f Frame) {
			at := s.start + int64(f.T*1000+0.5) - from.UnixMilli()
			if f.T = float64(at) / 1000; at >= 0 && f.T < to.Sub(from).Seconds() {
				frames = append(frames, f)
			}
		})
	}
	slices.SortStableFunc(frames, func(a, b Frame) int { return cmp.Compare(a.T, b.T) })
	return frames, nil
}

// Picture returns the last key frame up to a time as JPEG, with so many pixels on its longer side at most.
func (a *Archive) Picture(ctx context.Context, camera string, at time.Time, side int) ([]byte, error) {
	v, err := a.open()
	if err != nil {
		return nil, err
	}
	// One at a time, since a drag along the scrubber must not take the cameras' cores.
	select {
	case a.decoders <- struct{}{}:
		defer func() { <-a.decoders }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for s, err := range v.segments(camera, at, at.Add(time.Millisecond), byTime) {
		if err != nil {
			return nil, err
		}
		if picture, err := v.picture(s, at, side); !isLost(err) {
			return picture, err
		}
	}
	return nil, ErrNothing
}

func (v *volume) picture(s segment, at time.Time, side int) ([]byte, error) {
	video, file, err := v.read(s, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	video.GoTo(at.Sub(time.UnixMilli(s.start)))
	packets, _, err := video.Next()
	if err != nil || len(packets) == 0 {
		return nil, cmp.Or(err, ErrNothing)
	}
	var decoder av.Decoder
	defer decoder.Close()
	encoder := av.JPEGEncoder{MaxSide: side}
	defer encoder.Close()
	if frame := decoder.Alone(packets[0]); frame != nil {
		return encoder.Encode(frame)
	}
	return nil, ErrNothing
}
