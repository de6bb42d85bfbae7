package rules

import (
	"image"
	"slices"
	"time"

	"watchd/detect"
	"watchd/internal/routine/bed"
	"watchd/internal/routine/gait"
	"watchd/watch"
)

const (
	// lostFor is how long the timers of someone who is out of sight are kept.
	lostFor = 10 * time.Second
	// maxLost bounds the people remembered in a crowd.
	maxLost = 64
	// rim is the part of the picture, at each side, that counts as its edge.
	rim = 0.01
)

// person holds the rules' timers for one of the pipeline's people.
type person struct {
	track    int
	box      detect.Box // in fractions of the picture
	action   string
	state    detect.State
	present  bool
	walks    bool
	lifeless bool // probably furniture, and so no sign of anyone
	lastSeen time.Duration
	holds    []hold // by check
}

func fractions(b detect.Box, size image.Point) detect.Box {
	return b.Stretched(1/float64(max(size.X, 1)), 1/float64(max(size.Y, 1)))
}

func (e *Engine) pixels(b detect.Box) detect.Box {
	return b.Stretched(float64(e.size.X), float64(e.size.Y))
}

// feet returns where someone touches the ground. Lying, that is under their middle.
func (p *person) feet() detect.Point {
	if p.lies() {
		return p.box.Down(0.6)
	}
	return p.box.Down(1)
}

func (p *person) lies() bool { return p.state == detect.Resting || p.state == detect.OnFloor }

func (p *person) in(rule *check) bool { return rule.area == nil || rule.area.Contains(p.feet()) }

func (p *person) atEdge() bool {
	return min(p.box.X, p.box.Y, 1-p.box.X-p.box.W, 1-p.box.Y-p.box.H) < rim
}

func (e *Engine) personOn(track int) *person {
	for _, p := range e.people {
		if p.track == track {
			return p
		}
	}
	return nil
}

// follow matches a frame's tracks to the people known.
func (e *Engine) follow(tracks []watch.Person) {
	for _, p := range e.people {
		p.present = slices.ContainsFunc(tracks, func(t watch.Person) bool { return t.ID == p.track })
		if p.present {
			p.lastSeen = e.now.At
		}
	}
	for i := range tracks {
		t := &tracks[i]
		box := fractions(t.Box, e.size)
		p := e.personOn(t.ID)
		if p == nil {
			p = &person{holds: make([]hold, len(e.checks))}
			e.people = append(e.people, p)
		}
		p.track, p.box, p.action, p.present, p.lastSeen = t.ID, box, t.Action, true, e.now.At
		p.lifeless, p.state, p.walks = t.Lifeless, t.State, gait.Walks(t)
	}
	crowded := len(e.people) > len(tracks)+maxLost
	e.people = slices.DeleteFunc(e.people, func(p *person) bool {
		gone := e.now.At - p.lastSeen
		return gone > lostFor && (crowded || gone > bed.LongestSleep || p.state != detect.Resting)
	})
}

// Presence returns how many people are in view, the action of the largest, and whether anyone
// has been seen of late.
func (e *Engine) Presence() (people int, action string, occupied bool) {
	largest := 0.0
	for _, p := range e.people {
		if !p.present || p.lifeless {
			continue
		}
		if people++; p.box.Area() > largest {
			largest, action = p.box.Area(), p.action
		}
	}
	return people, action, slices.ContainsFunc(e.people, func(p *person) bool { return !p.lifeless && (p.present || e.now.At-p.lastSeen < lostFor) })
}
