// Package bed says whether someone is in bed, on its edge, or out of it. It goes by each person's
// state and the room's map, and takes someone under a blanket to be in bed until they are seen to leave.
package bed

import (
	"slices"
	"time"

	"watchd/detect"
)

// State is a bed's. The zero value means that no bed is known, or nothing about it.
type State string

// The states, as the API names them.
const (
	In   State = "in"
	Edge State = "edge"
	Out  State = "out"
)

const (
	// edgeTime is how long the feet must be off the bed. It is short, since the point is to be early.
	edgeTime = 200 * time.Millisecond
	// standTime is how long someone is on their feet before they are out, wherever they stand.
	standTime = time.Second
	// Someone is in bed after foundTime if they are found lying there, and after settleTime if they were seen
	// to get in. That takes doubtTime if they do not look as if they lie, as from the foot of the bed.
	foundTime, settleTime, doubtTime = 800 * time.Millisecond, 3 * time.Second, 20 * time.Second
	// lostFor is how long someone who is out of sight is remembered, unless they are in bed.
	lostFor = 10 * time.Second
	// LongestSleep is how long a bed is taken to be occupied without any sight of the sleeper.
	LongestSleep = 14 * time.Hour
	// samePlace is the distance, in body sizes, within which two people lie in one bed.
	samePlace = 0.6
	maxBeds   = 16
)

// Bed is a place where someone has lain. Its boxes are in fractions of the picture.
type Bed struct {
	State State
	// Place is where they last lay.
	Place detect.Box
	// Since is when they got in, or began to leave.
	Since time.Duration

	sleeper  int // their ID, or 0 if that is not known
	seenAt   time.Duration
	doubtful bool // they may have left while the camera was blind
}

// Exit is someone who has begun to leave a bed. Its boxes are in fractions of the picture.
type Exit struct {
	Track      int
	Box, Place detect.Box
}

// Monitor follows the beds in one camera's view. The zero value is ready.
type Monitor struct {
	// Zones are the user's rest zones, which overrule the map.
	Zones []detect.Polygon

	beds    []*Bed
	people  []*person
	room    *detect.Room
	aspect  float64 // the picture's width over its height
	now     time.Duration
	someone bool // has been seen up in a room with a bed
	exits   []Exit
}

// Beds returns those in which someone has lain. They are read-only.
func (m *Monitor) Beds() []*Bed { return m.beds }

// State sums up the beds: the edge if anyone is on one, else in if any is occupied. It also returns when that began.
func (m *Monitor) State() (state State, since time.Duration) {
	for _, state := range [...]State{Edge, In, Out} {
		found := false
		for _, b := range m.beds {
			if b.State == state && (!found || b.Since > since) {
				found, since = true, b.Since
			}
		}
		if found {
			return state, since
		}
	}
	if m.someone {
		return Out, 0
	}
	return "", 0
}

// Blind says that the camera shows nothing for now. The beds stay as they were, but whoever is next seen up may be a sleeper.
func (m *Monitor) Blind() {
	for _, b := range m.beds {
		b.doubtful = true
	}
}

// Restart says that people's IDs begin anew.
func (m *Monitor) Restart() {
	m.people = nil
	for _, b := range m.beds {
		b.sleeper, b.doubtful = 0, true
	}
}

// Restore takes beds that were known before a restart.
func (m *Monitor) Restore(beds []Bed, now time.Duration) {
	for _, b := range beds[:min(len(beds), maxBeds)] {
		m.beds = append(m.beds, &Bed{State: b.State, Place: b.Place, Since: b.Since, seenAt: now, doubtful: true})
	}
}

func (m *Monitor) follow(b *Bed) {
	p := m.sleeperOf(b)
	switch {
	case p != nil && p.present:
		b.sleeper, b.seenAt, b.doubtful = p.id, m.now, false
		m.followSleeper(b, p)
	case b.State == Edge && m.now-b.seenAt > lostFor:
		b.State = Out
	case b.State == In && b.doubtful && slices.ContainsFunc(m.people, m.isUp):
		b.State, b.Since = Out, m.now // nobody saw them leave, so it is no exit
	}
}

func (m *Monitor) isUp(p *person) bool {
	return p.present && p.state == detect.OnFeet && m.now-p.since >= standTime
}

// sleeperOf returns whoever is in a bed. If they are hidden, that may be someone who lies there under
// another ID, or who has appeared there without walking in.
func (m *Monitor) sleeperOf(b *Bed) *person {
	var found *person
	for _, p := range m.people {
		switch {
		case !p.present:
		case p.id == b.sleeper:
			return p
		case b.State == Out || slices.ContainsFunc(m.beds, func(o *Bed) bool { return o.sleeper == p.id && o.State != Out }):
		case p.state == detect.Resting && p.box.Distance(b.Place) < samePlace:
			found = p
		case found == nil && !p.arrived && p.bornAt > b.seenAt-lostFor && p.origin.Distance(b.Place) < samePlace:
			found = p
		}
	}
	return found
}

func (m *Monitor) followSleeper(b *Bed, p *person) {
	if b.State == In && p.lies {
		b.Place = p.box
	}
	if b.State != In || !m.onEdge(b, p) {
		p.offAt = m.now
	}
	out := p.state == detect.OnFloor || m.isUp(p)
	if b.State == In && (out || m.now-p.offAt >= edgeTime) {
		b.State, b.Since, p.restingAt, p.lyingAt = Edge, m.now, m.now, m.now
		p.arrived = true
		m.exits = append(m.exits, Exit{p.id, p.box, b.Place})
	}
	if out {
		b.State = Out
	}
}

// settle puts someone who has lain for long enough into the bed that is there.
func (m *Monitor) settle(p *person) {
	resting := m.now - p.restingAt
	if resting < foundTime || p.arrived && resting < doubtTime && m.now-p.lyingAt < settleTime {
		return
	}
	i := slices.IndexFunc(m.beds, func(b *Bed) bool { return b.sleeper == p.id && b.State != Out })
	if i < 0 {
		i = slices.IndexFunc(m.beds, func(b *Bed) bool { return b.Place.Distance(p.box) < samePlace })
	}
	if i < 0 {
		if len(m.beds) == maxBeds {
			m.beds = slices.Delete(m.beds, 0, 1)
		}
		i, m.beds = len(m.beds), append(m.beds, &Bed{})
	}
	if b := m.beds[i]; b.State != In {
		*b = Bed{State: In, Place: p.box, Since: m.now, sleeper: p.id, seenAt: m.now}
		p.offAt = m.now
	}
}
