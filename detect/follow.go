package detect

const (
	followScore   = 0.1  // the foreground leads a lost track until its score has sunk to this
	followReach   = 0.3  // body sizes about the box in which foreground is taken for theirs
	followTrust   = 0.6  // how much that foreground counts, beside 1 for a certain detection
	followOverlap = 0.03 // the least overlap of the old box and the new
	intruding     = 0.2  // the share of someone else's box within reach from which the foreground may be theirs
)

// followForeground moves the box of someone whom the detector has just lost, as it may in the
// middle of a fall, onto the foreground about them. That needs them to be alone there.
func (t *Tracker) followForeground(p *person, dt float64) {
	if !p.justLost() || p.walkingOut(t.frame) {
		return
	}
	around := p.motion.box.Grown(followReach * p.motion.box.Size())
	around.H += followReach * p.motion.box.Size() * float64(p.Posture[Upright]) // a fall toward the camera ends below the feet
	if !t.aloneIn(around, p) {
		return
	}
	box := t.background.extent(around)
	if share, _ := t.background.activity(box); share > presentShare && box.Size() > p.motion.box.Size()/2 && box.IoU(p.motion.box) > followOverlap {
		p.motion.correct(box, followTrust, dt, 0)
		p.foreground = share
	}
}

// justLost reports whether the detector has lost someone in plain view, a moment ago or while they move.
func (p *person) justLost() bool {
	return p.shown && p.doubted > 0 && (p.moving || p.doubted <= coastTime) && p.Score >= followScore && p.Covered == 0
}

// walkingOut reports whether someone is upright at a side of the frame. What they leave behind is their shadow.
func (p *person) walkingOut(frame Box) bool {
	return Box{p.motion.box.X, frame.H / 2, p.motion.box.W, 1}.touches(frame) && p.is(Upright)
}

func (t *Tracker) aloneIn(area Box, p *person) bool {
	for i := range t.people {
		if other := &t.people[i]; other != p && other.shown && (other.Travelled || other.Score > stillDoubt) && other.motion.box.Within(area) > intruding {
			return false
		}
	}
	return true
}
