package people

import (
	"slices"

	"watchd/detect"
)

// closeBias is by how much a close look overrates a thing, from having been trained mostly on crops about people.
const closeBias = 0.15

// weigh adds a look to the opinion of someone, and draws its conclusions.
func (m *Monitor) weigh(u *subject, s *detect.Survey, at float64) {
	p, o, f := u.person, &u.opinion, u.figure
	if u.stale {
		*o = opinion{denials: o.denials, movedAt: o.movedAt, gone: o.gone}
	}
	if o.at, o.stale = at, false; o.found == 0 {
		o.box = u.then
	}
	if f == nil && (s.Contrast < detect.LeastContrast || u.hiddenIn(s)) {
		o.looks = max(o.looks, mostLooks) // this says nothing, and more looks would say no more
		return
	}
	if f != nil && s.Whole {
		p.likeness.add(f)
	} else if f != nil && p.uncorroborated() {
		f.Score = max(f.Score-closeBias, trackedScore/2)
	}
	o.add(f, s.Whole)
	least := trackedScore
	if p.uncorroborated() {
		least = aloneScore
	}
	m.believe(u, s)
	p.held = o.found > 0 && p.belief != denied && (o.score >= least || o.looks < mostLooks) && (f == nil || u.hadTrack || p.moved && f.State[detect.OnFeet] < 0.5 || m.worthFollowing(f))
	if o.gone = !p.held && !p.tracked(); !p.held {
		return
	}
	if p.seenAt = max(p.seenAt, at); !p.tracked() {
		p.box = o.box
	}
	if m.verdict(o) == detect.OnFloor {
		p.hunch.onFeet, p.hunch.roseAt = 0, 0
	}
	// A late answer gives way only if the quick look has since seen something new in a changed picture.
	if o.holds() && (p.since <= max(at, p.bornAt) || m.changedSince(o.box, at) <= staleShare) {
		m.enter(p, m.verdict(o), max(min(u.stillSince, at), min(p.since, at)), o.box)
	}
}

// hiddenIn reports whether someone on their feet is partly behind a figure, where the second look often sees only one.
func (u *subject) hiddenIn(s *detect.Survey) bool {
	return u.state == detect.OnFeet && u.hadTrack && slices.ContainsFunc(s.People, func(f detect.Figure) bool {
		return f.Score >= certainScore && f.State[detect.OnFeet] > 0.5 && u.then.Within(f.Box) > hidden/2
	})
}

// uncorroborated reports whether there is only the second look's word for someone. A heap of clothes may get that, faintly.
func (p *person) uncorroborated() bool { return !p.moved && !p.sighting.Alive }

// believe decides whether something is a person. A sure look settles it, and a faint one counts for little.
// It takes three misses to undo that, and nothing does while they may have fallen.
func (m *Monitor) believe(u *subject, s *detect.Survey) {
	const mostCredit, miss = 2.5, 1
	p, o := u.person, &u.opinion
	switch f := u.figure; {
	case f == nil:
		p.credit -= miss
	case f.Score >= certainScore:
		p.credit = max(p.credit, 0) + mostCredit
	case u.hadTrack && !u.sighting.Alive && f.State[detect.OnFeet] > 0.5: // nobody stands quite still
		p.credit -= miss
	default:
		p.credit += 5 * (f.Score - faintScore)
	}
	p.credit = min(max(p.credit, -miss), mostCredit)
	// Someone small, or on the floor, gets a close look before they are denied.
	fairly := o.closeLooks > 0 || p.state == detect.OnFeet && u.then.Size() >= smallShare*m.frame.Size() && s.Whole
	switch {
	case p.uncorroborated() && o.score < aloneScore && !p.open():
		if p.belief = unchecked; o.looks >= mostLooks || o.looks > 1 && o.score < aloneScore-closeBias {
			p.belief = denied
		}
	case p.credit > 0 && (!p.uncorroborated() || o.score >= certainScore || o.found > 1):
		p.belief, o.denials = confirmed, 0
	case p.credit < 0 && fairly && !p.open() && (p.belief != confirmed || !p.strike.hard):
		p.belief, o.denials = denied, o.denials+1
	}
}
