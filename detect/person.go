package detect

import (
	"math"
	"time"
)

const (
	birthScore = 0.55 // a detection that no track claims starts one from here
	sureScore  = 0.5  // detections from here are matched first

	// A candidate gathers evidence: each look adds its score, less what a look at nobody may reach.
	movingDoubt = 0.65 // for what moves across the background,
	oddDoubt    = 0.83 // up to this if it has an odd shape,
	stillDoubt  = 0.74 // and for what could be furniture,
	mostDoubt   = 0.86 // likewise
	tinyDoubt   = 0.93 // or this, if it is
	largeEnough = 64   // under this many source pixels
	enough      = 0.4  // the evidence that confirms a track

	edgeOddity, smallOddity = 0.25, 0.5 // how odd it is to be cut off, or tiny

	presentShare  = 0.22  // a person is foreground if more than this share of their box is,
	absorbedShare = 0.06  // and part of the background under this
	stillShare    = 0.004 // they move if more than this share changed

	coverDistrust = 0.3 // how much less a detection counts behind someone else
)

const (
	stillLookEvery = 500 * time.Millisecond // how often a person who does not move is looked at
	settledVisits  = 8                      // looks after which a track's width is known, and follows more slowly
	scoreMemory    = 0.25                   // the weight of the latest look in a track's score
)

// person is a track with all that the tracker knows of it. A candidate has no ID yet.
type person struct {
	Track
	motion   motion
	looks    appearance
	origin   Box     // where they were first seen
	evidence float64 // toward confirmation
	visits   int     // times looked for

	absorbed   bool    // the background holds their picture, so they need not be foreground
	alive      bool    // something in their box has moved, so they are not an empty chair
	unseen     float64 // seconds of looking for them in vain
	doubted    float64 // seconds since the last sure detection
	contained  float64 // seconds for which they have seemed a part of someone else
	lookedAt   time.Duration
	foreground float64 // the share of their box that is foreground

	moving, stirring, sought, matched, shown bool // on this frame
}

func newPerson(d *detection, frame Box, at time.Duration) person {
	p := person{
		Track:  Track{Box: d.box, Score: d.score, Posture: d.posture},
		motion: motionAt(d.box), looks: d.looks, origin: d.box, foreground: d.foreground,
		absorbed: d.foreground < presentShare, lookedAt: at, visits: 1, stirring: d.foreground > presentShare, moving: true, matched: true,
	}
	p.evidence = max(d.score-p.doubt(frame), 0)
	return p
}

// predict moves the person on by dt seconds, and decides whether to look for them.
func (p *person) predict(back *background, at time.Duration, dt float64) {
	var moved float64
	p.foreground, moved = back.activity(p.motion.box)
	p.moving, p.matched = moved > stillShare, false
	p.alive = p.alive || moved > 3*stillShare
	p.stirring = p.moving && p.foreground > presentShare || moved > 0.1 && p.foreground > absorbedShare
	if !p.moving && (p.unseen == 0 || p.foreground > presentShare) {
		p.motion.rest()
	} else {
		p.motion.predict(dt, p.unseen == 0, float64(p.Posture[Upright]))
	}
	p.sought = p.ID == 0 || p.moving || p.shown && p.unseen > 0 && p.unseen < coastTime || at-p.lookedAt >= stillLookEvery
}

// view returns where to look for the person. While there is doubt, successive looks differ
// a little, so that they are separate opinions even of a picture that does not change.
func (p *person) view() view {
	box := p.motion.box
	step := box.Size() / nominalSize
	varied := p.ID == 0 || p.doubted > 0 || !p.Travelled && !p.moving
	if varied {
		step *= 0.85 + 0.35*scatter(p.visits, 0)
	}
	if p.ID != 0 && p.moving && (p.doubted > 0 || p.Posture[Upright] < 0.9) { // their shape may be changing fast
		x, y := box.Centre()
		box = BoxAround(x, y, box.Size(), box.Size())
	}
	v := viewOf(box.grown(viewMargin*step+min(p.motion.doubt(), 12*step)/2), step)
	v.mirrored = varied && p.visits%2 == 1
	return v
}

// update takes the outcome of a look: the detection that matched, or nil.
func (p *person) update(d *detection, frame Box, at time.Duration, dt float64) {
	since := (at - p.lookedAt).Seconds()
	p.lookedAt = at
	p.visits++
	score := 0.0
	if d == nil {
		p.unseen += since
	} else {
		score, p.unseen, p.matched = d.score, 0, true
		trust := max(score, 0.3) * (1 - coverDistrust*p.Covered)
		if !p.moving {
			trust /= 3 // what does not move has not changed shape
		}
		p.motion.correct(d.box, trust, dt, float64(d.posture[Upright])*min(float64(p.visits)/settledVisits, 1))
		blend(p.Posture[:], d.posture[:], float32(0.7*max(score, 0.3)))
		p.looks.blend(&d.looks, float32(0.15*score*(1-p.Covered)))
	}
	if p.doubted += since; score >= sureScore {
		p.doubted = 0
		p.Travelled = p.Travelled || p.moving && d.foreground > presentShare/2 && p.Covered == 0 && p.origin.Distance(d.box) > 0.25
	}
	p.Score += scoreMemory * (score - p.Score)
	p.evidence += score - p.doubt(frame)
}

// doubt is the score that a look must beat to count for a candidate. People nearly always arrive
// on foot and soon show whole, so anything else must be the more convincing.
func (p *person) doubt(frame Box) float64 {
	box := p.motion.box
	oddity := max(1-float64(p.Posture[Upright]), min(max(2*box.W/box.H-1, 0), 1))
	if box.touches(frame) {
		oddity += edgeOddity
	}
	if box.Size() < 1.3*smallestPerson {
		oddity += smallOddity
	}
	switch {
	case p.stirring:
		return movingDoubt + (oddDoubt-movingDoubt)*min(oddity, 1)
	case box.Size() < largeEnough:
		return tinyDoubt
	case p.alive && p.Posture[Sitting] > 0.5:
		return stillDoubt
	default:
		return stillDoubt + (mostDoubt-stillDoubt)*min(oddity, 1)
	}
}

// dismiss ends a track whose ID has gone to another.
func (p *person) dismiss() { p.ID, p.shown, p.evidence = 0, false, math.Inf(-1) }
