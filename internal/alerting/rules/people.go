package rules

import (
	"image"
	"slices"
	"time"

	"watchd/detect"
	"watchd/recognize"
	"watchd/watch"
)

const (
	// lostFor is how long a new track in the same place is taken for the same person.
	lostFor = 10 * time.Second
	// lostInBedFor is a long night: under a blanket, a sleeper may go unseen until they get up.
	lostInBedFor = 14 * time.Hour
	// samePlace is in body lengths.
	samePlace = 1.0
	// maxLost bounds the people remembered in a crowd.
	maxLost = 64
	// rim is the part of the picture, at each side, that counts as its edge.
	rim = 0.01
)

// person is one human being, who may outlast a track.
type person struct {
	track    int
	box      detect.Box // in fractions of the picture
	action   string
	lying    bool
	present  bool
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

// apart returns the distance between two boxes in body lengths.
func (e *Engine) apart(a, b detect.Box) float64 { return e.pixels(a).Distance(e.pixels(b)) }

// within returns the point on a box's upright middle line, a share of the way down. It is kept
// off the picture's edge, where a zone drawn by hand stops short.
func within(b detect.Box, down float64) detect.Point {
	return detect.Point{b.X + b.W/2, min(b.Y+down*b.H, 1-rim)}
}

// feet returns where someone touches the ground. Lying, that is under their middle.
func (p *person) feet() detect.Point {
	if p.lying {
		return within(p.box, 0.6)
	}
	return within(p.box, 1)
}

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
			p = e.newcomer(box)
		}
		p.track, p.box, p.action, p.present, p.lastSeen = t.ID, box, t.Action, true, e.now.At
		p.lifeless = t.Lifeless
		p.lying = t.Action == recognize.Lie || t.Posture[detect.Lying] > 0.5
	}
	crowded := len(e.people) > len(tracks)+maxLost
	e.people = slices.DeleteFunc(e.people, func(p *person) bool {
		gone := e.now.At - p.lastSeen
		return gone > lostFor && (crowded || gone > lostInBedFor || !e.resting(p.box))
	})
}

// newcomer returns the nearest person who was lost at this place, or else a new one.
func (e *Engine) newcomer(box detect.Box) *person {
	var found *person
	nearest := samePlace
	for _, p := range e.people {
		if far := e.apart(p.box, box); !p.present && far < nearest {
			found, nearest = p, far
		}
	}
	if found == nil {
		found = &person{holds: make([]hold, len(e.checks))}
		e.people = append(e.people, found)
	} else if found.atEdge() && !e.resting(found.box) {
		clear(found.holds) // one went out of the picture, and this may be the next coming in
	}
	return found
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
