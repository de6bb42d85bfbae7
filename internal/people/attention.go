package people

import (
	"math"
	"slices"

	"watchd/detect"
)

// Looks are paid for from an allowance, which bounds a camera's cost however much goes on.
const (
	lookEvery = 15 // seconds that earn one look
	mostSaved = 16
	reserve   = 6 // looks that only an urgent need may spend
)

const (
	leastGap     = 0.4  // seconds between two looks
	restTime     = 0.5  // seconds without movement after which something has come to rest,
	standingTime = 1.5  // or someone who seems to sit or stand
	restlessTime = 3    // seconds after which someone who lies is looked at, even if they still move
	recheckTime  = 10   // seconds between the looks that bear out a coming alarm
	roundTime    = 300  // seconds after which the whole picture is looked at in any case
	mostLooks    = 3    // at one person in one place
	smallShare   = 0.13 // of the picture's longer side, under which a person needs a close look
)

// closeViews are the sides of successive close looks, in the person's size. They differ, to be separate opinions.
var closeViews = [...]float64{2.6, 2, 3.2}

type need int

const (
	noNeed need = iota
	routine
	urgent
)

// Request is a look that the Monitor wants, at the frame that it last observed.
type Request struct {
	Shot *detect.Shot
	// Urgent says that an alarm may hang on the answer.
	Urgent bool

	at       float64
	about    *person // or nil
	picture  thumbnail
	subjects []subject
}

// subject is a person as they were in a request's frame.
type subject struct {
	*person
	then       detect.Box
	stale      bool
	hadTrack   bool
	figure     *detect.Figure
	stillSince float64
}

type attention struct {
	asked           *Request // until it is reviewed
	count           int
	debt            float64 // looks spent and not yet earned again
	lastAt, wholeAt float64
	scannedAt       float64
	turn            [4]float32 // the summed probabilities of each quarter turn,
	turnLooks       int        // over the last looks in which the picture was not upright
}

// Want returns the look to take now, or nil. It asks for no other until this one is reviewed.
func (m *Monitor) Want(pic *detect.Picture) *Request {
	a := &m.looks
	saved := mostSaved - max(a.debt-(m.now-a.lastAt)/lookEvery, 0)
	if a.asked != nil || saved < 1 || a.count > 0 && m.now-a.lastAt < leastGap {
		return nil
	}
	most, who := noNeed, (*person)(nil)
	for _, p := range m.people {
		if n := m.needOf(p); n > most || n == most && n != noNeed && p.opinion.at < who.opinion.at {
			most, who = n, p
		}
	}
	if most != urgent && (saved >= reserve || a.count == 0) && m.needsRound() {
		most, who = routine, nil
	}
	if most == noNeed || most == routine && saved < reserve {
		return nil
	}
	r := &Request{Urgent: most == urgent, at: m.now, about: who, picture: m.stir.held}
	if who != nil && a.count > 0 && m.needsCloseLook(who) {
		r.Shot = pic.CloseShot(who.box, closeViews[who.opinion.closeLooks%len(closeViews)])
	} else {
		r.Shot = pic.Shot()
	}
	for _, p := range m.people {
		r.subjects = append(r.subjects, subject{person: p, then: p.box, stale: p.opinion.stale, hadTrack: p.tracked(), stillSince: p.opinion.movedAt})
	}
	a.asked, a.count, a.debt, a.lastAt = r, a.count+1, mostSaved-saved+1, m.now
	return r
}

// needsCloseLook reports whether someone is too small for a look at the whole frame, or has had one in this place.
func (m *Monitor) needsCloseLook(p *person) bool {
	small := smallShare * m.frame.Size()
	switch {
	case p.opinion.looks > 0 && !p.opinion.stale:
		return true
	case !p.likeness.known && m.reflection(p) > mirrorLead: // only the whole frame shows a screen's edges
		return false
	case !p.tracked(): // they may be elsewhere by now
		return p.box.Size() < small/2
	}
	return p.box.Size() < small
}

// needsRound reports whether the whole picture needs a look, for nobody in particular.
func (m *Monitor) needsRound() bool {
	a := &m.looks
	since := m.now - a.wholeAt
	if a.count == 0 || since >= roundTime || a.turnLooks > 0 && a.turnLooks < mostLooks && since >= restlessTime {
		return true
	}
	if since < restlessTime || m.now-a.scannedAt < restTime {
		return false
	}
	a.scannedAt = m.now
	return m.cameToRest()
}

func (m *Monitor) needOf(p *person) need {
	o, k := &p.opinion, &p.strike
	still, waited := m.now-o.movedAt, m.now-o.at
	when := func(due bool, n need) need {
		if due {
			return n
		}
		return noNeed
	}
	lies := p.state == detect.Resting || p.state == detect.OnFloor
	switch {
	case k.pending() && o.at < k.at:
		return when(k.settled >= settleTime/2 || m.now-k.at >= restTime, urgent)
	case m.isPost(p):
		return noNeed
	case p.belief == denied || m.onScreen(p) && !k.pending():
		return when(p.tracked() && o.stale && waited >= math.Pow(2, float64(min(o.denials, 6))), routine)
	case p.hunch.roseAt > max(o.at, 0):
		return urgent
	case o.at == never && p.belief == unchecked && !lies:
		return routine
	case o.looks > 0 && !o.stale:
		return m.needOfAnother(p)
	case p.open() || p.excused.Area() > 0:
		return when(p.inView() && waited >= restlessTime && (still >= restTime || waited >= recheckTime), routine)
	case lies:
		return when(still >= restTime || m.now-o.staleAt >= restlessTime && waited >= restlessTime, urgent)
	case !p.tracked(): // before they are forgotten
		return when(!p.sighting.AtEdge && o.at <= p.seenAt && m.now-p.seenAt >= restTime, routine)
	}
	return when(still >= standingTime || p.state == detect.Seated && waited >= recheckTime*3, routine)
}

// needOfAnother says how much someone who has not moved needs one more opinion.
func (m *Monitor) needOfAnother(p *person) need {
	o := &p.opinion
	alarming := !p.open() && (p.state == detect.OnFloor || p.strike.pending())
	switch {
	case o.looks >= mostLooks || !p.inView() && !p.strike.pending():
	case o.doubtful() && alarming:
		return urgent
	case o.doubtful() && (p.belief != confirmed || o.state[detect.OnFloor] > 0.1), p.open() && p.state != detect.OnFloor && o.looks < 2:
		return routine
	case alarming && o.looks < 2 && m.now-o.at >= recheckTime:
		return routine
	}
	return noNeed
}

// Turned returns the degrees clockwise by which the picture must be turned to be upright.
func (m *Monitor) Turned() int {
	if m.looks.turnLooks < mostLooks {
		return 0
	}
	return 90 * slices.Index(m.looks.turn[:], slices.Max(m.looks.turn[:]))
}
