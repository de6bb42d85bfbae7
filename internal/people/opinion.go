package people

import (
	"slices"

	"watchd/detect"
)

const (
	// The second look's mean score from which there is someone: with a track too, without one, and beyond doubt.
	trackedScore, aloneScore, certainScore = 0.2, 0.6, 0.7
	// faintScore is that of one look which says nothing either way.
	faintScore = 0.33
	// floorOdds is the probability from which someone is on the floor. In doubt, they are.
	floorOdds = 0.45
	sureOdds  = 0.85
	// The share of a box's cells that must change for an opinion to lapse, and for its person to be moving.
	staleShare, movingShare = 0.3, 0.04
)

// opinion is the mean of the second look's answers about someone, since they last changed their place.
type opinion struct {
	looks, closeLooks, found int
	score                    float64
	state                    [detect.States]float32

	at      float64    // of the last look at them, or never
	box     detect.Box // where it found them
	denials int
	gone    bool // they moved, and it then found nobody there

	stale            bool // the picture has changed there since
	staleAt, movedAt float64
}

// holds reports whether the opinion decides the state.
func (o *opinion) holds() bool { return o.found > 0 && o.score >= trackedScore && !o.stale }

func (o *opinion) doubtful() bool {
	floor := o.state[detect.OnFloor]
	settled := o.looks >= mostLooks && o.score >= trackedScore
	return !settled && (o.score < certainScore && o.found < 2 || o.score < aloneScore || floor > 1-sureOdds && floor < sureOdds)
}

// add takes one look, which found a figure or nil.
func (o *opinion) add(f *detect.Figure, whole bool) {
	total := o.score * float64(o.looks)
	if o.looks++; !whole {
		o.closeLooks++
	}
	if f != nil {
		total, o.found, o.box = total+f.Score, o.found+1, f.Box
		share := float32(f.Score / total)
		for i := range o.state {
			o.state[i] += share * (f.State[i] - o.state[i])
		}
	}
	o.score = total / float64(o.looks)
	o.looks = min(o.looks, 2*mostLooks) // so that an old opinion can still change
}

// followChange notes whether someone moves, and lets the opinion of them lapse once they have.
func (m *Monitor) followChange(p *person) {
	const frame = 0.01 // seconds: less than the time between any two frames
	o, about := &p.opinion, p.box
	if !p.tracked() { // they may have moved beyond their last box
		x, y := about.Centre()
		about = detect.BoxAround(x, y, about.W+about.Size(), about.H+about.Size())
	}
	if moved, cells := m.stir.moved(m.fractions(about), m.now-frame); moved >= 2 && float64(moved) >= movingShare*float64(cells)*p.box.Area()/about.Area() {
		o.movedAt = m.now
	}
	if !o.stale && o.at != never {
		share := m.changedSince(o.box, o.at)
		if o.stale = share > staleShare || share > staleShare/3 && p.tracked() && p.box.IoU(o.box) < elsewhere; o.stale {
			o.staleAt = m.now
		}
	}
	if p.held && (o.stale && p.tracked() || p.state == detect.OnFeet && (o.stale || o.movedAt > o.at)) {
		p.held = false
	}
	if p.held && !p.tracked() {
		p.box, p.seenAt = o.box, m.now
	}
	if p.state == detect.Resting && (p.held || !p.tracked()) {
		p.restedAt = m.now
	}
}

// verdict returns the state that the second look has seen. If it is unsure of the floor, a map that plainly shows furniture decides.
func (m *Monitor) verdict(o *opinion) detect.State {
	const plainly = 0.7
	lower := detect.Box{X: o.box.X, Y: o.box.Y + o.box.H/2, W: o.box.W, H: o.box.H / 2}
	switch floor := o.state[detect.OnFloor]; {
	case floor < floorOdds:
		return detect.State(slices.Index(o.state[:], slices.Max(o.state[:detect.OnFloor])))
	case floor < sureOdds && m.room.Share(m.fractions(lower), detect.Bed, detect.Sofa) >= plainly:
		return detect.Resting
	}
	return detect.OnFloor
}
