package detect

import "slices"

// For how many seconds someone whom the detector does not see is still reported.
const (
	coastTime   = 0.35 // anywhere,
	stillTime   = 1.2  // where nothing moves,
	coveredTime = 0.9  // behind someone else,
	holdTime    = 1.5  // while moving foreground stays under their box,
	restTime    = 60.0 // and while still foreground does
	memoryTime  = 6    // after that they may get their ID back for this long

	restingMemory = 600 // or for this long, if they sat or lay: the light may only have gone out

	followScore  = 0.1  // the foreground leads a lost track until its score has sunk to this
	fixtureScore = 0.55 // what has never moved from its place must keep up this score
	sliver       = 0.2  // the width, over its height, under which a box at the frame's side holds too little of anyone
	mostlyWithin = 0.7  // the share of a box within another that makes it a part of the same person
)

// present reports whether to say that a confirmed person is there.
func (t *Tracker) present(p *person) bool {
	switch {
	case p.fixture():
		return false
	case p.motion.box.touches(t.frame) && p.motion.box.Intersect(t.frame).W < sliver*p.motion.box.H:
		return false
	case p.doubted == 0:
		return true
	case p.Travelled && p.foreground > presentShare && !t.doubles(p.motion.box, p):
		// Someone walked here, and something is here still. People do not vanish.
		return p.doubted < holdTime || p.shown && (p.Score > 0.15 || !p.moving && p.doubted < restTime)
	case (p.motion.box.touches(t.frame) && p.foreground < presentShare || p.foreground < absorbedShare && p.doubted > coastTime) && !p.absorbed:
		return false // they have left
	case p.moving:
		return p.shown && (p.doubted < coastTime || p.doubted < coveredTime && (p.Covered > 0.3 || p.unseen == 0))
	default:
		return p.shown && (p.doubted < stillTime || p.Travelled && p.Score > 0.2)
	}
}

// fixture reports whether a track that has never moved from its place looks more like furniture after all.
func (p *person) fixture() bool {
	return !p.Travelled && !p.moving && p.Covered == 0 && p.foreground < presentShare && p.Score < fixtureScore
}

func (t *Tracker) gone(p person) bool {
	const longestTrial = 25 // looks
	if p.ID == 0 {
		return p.evidence < -0.3 || p.visits > longestTrial
	}
	memory := float64(memoryTime)
	if p.Travelled && !p.AtEdge && p.Posture[Upright] < 0.3 {
		memory = restingMemory
	}
	return !p.shown && (p.doubted > memory || p.fixture()) || p.motion.box.within(t.frame) < 0.2
}

// doubles reports whether a box is mostly a part of someone who is seen on this frame, other than self.
func (t *Tracker) doubles(box Box, self *person) bool {
	for i := range t.people {
		p := &t.people[i]
		if p != self && p.doubted == 0 && (p.ID != 0 || self == nil) && box.within(p.motion.box) > mostlyWithin {
			return true
		}
	}
	return false
}

// joinParts makes one of two tracks that have sat on one body for a while.
func (t *Tracker) joinParts(dt float64) {
	const patience = 0.6 // seconds
	for i := range t.people {
		part := &t.people[i]
		j := slices.IndexFunc(t.people, func(whole person) bool { return part.partOf(&whole) })
		if j < 0 {
			part.contained = 0
		} else if part.matched || part.Posture[Lying] > 0.5 {
			if part.contained += dt; part.contained > patience {
				if whole := &t.people[j]; part.Box.Area() > 0.2*whole.Box.Area() {
					whole.ID = min(whole.ID, part.ID)
				}
				part.dismiss()
			}
		}
	}
}

// partOf reports whether a track seems to be on the same body as a larger one: on its upper part, or lying where it lies.
func (p *person) partOf(whole *person) bool {
	a, b := p.motion.box, whole.motion.box
	if !p.shown || !whole.shown || a.Area() >= b.Area() || a.within(b) < 0.8 {
		return false
	}
	upper := whole.doubted == 0 && a.Area() < 0.65*b.Area() && a.Y+a.H < b.Y+0.85*b.H
	return upper || min(p.Posture[Lying], whole.Posture[Lying]) > 0.5
}

// findCover notes how much of each person is behind another: one whose feet are lower in the picture.
func (t *Tracker) findCover() {
	for i := range t.people {
		p := &t.people[i]
		p.Covered = 0
		for j := range t.people {
			other, box := &t.people[j], t.people[j].motion.box
			if j != i && other.shown && other.doubted == 0 && (p.doubted > 0 || box.Y+box.H > p.motion.box.Y+p.motion.box.H) {
				p.Covered = max(p.Covered, p.motion.box.within(box))
			}
		}
	}
}

// followForeground moves the box of someone whom the detector has just lost, as it may in the
// middle of a fall, onto the foreground about them. That needs them to be alone there.
func (t *Tracker) followForeground(p *person, dt float64) {
	if !p.shown || !p.moving && p.doubted > coastTime || p.doubted == 0 || p.Score < followScore || p.Covered > 0 {
		return
	}
	around := p.motion.box.grown(0.3 * p.motion.box.Size())
	if side := (Box{p.motion.box.X, t.frame.H / 2, p.motion.box.W, 1}); side.touches(t.frame) && p.Posture[Upright] > 0.5 {
		return // they are walking out, and what is left is their shadow
	}
	around.H += 0.3 * p.motion.box.Size() * float64(p.Posture[Upright]) // a fall toward the camera ends below the feet
	for i := range t.people {
		if other := &t.people[i]; other != p && other.shown && (other.Travelled || other.Score > stillDoubt) && other.motion.box.within(around) > 0.2 {
			return
		}
	}
	box := t.background.extent(around)
	if share, _ := t.background.activity(box); share > presentShare && box.Size() > p.motion.box.Size()/2 && box.IoU(p.motion.box) > 0.03 {
		p.motion.correct(box, 0.6, dt, 0)
		p.foreground = share
	}
}
