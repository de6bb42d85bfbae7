package people

import (
	"slices"

	"watchd/detect"
)

const (
	steadyTime   = 0.5  // seconds of one posture after which the quick look's guess counts,
	doubtfulTime = 5    // or of lying, if the detector sees another posture
	surfaceTime  = 2    // seconds of lying in which it may still turn out to be on furniture
	onFurniture  = 0.45 // the model's probability of that, or the map's share of the box, from which it is
	riseTime     = 1.5  // seconds on their feet after which someone has left the floor
	riseCollapse = 0.25 // by which they must also stand taller than they lay,
	fullHeight   = 0.7  // and the share of their standing size that tells it from kneeling
	answerTime   = 3    // seconds that the second look has to object to that
)

// hunch is the quick look's evidence since the state last changed, in seconds.
type hunch struct {
	lying, seated, onFeet float64
	raised                float64 // the running probability of lying on furniture
	roseAt                float64 // when they seemed to have left the floor, or 0
}

// guess lets the quick look decide the state, where the second look has no opinion that still holds.
func (m *Monitor) guess(p *person, dt float64) {
	s, h := &p.sighting, &p.hunch
	lasting := func(seconds *float64, holds bool, pace float64) bool {
		if *seconds += pace * dt; !holds {
			*seconds = max(*seconds-(pace+2)*dt, 0)
		}
		*seconds = min(*seconds, riseTime)
		return holds && *seconds >= steadyTime
	}
	pace := 1.0
	if s.surelyLying() <= 0.5 {
		pace = steadyTime / doubtfulTime
	}
	lies, sits := lasting(&h.lying, s.lying > 0.5, pace), lasting(&h.seated, s.seated > 0.5, 1)
	stands := lasting(&h.onFeet, s.onFeet > 0.5 && (p.state != detect.OnFloor || p.standsTall()), 1)
	if h.raised += (s.Raised - h.raised) * min(dt/steadyTime, 1); stands && p.state == detect.OnFeet {
		p.stood, p.stoodAt = p.box, m.now
	}
	switch {
	case p.opinion.holds():
	case p.state == detect.OnFloor && h.onFeet >= riseTime:
		m.rise(p)
	case lies:
		m.lie(p)
	case p.state == detect.OnFloor: // the quick look cannot tell sitting on the floor from sitting on a chair
		h.roseAt = 0
	case stands && (p.state != detect.Resting || left(p.place, p.box)):
		m.enter(p, detect.OnFeet, m.now, p.box)
	case sits && (p.state != detect.Resting || left(p.place, p.box)):
		m.enter(p, detect.Seated, m.now, p.box)
	}
}

func (p *person) standsTall() bool {
	return collapse(p.box, p.place) > riseCollapse && (p.box.H > fullHeight*p.stood.H || p.box.H > 2*p.box.W)
}

// lie decides between furniture and the floor for someone who lies. No guess is remembered beyond the person's stay.
func (m *Monitor) lie(p *person) {
	mapped := m.room.Share(m.fractions(p.box), detect.Bed, detect.Sofa) >= onFurniture
	raised := !p.open() && !p.strike.pending() && (mapped || p.hunch.raised >= onFurniture)
	switch {
	case p.state == detect.Resting && (mapped || p.box.Within(p.place) > onThem) && !m.leftRestZone(p):
		p.restedAt = m.now
	case p.state == detect.OnFloor && (!raised || m.now-p.since > surfaceTime):
		m.enter(p, detect.OnFloor, m.now, p.box)
	case p.state == detect.Resting:
		m.enter(p, detect.OnFloor, m.now, p.box)
	case raised:
		m.enter(p, detect.Resting, m.now, p.box)
	default:
		m.enter(p, detect.OnFloor, m.now-steadyTime, p.box)
	}
}

// rise takes someone off the floor, once the second look has had its say and nobody else lies in their place.
func (m *Monitor) rise(p *person) {
	if p.hunch.roseAt == 0 {
		p.hunch.roseAt = m.now
	}
	if m.SecondLook && p.opinion.at < p.hunch.roseAt && m.now-p.hunch.roseAt < answerTime {
		return
	}
	i := slices.IndexFunc(m.people, func(o *person) bool {
		return o != p && o.tracked() && o.state == detect.OnFloor && !o.open() && o.box.Distance(p.place) < samePlace
	})
	if i >= 0 && p.open() {
		helper := m.people[i]
		swapTracks(p, helper)
		p = helper
	}
	m.enter(p, detect.OnFeet, m.now-riseTime, p.box)
}
