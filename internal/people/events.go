package people

import (
	"slices"
	"time"

	"watchd/detect"
	"watchd/recognize"
)

// The events that a Monitor raises.
const (
	Fall = recognize.Fall // once for each fall
	Down = "down"         // after DownAfter on the floor, with or without a fall
	Up   = "up"           // ends both
)

// DownAfter is how long someone is on the floor before Down is raised.
const DownAfter = 30 * time.Second

const (
	settleTime     = 0.5 // seconds of lying that bear out a hard strike,
	vanishTime     = 1.5 // or seconds out of sight, as behind a sofa,
	vanishEvidence = 0.6 // after this much falling
	stayTime       = 1.2 // or seconds on the floor, by the second look
	objectionTime  = 2   // seconds after the strike that the second look has to object,
	slowObjection  = 4   // or while it is at work, as on a slow box
	dropTime       = 2.2 // seconds from standing to being found lying, within which no strike need be seen
	bedTime        = 8   // and likewise from lying in bed
	flatShape      = 1.5 // the width, over the height, from which a body lies and does not crouch
	landingDelay   = 1   // about how many seconds after landing a fall is raised
	sameFall       = 3   // seconds within which two falls may be one
	reseatTime     = 10  // seconds on furniture after which someone is up, as when helped into a chair
	surelyFloored  = 3   // seconds on the floor after which being lost does not stop the count
)

// Event is something that happened to a person.
type Event struct {
	Time   time.Duration
	Action string
	// Track is the person's ID. It is the same in their Fall, Down and Up, even if they were lost and found between.
	Track int
	// Box is where the body was.
	Box detect.Box
}

// episode is what has been raised for someone, and not ended.
type episode struct {
	fell, down bool
	landedAt   float64
	excused    detect.Box // where they lay when a carer closed it
}

func (e *episode) open() bool { return e.fell || e.down }

// Judge appends the events that are due.
func (m *Monitor) Judge(events []Event, at time.Duration) []Event {
	for _, p := range m.people {
		if action := m.judge(p); action != "" {
			events = append(events, Event{Time: at, Action: action, Track: m.idOf(p), Box: p.box})
		}
	}
	m.people = slices.DeleteFunc(m.people, m.forgotten)
	return events
}

func (m *Monitor) judge(p *person) string {
	if m.damaged && p.strike.pending() && !m.SecondLook {
		p.strike.began, p.strike.at, p.strike.settled = m.now, m.now, 0 // whole frames must bear it out
	}
	if m.now-p.strike.at > strikeLasts+slowObjection || p.open() {
		p.strike.at, p.strike.hard, p.strike.vanish, p.strike.settled = never, false, 0, 0
	}
	if p.strike.pending() {
		m.findTwin(p)
	}
	if p.excused.Area() > 0 && p.inView() && p.place.IoU(p.excused) < elsewhere {
		p.bed, p.restedAt, p.excused, p.since = p.excused, m.now, detect.Box{}, m.now
		if collapse(p.bed, p.place) < riseCollapse { // they have not dropped, so it was no sofa
			p.restedAt = never
		}
	}
	if p.state != detect.OnFloor && !p.strike.pending() {
		p.likeness.twin = nil
	}
	switch {
	case p.open() && m.isUp(p):
		p.episode, p.restedAt = episode{}, never
		p.strike.forget()
		return Up
	case !p.open() && (p.excused.Area() > 0 || p.belief == denied || m.onScreen(p) || m.copies(p)):
	case !p.open() && m.hasFallen(p):
		if m.enter(p, detect.OnFloor, m.now-landingDelay, p.box); p.state == detect.OnFloor {
			p.fell, p.landedAt = true, m.now-landingDelay
			return Fall
		}
	case !p.down && m.isDown(p):
		p.down = true
		return Down
	}
	return ""
}

func (m *Monitor) isUp(p *person) bool {
	lasted, agreed := m.now-p.since, !p.opinion.holds() || p.opinion.looks > 1 || p.hunch.onFeet >= steadyTime
	return agreed && (p.state == detect.OnFeet && lasted >= riseTime || p.state != detect.OnFloor && lasted >= reseatTime)
}

func (m *Monitor) hasFallen(p *person) bool {
	k, o := &p.strike, &p.opinion
	if k.slow() && p.restedAt < p.stoodAt {
		return false
	}
	fromBed := m.now-p.restedAt < bedTime && p.stoodAt < p.restedAt && p.state == detect.OnFloor
	if o.found > 0 && o.at >= k.at && (!o.stale || m.now-o.at < objectionTime) {
		flat := o.box.W > flatShape*o.box.H
		dropped := p.since-p.stoodAt < dropTime && m.now-p.since < strikeLasts && flat && collapse(p.stood, o.box) > hard.collapse
		fromBed = fromBed && (p.bed.IoU(p.place) < elsewhere || m.leftRestZone(p))
		stayed := k.settled >= settleTime && o.state[detect.OnFloor] >= sureOdds && m.now-k.at >= settleTime || m.now-max(k.at, p.since) >= stayTime && !o.stale
		return p.state == detect.OnFloor && p.belief == confirmed && stayed && (k.hard || (k.pending() && (flat || k.settled >= settleTime) || dropped || fromBed) && !o.doubtful())
	}
	if !m.SecondLook && fromBed && m.leftRestZone(p) && m.now-p.since >= surfaceTime {
		return true
	}
	// Less falling will do if the second look has searched for them in vain.
	searched := k.vanish > 0 && o.gone && o.looks > 1 && p.belief == confirmed
	vanished := m.now-p.seenAt >= vanishTime && (k.vanish >= vanishEvidence || searched)
	unopposed := !m.SecondLook || !m.damaged && (o.at >= k.at && o.looks > 1 || m.now-k.at >= objectionTime && m.looks.asked == nil || m.now-k.at >= slowObjection)
	return k.hard && (k.settled >= settleTime || vanished) && unopposed
}

func (m *Monitor) isDown(p *person) bool {
	switch {
	case p.state != detect.OnFloor:
		return false
	case p.fell:
		return m.now-p.landedAt >= DownAfter.Seconds()
	case m.now-p.since < DownAfter.Seconds():
		return false
	case p.inView():
		return m.shows(p)
	}
	// Someone who lay there and is lost from sight, as in the dark, is taken to lie there still.
	return p.id != 0 && p.seenAt-p.since > surelyFloored && p.hunch.onFeet == 0 && !p.sighting.AtEdge && !p.opinion.gone
}

// copies reports whether someone's alarm would only repeat another's: that of the person whom they
// reflect, or of another track on the same body.
func (m *Monitor) copies(p *person) bool {
	if p.state != detect.OnFloor && !p.strike.pending() {
		return false
	}
	return slices.ContainsFunc(m.people, func(o *person) bool {
		if m.reflects(p, o) {
			return o.state == detect.OnFloor && (o.inView() || o.open()) || o.strike.pending()
		}
		apart := p.opinion.found > 0 && o.opinion.found > 0 || p.inView() && o.inView() && !overlap(p.box, o.box)
		return o != p && o.open() && !apart && p.box.Distance(o.box) < samePlace && (o.inView() || o.fell && p.since-o.landedAt < sameFall)
	})
}
