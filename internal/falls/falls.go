// Package falls decides when someone has fallen, when they have been on the floor too long,
// and when they are up again. It joins the model's probabilities with each track's geometry.
package falls

import (
	"math"
	"slices"
	"time"

	"watchd/detect"
)

// The events that a Watcher raises.
const (
	Fall = "fall" // once for each fall
	Down = "down" // after DownAfter on the floor, with or without a fall
	Up   = "up"   // ends both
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

// Sighting is one person in one frame, with the model's probabilities for their window.
type Sighting struct {
	detect.Track
	Falling, Lying float64
	// OnFeet covers standing, walking and the like; Seated, sitting on a seat.
	OnFeet, Seated float64
}

// Watcher follows one camera's people. The zero value is ready.
type Watcher struct {
	bodies []*body
	now    time.Duration
}

// Step takes a frame's people, and appends the events that it raises.
func (w *Watcher) Step(events []Event, at time.Duration, people []Sighting) []Event {
	dt := min(at-w.now, time.Second).Seconds()
	w.now = at
	for _, b := range w.bodies {
		b.seen = slices.ContainsFunc(people, func(s Sighting) bool { return s.ID == b.track })
	}
	for i := range people {
		w.bodyOf(&people[i]).observe(&people[i], at, dt)
	}
	for _, b := range w.bodies {
		if action := b.judge(at); action != "" {
			events = append(events, Event{Time: at, Action: action, Track: b.reported, Box: b.box})
		}
	}
	w.bodies = slices.DeleteFunc(w.bodies, func(b *body) bool { return b.forgotten(at) })
	return events
}

// bodyOf returns a track's body. A new track takes over one that was lost in the same place.
func (w *Watcher) bodyOf(s *Sighting) *body {
	if i := slices.IndexFunc(w.bodies, func(b *body) bool { return b.track == s.ID }); i >= 0 {
		return w.bodies[i]
	}
	var found *body
	nearest := math.Inf(1)
	for _, b := range w.bodies {
		if far := b.box.Distance(s.Box); !b.seen && far < 0.7 && far < nearest {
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

// Add takes the model's probability for one action.
func (s *Sighting) Add(action string, probability float64) {
	switch action {
	case "fall":
		s.Falling += probability
	case "lie":
		s.Lying += probability
	case "sit":
		s.Seated += probability
	case "stand", "walk", "run", "jump":
		s.OnFeet += probability
	}
}
