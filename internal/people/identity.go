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
		p.moved = p.moved || s.Travelled
		if p.belief == unchecked && p.opinion.at == never && s.surelyWalking() {
			p.belief, p.credit = confirmed, 0.5
		}
	}
	m.rejoin()
}

// rejoin gives someone who has just lost their track the one that began on them a moment before.
func (m *Monitor) rejoin() {
	const moment, sameBody = 1.5, 0.5 // seconds, and overlap
	for _, p := range m.people {
		i := slices.IndexFunc(m.people, func(o *person) bool {
			return o.tracked() && o.bornAt > max(p.bornAt, m.now-moment) && o.bornAt <= p.seenAt && !o.open() && o.box.IoU(p.box) > sameBody
		})
		if !p.tracked() && p.track != 0 && p.belief != denied && !m.GivenIDs && i >= 0 {
			swapTracks(p, m.people[i])
			p.seenAt, m.people[i].belief, m.people[i].held = m.now, denied, false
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
	alone := !slices.ContainsFunc(m.people, func(p *person) bool { return p.tracked() && p.belief != denied && p.state == detect.OnFeet })
	for _, p := range m.people {
		if far := p.box.Distance(s.Box); !p.tracked() && far < nearest && !m.GivenIDs && p.mayBe(s, alone) {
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
func (p *person) mayBe(s *Sighting, alone bool) bool {
	if p.held { // they are still in view, so it must be on them, and no passer-by
		return s.Box.Within(p.box) > onThem || p.box.IoU(s.Box) > elsewhere || p.opinion.stale && overlap(p.box, s.Box)
	}
	if p.state != detect.OnFeet || p.strike.pending() {
		return true
	}
	// Among others who walk, the tracker knows better by their clothes. At the edge, one goes and the next comes.
	return !p.sighting.AtEdge && (alone || p.track == 0) && p.box.Size() < 2*s.Box.Size() && s.Box.Size() < 2*p.box.Size()
}

// overlap reports whether two boxes may be on one body.
func overlap(a, b detect.Box) bool {
	return a.IoU(b) > 0.2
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
