package flow

import (
	"time"

	"watchd/detect"
)

const (
	// margin is the crop's side over the box's longer side: room for a raised arm and a loose box.
	margin = 1.15
	// maxGap is the longest time between two frames that still gives usable flow.
	maxGap = 500 * time.Millisecond
	// minRows is how many real rows a padded window needs before it is worth scoring.
	minRows = 2
)

// Ring holds one track's window, and what is needed to describe its next frame.
type Ring struct {
	window Window
	rows   int // how many have been pushed
	parts  []part

	crop pyramid    // the previous frame,
	box  detect.Box // about this box,
	at   time.Duration
	seen bool
}

// NewRing returns the ring for a new track.
func NewRing() *Ring {
	r := &Ring{}
	for t := range r.window {
		r.window[t] = make([]float32, Channels())
	}
	for _, g := range groups {
		r.parts = append(r.parts, g.start())
	}
	return r
}

// Window returns the last T rows, or nil in a track's first frames. Until there are T,
// the oldest repeats. The next Describe overwrites it.
func (r *Ring) Window() *Window {
	if r.rows < minRows {
		return nil
	}
	return &r.window
}

// Stretch moves the boxes that a ring remembers into a picture that is x times as wide and y times
// as high. The window stays. No flow is measured between pictures of different sizes.
func (r *Ring) Stretch(x, y float64) {
	r.seen = false
	for _, p := range r.parts {
		if s, ok := p.(stretcher); ok {
			s.stretch(x, y)
		}
	}
}

// push adds a row for one sighting.
func (r *Ring) push(s *sighting) {
	row := r.window[0]
	copy(r.window[:], r.window[1:])
	r.window[T-1] = row
	clear(row)
	r.rows++
	s.row, s.first, s.rows = row, r.rows == 1, r.rows
	for i, p := range r.parts {
		p.describe(row[:groups[i].Channels], s)
		row = row[groups[i].Channels:]
	}
	if s.first {
		for _, older := range r.window[:T-1] {
			copy(older, s.row)
		}
	}
}

// Describer turns frames into rows. It holds only scratch memory, so one serves all of a
// camera's tracks. The zero value is ready. It is not safe for concurrent use.
type Describer struct {
	next     pyramid
	solver   solver
	sighting sighting
}

// Describe adds a track's frame to its ring, and returns how many rows that made: one for
// each Step that the clock has moved on, so a slow source repeats rows and spans the same time.
func (d *Describer) Describe(r *Ring, pic *detect.Picture, track detect.Track, at time.Duration) int {
	elapsed, rows := at-r.at, 0
	paired := r.seen && elapsed > 0 && elapsed <= maxGap
	if paired {
		if rows = int(Tick(at) - Tick(r.at)); rows == 0 {
			return 0
		}
		// Both frames come from the same place, so that travel shows as flow.
		d.next.set(pic, cropAbout(r.box))
		s := &d.sighting
		s.track, s.frame, s.at = track, pic.Bounds(), at
		d.solver.solve(&s.field, &r.crop, &d.next, elapsed)
		for range rows {
			r.push(s)
		}
	}
	if paired && track.Box == r.box {
		r.crop = d.next
	} else {
		r.crop.set(pic, cropAbout(track.Box))
	}
	r.box, r.at, r.seen = track.Box, at, true
	return rows
}

// cropAbout is square, so that a person who lies down is not distorted.
func cropAbout(box detect.Box) detect.Box {
	x, y := box.Centre()
	size := margin * max(box.Size(), 1)
	return detect.BoxAround(x, y, size, size)
}
