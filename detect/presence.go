package detect

// For how many seconds someone whom the detector does not see is still reported.
const (
	coastTime   = 0.35 // anywhere,
	stillTime   = 1.2  // where nothing moves,
	coveredTime = 0.9  // behind someone else,
	holdTime    = 1.5  // while moving foreground stays under their box,
	restTime    = 60.0 // and while still foreground does
)

// For how many seconds after that they may get their ID back.
const (
	memoryTime    = 6
	restingMemory = 600 // if they sat or lay: the light may only have gone out
)

// The running score that keeps a track reported without a sure detection.
const (
	holdScore    = 0.15 // for someone who walked here, with foreground under them,
	stillScore   = 0.2  // or without it;
	fixtureScore = 0.55 // and for what has never moved from its place
)

const (
	sliver         = 0.2  // the width, over its height, under which a box at the frame's side holds too little of anyone
	leastInFrame   = 0.2  // the share of a box in the frame under which its track ends
	restingUpright = 0.3  // the probability of being upright under which someone sits or lies
	refuted        = -0.3 // the evidence at which a candidate is dropped,
	longestTrial   = 25   // as it is after this many looks
)

// present reports whether to say that a confirmed person is there. The first case that fits decides.
func (t *Tracker) present(p *person) bool {
	switch {
	case p.fixture(), p.nearlyOut(t.frame):
		return false
	case p.doubted == 0:
		return true
	case t.stillThere(p):
		return p.doubted < holdTime || p.shown && (p.Score > holdScore || !p.moving && p.doubted < restTime)
	case p.left(t.frame):
		return false
	case p.moving:
		return p.shown && (p.doubted < coastTime || p.doubted < coveredTime && p.obscured())
	default:
		return p.shown && (p.doubted < stillTime || p.Travelled && p.Score > stillScore)
	}
}

// fixture reports whether a track that has never moved from its place looks more like furniture after all.
func (p *person) fixture() bool {
	return !p.Travelled && !p.moving && p.Covered == 0 && p.foreground < presentShare && p.Score < fixtureScore
}

// nearlyOut reports whether only a sliver of the box is within the frame.
func (p *person) nearlyOut(frame Box) bool {
	return p.motion.box.touches(frame) && p.motion.box.Intersect(frame).W < sliver*p.motion.box.H
}

// stillThere reports whether someone walked here, and something is here still that is nobody else. People do not vanish.
func (t *Tracker) stillThere(p *person) bool {
	return p.Travelled && p.foreground > presentShare && !t.doubles(p.motion.box, p)
}

// left reports whether the foreground has gone from a box. That says nothing of someone whom the background holds.
func (p *person) left(frame Box) bool {
	walkedOut := p.motion.box.touches(frame) && p.foreground < presentShare
	empty := p.foreground < absorbedShare && p.doubted > coastTime
	return (walkedOut || empty) && !p.absorbed
}

// obscured reports whether someone is behind another, or is still detected, though faintly.
func (p *person) obscured() bool { return p.Covered > crowded || p.unseen == 0 }

// gone reports whether to forget a track or a candidate.
func (t *Tracker) gone(p person) bool {
	if p.ID == 0 {
		return p.evidence < refuted || p.visits > longestTrial
	}
	memory := float64(memoryTime)
	if p.Travelled && !p.AtEdge && p.Posture[Upright] < restingUpright {
		memory = restingMemory
	}
	return !p.shown && (p.doubted > memory || p.fixture()) || p.motion.box.Within(t.frame) < leastInFrame
}
