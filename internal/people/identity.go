package people

import (
	"slices"

	"watchd/detect"
)

const (
	// samePlace is the distance, in body sizes, within which a new track may be someone who was lost.
	samePlace = 0.7
	// onThem is the share of a box, within another, from which both are on one body.
	onThem = 0.6

	// For how many seconds someone is remembered out of sight:
	memory        = 10
	floorMemory   = 60        // if they were on the floor;
	restingMemory = 14 * 3600 // in bed, where a blanket may hide them all night;
	alarmMemory   = 24 * 3600 // and while an alarm for them is open.
	// mostRemembered bounds the people in a crowd, who are then forgotten sooner.
	mostRemembered = 2 * detect.MaxTracks
)

// identify gives each sighting to its person. A new track goes to someone without one in the same place.
func (m *Monitor) identify(sightings []Sighting) {
	for _, p := range m.people {
		p.index = slices.IndexFunc(sightings, func(s Sighting) bool { return s.ID == p.track })
	}
	for i := range sightings {
		s := &sightings[i]
		p := m.personOn(i)
		if p == nil {
			p = m.newcomer(s)
		}
		p.track, p.index, p.sighting, p.box, p.seenAt = s.ID, i, *s, s.Box, m.now
		if s.surelyWalking() {
			p.belief = confirmed
		}
	}
}

func (m *Monitor) personOn(sighting int) *person {
	if i := slices.IndexFunc(m.people, func(p *person) bool { return p.index == sighting }); i >= 0 {
		return m.people[i]
	}
	return nil
}

func (m *Monitor) newcomer(s *Sighting) (found *person) {
	nearest := samePlace
	for _, p := range m.people {
		if far := p.box.Distance(s.Box); !p.tracked() && far < nearest && !m.GivenIDs && p.mayBe(s) {
			found, nearest = p, far
		}
	}
	if found == nil {
		if found = m.add(s.Box); m.GivenIDs {
			found.id = s.ID
		}
	} else if found.belief == denied && !overlap(found.box, s.Box) {
		found.belief = unchecked
	}
	return found
}

// mayBe reports whether a new track nearby can be this person.
func (p *person) mayBe(s *Sighting) bool {
	if p.held { // they are still in view, so it must be on them, and no passer-by
		return overlap(p.box, s.Box) && (p.opinion.stale || p.box.IoU(s.Box) > elsewhere || s.Box.Within(p.box) > onThem)
	}
	walkedOut := p.state == detect.OnFeet && p.sighting.AtEdge && !p.strike.pending()
	return !walkedOut
}

func overlap(a, b detect.Box) bool {
	return a.IoU(b) > 0.2 || max(a.Within(b), b.Within(a)) > onThem
}

// swapTracks mends a track that has gone off with the wrong person, such as a helper.
func swapTracks(a, b *person) {
	a.track, b.track = b.track, a.track
	a.index, b.index = b.index, a.index
	a.sighting, b.sighting = b.sighting, a.sighting
	a.box, b.box = b.box, a.box
	a.hunch, b.hunch = hunch{}, hunch{}
}

func (m *Monitor) forgotten(p *person) bool {
	unseen := m.now - p.seenAt
	switch {
	case p.inView():
		return false
	case p.open():
		return unseen > alarmMemory
	case p.belief == denied || len(m.people) > mostRemembered:
		return true
	case p.state == detect.OnFloor && p.excused.Area() == 0:
		return unseen > floorMemory
	case p.state == detect.Resting && (p.belief == confirmed || p.id != 0):
		return unseen > restingMemory
	}
	return unseen > memory
}
