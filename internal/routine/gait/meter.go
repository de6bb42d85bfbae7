// Package gait measures how fast someone walks, and how long they take to rise from a seat.
// It measures only someone who is alone in the picture.
package gait

import (
	"math"
	"slices"
	"time"

	"watchd/detect"
	"watchd/watch"
)

const (
	// A stretch of a walk is measured over stretchTime, once startTime has passed in getting up to speed.
	startTime, stretchTime = 400 * time.Millisecond, 1600 * time.Millisecond
	// longestGap between two frames leaves a stretch whole.
	longestGap = 350 * time.Millisecond
	// In body heights in the picture: the least that a stretch covers, and how far its middle may be off its line.
	leastTravel, mostBend = 0.1, 0.04
)

// Measures are what a frame has completed. Most frames complete nothing, and leave them zero.
type Measures struct {
	// Speed is in metres a second, for a person of Stature.
	Speed float64
	// Rise is in seconds.
	Rise float64
}

// Meter follows one camera. The zero value is ready.
type Meter struct {
	Memory

	track   int
	last    time.Duration
	began   time.Duration // when the present walk did
	samples []place
	riser   riser
}

// place is where someone stood at a time in seconds. Lengths are in picture heights from the picture's centre, and down is positive.
type place struct{ T, X, Head, Foot float64 }

// stretch is a part of a straight walk: the mean places of its first and last thirds.
type stretch [2]place

// See takes an analysed frame.
func (m *Meter) See(r *watch.Result, now time.Duration) (found Measures) {
	p := alone(r.People)
	if p == nil || p.ID != m.track || now-m.last > longestGap {
		m.track, m.began, m.samples, m.riser = 0, now, m.samples[:0], riser{heights: m.riser.heights[:0]}
	}
	if m.last = now; p == nil {
		return found
	}
	m.track, found.Rise = p.ID, m.riser.see(p, now.Seconds())
	if !Walks(p) || p.AtEdge {
		m.began, m.samples = now, m.samples[:0]
	}
	if now-m.began < startTime {
		return found
	}
	size := r.Image.Rect.Size()
	width, height := float64(size.X), float64(size.Y)
	x, _ := p.Box.Centre()
	m.samples = append(m.samples, place{now.Seconds(), (x - width/2) / height, p.Box.Y/height - 0.5, (p.Box.Y+p.Box.H)/height - 0.5})
	if now.Seconds()-m.samples[0].T >= stretchTime.Seconds() {
		if s, straight := stretchOf(m.samples); straight {
			found.Speed = m.measure(s)
		}
		m.samples = m.samples[:0]
	}
	return found
}

// Walks reports whether someone is walking.
func Walks(p *watch.Person) bool {
	return p.State == detect.OnFeet && (p.Action == "walk" || p.Action == "run")
}

func alone(people []watch.Person) (only *watch.Person) {
	for i := range people {
		switch {
		case people[i].Lifeless:
		case only != nil:
			return nil
		default:
			only = &people[i]
		}
	}
	return only
}

// stretchOf reports whether some places lie evenly along a line. A straight walk on the floor is straight in the picture too.
func stretchOf(samples []place) (s stretch, straight bool) {
	third := len(samples) / 3
	first, middle, last := mean(samples[:third]), mean(samples[third:len(samples)-third]), mean(samples[len(samples)-third:])
	dx, dy, height := last.X-first.X, last.Foot-first.Foot, middle.Foot-middle.Head
	length := math.Hypot(dx, dy)
	along := ((middle.X-first.X)*dx + (middle.Foot-first.Foot)*dy) / (length * length)
	aside := math.Abs((middle.X-first.X)*dy-(middle.Foot-first.Foot)*dx) / length
	const uneven = 0.15 // perspective moves the middle a little, and a halt moves it more
	return stretch{first, last}, length > leastTravel*height && aside < mostBend*height && math.Abs(along-0.5) < uneven
}

func mean(places []place) (m place) {
	n := float64(len(places))
	for _, p := range places {
		m = place{m.T + p.T/n, m.X + p.X/n, m.Head + p.Head/n, m.Foot + p.Foot/n}
	}
	return m
}

// Median returns the middle of some values, which it leaves in their order. There must be at least one.
func Median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}
