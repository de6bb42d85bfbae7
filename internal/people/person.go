package people

import (
	"math"

	"watchd/detect"
)

// belief is whether something is a person at all.
type belief int

const (
	unchecked belief = iota
	confirmed
	denied // a pet, a coat, or a second track on one body
)

// person is one human being, who may outlast many tracks, or never have one.
type person struct {
	id     int // 0 until they show
	belief belief
	credit float64 // what the second look has given for that; see creditFor
	box    detect.Box

	track    int      // the last that was theirs, or 0
	index    int      // among this frame's sightings, or -1
	sighting Sighting // the last
	moved    bool     // they have gone from one place to another, as furniture does not
	held     bool     // in view on the second look's word
	bornAt   float64
	seenAt   float64

	state detect.State
	since float64
	place detect.Box // where they were last found in that state
	stood detect.Box // their box when last on their feet
	// They last rested in bed at restedAt, and were last seen on their feet at stoodAt.
	bed               detect.Box
	restedAt, stoodAt float64

	hunch    hunch
	strike   strike
	opinion  opinion
	likeness likeness
	episode
}

func (m *Monitor) add(box detect.Box) *person {
	p := &person{box: box, place: box, index: -1, bornAt: m.now, seenAt: m.now, since: m.now, restedAt: never, stoodAt: never}
	p.strike.at, p.opinion.at, p.opinion.movedAt = never, never, m.now
	m.people = append(m.people, p)
	return p
}

func (p *person) tracked() bool { return p.index >= 0 }

func (p *person) inView() bool { return p.tracked() || p.held }

// enter is the one way into a state. The user's rest zones overrule both looks.
func (m *Monitor) enter(p *person, state detect.State, at float64, place detect.Box) {
	if state == detect.OnFloor && m.inRestZone(place) {
		state = detect.Resting
	}
	if p.state == detect.OnFloor && state != detect.OnFloor && p.open() && !left(p.place, place) {
		return // nobody is up who has not moved
	}
	if state != p.state {
		p.state, p.since, p.hunch = state, at, hunch{}
	}
	if p.place = place; state == detect.Resting {
		p.bed, p.restedAt = place, m.now
	}
}

// collapse says how far a body has gone down between two boxes: by how much of its size the top
// has dropped, or, as a fall away from a high camera hardly moves that, how much flatter it is.
func collapse(from, to detect.Box) float64 {
	return max((to.Y-from.Y)/from.Size(), math.Log(to.W/to.H*from.H/from.W)/3)
}

// elsewhere is the overlap under which a body is no longer where it was.
const elsewhere = 0.4

// left reports whether a body has risen from where it lay, or gone from there.
func left(lay, now detect.Box) bool {
	return collapse(now, lay) > riseCollapse || lay.IoU(now) < elsewhere
}

// shows reports whether to say that someone is there.
func (m *Monitor) shows(p *person) bool {
	const checkTime = 1 // seconds for which a doubtful newcomer waits for the second look
	switch {
	case !p.inView() || p.belief == denied || m.onScreen(p) || m.isPost(p):
		return false
	case p.belief == confirmed:
		return true
	}
	return p.tracked() && (p.sighting.Alive || !m.SecondLook) && (p.id != 0 || m.looks.asked == nil || m.now-p.bornAt >= checkTime)
}

// isPost reports whether a track is small and upright, and has never moved. Neither look can tell such
// a shape from a person, and a person will soon move.
func (m *Monitor) isPost(p *person) bool {
	return m.SecondLook && p.tracked() && !p.sighting.Alive && p.id == 0 && p.state == detect.OnFeet && p.box.Size() < smallShare*m.frame.Size() && p.box.H > 2*p.box.W
}
