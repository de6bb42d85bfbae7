// Package falls decides when someone has fallen, when they have been on the floor too long,
// and when they are up again. It joins the model's probabilities with each track's geometry.
package falls

import (
	"math"
	"slices"
	"time"

	"watchd/detect"
	"watchd/recognize"
)

// The events that a Monitor raises.
const (
	Fall = recognize.Fall // once for each fall
	Down = "down"         // after DownAfter on the floor, with or without a fall
	Up   = "up"           // ends both
)

// DownAfter is how long someone is on the floor before Down is raised.
const DownAfter = 30 * time.Second

// Event is something that happened to a track.
type Event struct {
	Time   time.Duration
	Action string
	// Track is the same in a person's Fall, Down and Up, even if they were lost and found between.
	Track int
	// Box is where the body was.
	Box detect.Box
}

// Monitor follows one camera's people. The zero value is ready.
type Monitor struct {
	bodies []*body
	beds   []detect.Box // where people have lain down on furniture, newest last
	now    time.Duration
}

// mostBeds bounds the places that a Monitor remembers.
const mostBeds = 16

// Step takes a frame's people, and appends the events that it raises. A damaged frame raises
// nothing: what it seemed to show must be borne out by the whole frames that follow.
func (w *Monitor) Step(events []Event, at time.Duration, damaged bool, people []Sighting) []Event {
	dt := min(max(at-w.now, time.Millisecond), time.Second).Seconds()
	w.now = at
	for _, b := range w.bodies {
		b.seen = slices.ContainsFunc(people, func(s Sighting) bool { return s.ID == b.track })
	}
	for i := range people {
		w.bodyOf(&people[i]).observe(&people[i], at, dt)
	}
	for _, b := range w.bodies {
		if damaged {
			b.settled, b.risen, b.lastSeen = 0, 0, at
			continue
		}
		w.handOver(b)
		b.rest(w.inBed(b), dt)
		if action := w.judge(b, dt); action != "" {
			events = append(events, Event{Time: at, Action: action, Track: b.reported, Box: b.box})
		}
	}
	w.bodies = slices.DeleteFunc(w.bodies, func(b *body) bool { return b.forgotten(at) })
	return events
}

// Stretch moves all that it remembers into a picture that is x times as wide and y times as high.
func (w *Monitor) Stretch(x, y float64) {
	for i, bed := range w.beds {
		w.beds[i] = bed.Stretched(x, y)
	}
	for _, b := range w.bodies {
		b.box, b.lay = b.box.Stretched(x, y), b.lay.Stretched(x, y)
		for i := range b.recent {
			b.recent[i].box = b.recent[i].box.Stretched(x, y)
		}
	}
}

// inBed reports whether a body lies on furniture. It remembers the place, because a sleeper under
// a blanket is lost and found again all night, with nothing to show how they got there.
func (w *Monitor) inBed(b *body) bool {
	const sameBed = 0.7 // the share of a body that lies within a known place
	if b.lying == 0 {
		return false
	}
	if slices.ContainsFunc(w.beds, func(bed detect.Box) bool { return bed.Intersect(b.lay).Area() > sameBed*b.lay.Area() }) {
		return true
	}
	if !b.onFurniture() {
		return false
	}
	if b.lying <= 2*judgeSurface { // later they may have slid off it
		w.beds = append(w.beds[max(len(w.beds)+1-mostBeds, 0):], b.lay)
		return true
	}
	return false
}

// handOver keeps an incident open when its track walks off with a helper, and someone still lies there.
func (w *Monitor) handOver(b *body) {
	if !b.open() || b.risen < 1 {
		return
	}
	for _, other := range w.bodies {
		if other.seen && other.lying > 0 && other.risen == 0 && !other.open() && other.box.Distance(b.lay) < samePlace {
			other.incident, b.incident = b.incident, incident{}
			return
		}
	}
}

// samePlace is the distance, in body sizes, within which a body may be one that was lost.
const samePlace = 0.7

// bodyOf returns a track's body. A new track takes over one that was lost in the same place.
func (w *Monitor) bodyOf(s *Sighting) *body {
	if i := slices.IndexFunc(w.bodies, func(b *body) bool { return b.track == s.ID }); i >= 0 {
		return w.bodies[i]
	}
	var found *body
	nearest := math.Inf(1)
	for _, b := range w.bodies {
		if far := b.box.Distance(s.Box); !b.seen && far < samePlace && far < nearest {
			found, nearest = b, far
		}
	}
	if found == nil {
		found = &body{}
		w.bodies = append(w.bodies, found)
	}
	found.track, found.seen = s.ID, true
	return found
}
