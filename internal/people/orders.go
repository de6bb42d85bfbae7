package people

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"watchd/detect"
)

// Places is what the user has said about the room, in fractions of the picture.
type Places struct {
	// Rest holds the zones in which to lie is to rest.
	Rest []detect.Polygon
	// Mistaken holds the boxes of alarms that were marked wrong. They settle what the map leaves in doubt.
	Mistaken []detect.Box
}

// Memory is what a Monitor keeps across a restart. Its boxes are fractions of the picture.
type Memory struct {
	Room *detect.Room
	// Sleepers are where people were last seen resting.
	Sleepers []detect.Box
	// Excused are where people still lay whose alarms had been closed.
	Excused []detect.Box
}

// Orders are a Monitor's inputs from outside the picture. They hold from the next frame on.
type Orders struct {
	mu      sync.Mutex
	waiting []func(*Monitor)
	lastID  atomic.Int64
}

func (o *Orders) newID() int { return int(o.lastID.Add(1)) }

func (o *Orders) give(order func(*Monitor)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.waiting = append(o.waiting, order)
}

func (m *Monitor) obey() {
	m.mu.Lock()
	orders := m.waiting
	m.waiting = nil
	m.mu.Unlock()
	for _, order := range orders {
		order(m)
	}
}

// SetPlaces replaces what the user has said about the room.
func (o *Orders) SetPlaces(places Places) {
	o.give(func(m *Monitor) {
		m.places = places
		for _, p := range m.people {
			if p.state == detect.OnFloor {
				m.enter(p, p.state, m.now, p.place)
			}
		}
	})
}

// Resume tells of someone who has been on the floor for a time, since before this Monitor began, and
// returns their ID. They raise Down when it is due, even if it was raised before, and Up as usual.
func (o *Orders) Resume(box detect.Box, lasted time.Duration) (id int) {
	const firstLook = 5 // seconds in which they may be found to be up
	id = o.newID()
	o.give(func(m *Monitor) {
		p := m.add(m.pixels(box))
		p.id, p.belief, p.moved, p.state, p.fell = id, confirmed, true, detect.OnFloor, true
		p.landedAt = m.now - min(lasted.Seconds(), DownAfter.Seconds()-firstLook)
	})
	return id
}

// Dismiss ends someone's alarm on a carer's word. They raise no other until they have moved from where they lie.
func (o *Orders) Dismiss(id int) {
	o.give(func(m *Monitor) {
		m.people = slices.DeleteFunc(m.people, func(p *person) bool {
			if p.id == id && p.open() {
				p.episode = episode{excused: p.place}
				return !p.inView()
			}
			return false
		})
	})
}

// Remember takes the Memory of an earlier run.
func (o *Orders) Remember(memory Memory) {
	o.give(func(m *Monitor) {
		m.room = memory.Room
		for _, box := range memory.Sleepers {
			p := m.add(m.pixels(box))
			p.belief, p.credit, p.state = confirmed, 1, detect.Resting
		}
		for _, box := range memory.Excused {
			p := m.add(m.pixels(box))
			p.belief, p.state, p.excused = confirmed, detect.OnFloor, p.box
		}
	})
}

// Memory returns what to keep across a restart.
func (m *Monitor) Memory() Memory {
	memory := Memory{Room: m.room}
	for _, p := range m.people {
		if p.excused.Area() > 0 {
			memory.Excused = append(memory.Excused, m.fractions(p.excused))
		}
		if p.state == detect.Resting && (p.id != 0 || p.belief == confirmed) {
			memory.Sleepers = append(memory.Sleepers, m.fractions(p.place))
		}
	}
	return memory
}

// inRestZone reports whether the user has said that a body at a place rests. Its lower part must be
// inside a zone as well as its middle, since someone on the floor in front of a bed covers part of the bed.
func (m *Monitor) inRestZone(place detect.Box) bool {
	const (
		inDoubt = 0.3 // the map's share of furniture from which a mistaken alarm settles it
		same    = 0.6 // the overlap with that alarm's box
	)
	box := m.fractions(place)
	return slices.ContainsFunc(m.places.Rest, func(zone detect.Polygon) bool {
		return zone.Contains(box.Down(0.5)) && zone.Contains(box.Down(0.75))
	}) || slices.ContainsFunc(m.places.Mistaken, func(mistake detect.Box) bool {
		return mistake.IoU(box) > same && m.room.Share(box, detect.Bed, detect.Sofa, detect.Chair) > inDoubt
	})
}

func (m *Monitor) leftRestZone(p *person) bool {
	return p.bed.Area() > 0 && m.inRestZone(p.bed) && !m.inRestZone(p.box)
}
