package people

import (
	"math"
	"slices"
	"time"

	"watchd/detect"
)

// never is a time before the video began.
var never = math.Inf(-1)

// Frame is what the quick look saw in one frame.
type Frame struct {
	Time    time.Duration
	Picture *detect.Picture
	// Damaged says that packets were lost, so that the picture may be smeared.
	Damaged   bool
	Sightings []Sighting
}

// Person is someone in view.
type Person struct {
	ID    int
	Box   detect.Box
	State detect.State
	// Score is the second look's confidence that this is a person.
	Score float64
	// Sighting is their index among the frame's sightings, or -1 if only the second look sees them.
	Sighting int
}

// Monitor follows one camera's people. The zero value is ready. For each frame, call Observe, then
// Want and Review if there is a second look, and then Judge. Only the methods of Orders may be
// called from other goroutines.
type Monitor struct {
	Orders
	// SecondLook says that what Want asks for will be reviewed.
	SecondLook bool
	// GivenIDs says that the tracks' IDs are known to be right, as when they come from a file.
	GivenIDs bool

	people  []*person
	room    *detect.Room
	places  Places
	stir    stir
	looks   attention
	frame   detect.Box
	now     float64
	damaged bool
}

// Observe takes a frame.
func (m *Monitor) Observe(f Frame) {
	dt := min(max(f.Time.Seconds()-m.now, 0.001), 1)
	m.now, m.damaged = f.Time.Seconds(), f.Damaged
	m.resize(f.Picture.Bounds())
	m.obey()
	if m.SecondLook {
		m.stir.observe(f.Picture, m.now)
	}
	m.identify(f.Sightings)
	for _, p := range m.people {
		if p.tracked() {
			p.strike.observe(&p.sighting, m.now, dt)
		}
		if m.SecondLook {
			m.followChange(p)
		}
		if p.tracked() {
			m.guess(p, dt)
		}
	}
}

// People appends those who are in view, in order of ID.
func (m *Monitor) People(dst []Person) []Person {
	for _, p := range m.people {
		if m.shows(p) {
			dst = append(dst, Person{m.idOf(p), p.box, p.state, p.opinion.score, p.index})
		}
	}
	slices.SortFunc(dst, func(a, b Person) int { return a.ID - b.ID })
	return dst
}

// Room returns the map of the room, which is nil until the second look has seen it.
func (m *Monitor) Room() *detect.Room { return m.room }

// idOf numbers people as they first show, so that what is never taken for a person uses up no ID.
func (m *Monitor) idOf(p *person) int {
	if p.id == 0 {
		p.id = m.newID()
	}
	return p.id
}

// resize keeps remembered boxes in place when the resolution changes. Else everyone would seem to leap.
func (m *Monitor) resize(frame detect.Box) {
	if m.frame != frame && m.frame.Area() > 0 {
		x, y := frame.W/m.frame.W, frame.H/m.frame.H
		for _, p := range m.people {
			for _, box := range [...]*detect.Box{&p.box, &p.place, &p.stood, &p.bed, &p.excused, &p.opinion.box} {
				*box = box.Stretched(x, y)
			}
			for i := range p.strike.recent {
				p.strike.recent[i].box = p.strike.recent[i].box.Stretched(x, y)
			}
		}
		m.looks.asked = nil
	}
	m.frame = frame
}

func (m *Monitor) fractions(box detect.Box) detect.Box {
	return box.Stretched(1/m.frame.W, 1/m.frame.H)
}

func (m *Monitor) pixels(box detect.Box) detect.Box { return box.Stretched(m.frame.W, m.frame.H) }
