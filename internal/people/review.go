package people

import (
	"cmp"
	"slices"

	"watchd/detect"
)

const (
	leastCells  = 2    // patches that a person must span for a look to say that they are not there
	newScore    = 0.35 // from which a figure that is nobody's is looked into
	expectScore = 0.5  // and from which the tracker is told of one
	strayed     = 1.5  // body sizes that someone who was lost may have gone
	// absentTime is how many seconds someone on the floor may be missed before whoever lies there is another.
	absentTime = 60
)

// Review takes the answer to a request, however late. It returns the boxes where the tracker should expect people.
func (m *Monitor) Review(r *Request, s *detect.Survey) (plain []detect.Box) {
	if m.looks.asked != r { // the resolution has changed
		return nil
	}
	m.looks.asked = nil
	subjects := slices.DeleteFunc(r.subjects, func(u subject) bool { return !slices.Contains(m.people, u.person) })
	for _, f := range m.match(subjects, s) {
		if cut := !s.Whole && f.Box.Grown(s.Cell/2).Intersect(m.frame).Within(s.Area) < 0.999; f.Score >= newScore && !cut && m.worthFollowing(f) && !m.isFixture(f, &r.picture) {
			subjects = m.welcome(subjects, f, r.at)
		}
	}
	for i := range subjects {
		u := &subjects[i]
		if u.figure != nil {
			m.mendTracks(u, subjects)
		}
	}
	for i := range subjects {
		u := &subjects[i]
		if u.figure != nil || u.then.Within(s.Area) > 0.9 && (!s.Whole || u.then.Size() >= leastCells*s.Cell) {
			m.weigh(u, s, r.at)
		} else if u.person == r.about { // the look could not tell, and another would do no better
			u.opinion.at, u.opinion.box, u.opinion.stale, u.opinion.looks = r.at, u.then, false, mostLooks
		}
		if u.belief == denied && u.uncorroborated() { // it is part of the room, and needs no more looks
			for _, i := range m.cellsUnder(u.box.Grown(s.Cell)) {
				m.stir.empty[i] = r.picture[i]
			}
		}
	}
	for _, f := range s.People {
		if (f.Score >= certainScore || f.Score >= expectScore && f.State[detect.OnFeet] > 0.5) && f.Box.Size() >= smallShare*m.frame.Size() && max(f.Screen, f.Mirror) < 0.5 {
			plain = append(plain, f.Box)
		}
	}
	if s.Whole {
		m.reviewRoom(r, s)
	}
	return plain
}

// match gives each figure to the person whom it fits best, and returns those that are left.
func (m *Monitor) match(subjects []subject, s *detect.Survey) (left []*detect.Figure) {
	type pair struct {
		subject *subject
		figure  *detect.Figure
		fit     float64
	}
	var pairs []pair
	for j := range s.People {
		f := &s.People[j]
		left = append(left, f)
		for i := range subjects {
			u, fit := &subjects[i], 0.0
			if overlap(u.then, f.Box) && u.then.Within(s.Area) > onThem {
				fit = u.then.IoU(f.Box) + f.Score
			}
			// An alarm stays with whoever is on the floor at its place, wherever its track has gone.
			if u.open() && f.State[detect.OnFloor] >= floorOdds && overlap(u.place, f.Box) {
				fit = u.place.IoU(f.Box) + f.Score + 0.5
			}
			if absent := u.opinion.gone && m.now-u.seenAt > absentTime && u.state == detect.OnFloor; fit > 0 && !absent {
				pairs = append(pairs, pair{u, f, fit})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.fit, a.fit) })
	for _, pair := range pairs {
		if i := slices.Index(left, pair.figure); i >= 0 && pair.subject.figure == nil {
			pair.subject.figure, left = pair.figure, slices.Delete(left, i, i+1)
		}
	}
	return left
}

// worthFollowing reports whether a figure without a track is to be shown. People on their feet are
// the tracker's, so only the plainest are, until it finds them.
func (m *Monitor) worthFollowing(f *detect.Figure) bool {
	const plainScore, leastShare = 0.75, 0.06
	least := leastShare * m.frame.Size()
	sliver := min(f.Box.W, f.Box.H) < least && f.Box.Grown(least/4).Within(m.frame) < 0.999
	return f.State[detect.OnFeet] < 0.5 && f.Box.Size() >= least && !sliver || f.Score >= plainScore && f.Box.Size() >= smallShare*m.frame.Size()
}

// welcome gives a figure to the nearest person who has just left their place, or else to a new one.
func (m *Monitor) welcome(subjects []subject, f *detect.Figure, at float64) []subject {
	nearest, found := strayed, -1
	for i, u := range subjects {
		missing := (u.figure == nil || u.figure.Score < aloneScore && f.Score >= certainScore) && u.belief != denied
		lately := u.stale && at-u.seenAt < memory && !(u.hadTrack && u.state == detect.OnFeet && u.sighting.Score >= sureScore)
		if far := u.then.Distance(f.Box); missing && (f.State[detect.OnFeet] < 0.5 || u.state != detect.OnFeet) && far < nearest && (lately || u.state == detect.Resting && u.stale) && (f.Score >= aloneScore || u.strike.pending()) {
			nearest, found = far, i
		}
	}
	if found < 0 {
		return append(subjects, subject{person: m.add(f.Box), then: f.Box, figure: f, stillSince: at})
	}
	subjects[found].figure, subjects[found].moved = f, subjects[found].belief == confirmed
	return subjects
}

// mendTracks takes away a track that is not on the body that was found, and joins those that are.
func (m *Monitor) mendTracks(u *subject, subjects []subject) {
	if u.hadTrack && u.tracked() && !overlap(u.then, u.figure.Box) {
		swapTracks(u.person, m.add(u.figure.Box))
		u.stale = true
	}
	if u.figure.State[detect.OnFeet] > 0.5 {
		return // people on their feet often hide each other
	}
	for i := range subjects {
		part := &subjects[i]
		if part.figure != nil || part.open() || part.belief == denied || part.then.Within(u.figure.Box) < onThem || part.opinion.found > 0 && !part.stale {
			continue
		}
		if !u.tracked() && part.tracked() {
			swapTracks(u.person, part.person)
		}
		if part.strike.pending() && !u.strike.pending() {
			u.strike, part.strike = part.strike, u.strike
		}
		if part.belief, part.held = denied, false; u.id == 0 {
			u.id, part.id = part.id, 0
		}
	}
}

// reviewRoom takes what a look at the whole frame says of the room.
func (m *Monitor) reviewRoom(r *Request, s *detect.Survey) {
	const askew = 0.15 // the probability of being upright under which a picture is not
	a := &m.looks
	m.room, a.wholeAt, m.stir.surveyed = m.room.With(s), r.at, r.picture
	for i, taken := range m.cellsOf((*person).inView) {
		if !taken {
			m.stir.empty[i] = r.picture[i]
		}
	}
	switch {
	case s.Contrast < detect.LeastContrast:
	case s.Turn[0] > 0.5 || s.Turn[0] > askew && a.turnLooks < mostLooks:
		a.turn, a.turnLooks = [4]float32{}, 0
	default:
		for quarters, probability := range s.Turn {
			a.turn[quarters] += probability
		}
		a.turnLooks++
	}
}
