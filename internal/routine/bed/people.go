package bed

import (
	"slices"
	"time"

	"watchd/detect"
	"watchd/watch"
)

// lyingPosture is the detector's probability under which someone who is resting has sat up. It
// says so a second or two before their state changes.
const lyingPosture = 0.5

// person is what the beds need to remember of someone. Their boxes are in fractions of the picture.
type person struct {
	id          int
	box, origin detect.Box
	state       detect.State
	present     bool
	lies        bool
	atEdge      bool // of the picture
	arrived     bool // they came from somewhere, and did not just appear

	bornAt, seenAt, since time.Duration
	// The last moments at which they were not resting on a bed, not lying on one, and not on its edge.
	restingAt, lyingAt, offAt time.Duration
}

// See takes an analysed frame, and returns the exits that it shows. They are valid until the next call.
func (m *Monitor) See(r *watch.Result, now time.Duration) []Exit {
	m.now, m.room, m.exits = now, r.Room, m.exits[:0]
	for _, p := range m.people {
		p.present = slices.ContainsFunc(r.People, func(o watch.Person) bool { return o.ID == p.id })
	}
	size := r.Image.Rect.Size()
	m.aspect = float64(size.X) / float64(size.Y)
	for i := range r.People {
		m.observe(&r.People[i], r.People[i].Box.Stretched(1/float64(size.X), 1/float64(size.Y)))
	}
	for _, b := range m.beds {
		m.follow(b)
	}
	for _, p := range m.people {
		// Someone who vanishes on a bed has gone under its blanket.
		hidden := !p.present && !p.atEdge && (p.state == detect.Resting || p.state == detect.Seated && m.share(p.box) > mostlyBed)
		if !hidden && (!p.present || p.state != detect.Resting) || !m.isBed(p.box) {
			p.restingAt, p.lyingAt = now, now
		} else if !hidden && !p.lies {
			p.lyingAt = now
		}
		m.settle(p)
		m.someone = m.someone || m.isUp(p) && m.hasBed()
	}
	m.people = slices.DeleteFunc(m.people, func(p *person) bool { return now-p.seenAt > lostFor })
	m.beds = slices.DeleteFunc(m.beds, func(b *Bed) bool {
		unknown := b.State == In && now-b.seenAt > LongestSleep
		m.someone = m.someone && !unknown
		return unknown
	})
	return m.exits
}

func (m *Monitor) observe(seen *watch.Person, box detect.Box) {
	i := slices.IndexFunc(m.people, func(p *person) bool { return p.id == seen.ID })
	if i < 0 {
		// A visitor whose track breaks beside the bed must not be taken for the sleeper.
		refound := slices.ContainsFunc(m.people, func(p *person) bool {
			return !p.present && p.arrived && p.state != detect.Resting && p.box.Distance(box) < samePlace
		})
		p := &person{id: seen.ID, origin: box, arrived: refound || seen.AtEdge && seen.State == detect.OnFeet, state: seen.State}
		p.bornAt, p.since, p.restingAt, p.lyingAt, p.offAt = m.now, m.now, m.now, m.now, m.now
		i, m.people = len(m.people), append(m.people, p)
	}
	p := m.people[i]
	if seen.State != p.state {
		p.state, p.since = seen.State, m.now
	}
	p.box, p.present, p.atEdge, p.seenAt = box, true, seen.AtEdge, m.now
	p.lies = p.state == detect.Resting && (seen.Posture[detect.Lying] >= lyingPosture || seen.Posture == [detect.Postures]float32{})
	p.arrived = p.arrived || m.isUp(p) && !slices.ContainsFunc(m.beds, func(b *Bed) bool { return p.origin.Distance(b.Place) < samePlace && b.State == In })
}
