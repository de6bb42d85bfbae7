package detect

import (
	"time"
)

var (
	birthScore = tune("birthScore", 0.45) // a detection that no track claims starts one from here
	sureScore  = tune("sureScore", 0.4)   // detections from here are matched first

	// A candidate gathers evidence: each look adds its score, less what a look at nobody may reach.
	movingDoubt = tune("movingDoubt", 0.55) // for what moves across the background
	stillDoubt  = tune("stillDoubt", 0.72)  // for what could be furniture
	enough      = tune("enough", 0.45)      // the evidence that confirms a track

	stillShare   = 0.004                      // a person moves if more than this share of their box changed
	presentShare = tune("presentShare", 0.22) // and is foreground if more than this share is

	coastTime   = tune("coastTime", 0.35)  // seconds for which someone unseen is still reported
	coveredTime = tune("coveredTime", 1.5) // the same, behind someone else
	holdTime    = tune("holdTime", 3)      // the same, while moving foreground stays under their box
	memoryTime  = tune("memoryTime", 6)    // seconds for which a lost person may get their id back
)

const (
	stillLookEvery = 500 * time.Millisecond // how often a person who does not move is looked at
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

	travelled  bool    // they have moved away from origin, as furniture does not
	unseen     float64 // seconds of looking for them in vain
	doubted    float64 // seconds since the last sure detection
	lookedAt   time.Duration
	foreground float64 // the share of their box that is foreground
	covered    float64 // and the most that one person in front covers

	moving, sought, matched, shown bool // on this frame
}

func newPerson(d *detection, at time.Duration) person {
	return person{
		Track:  Track{Box: d.box, Score: d.score, Posture: d.posture},
		motion: motionAt(d.box), looks: d.looks, origin: d.box, lookedAt: at, visits: 1, matched: true,
	}
}

// predict moves the person on by dt seconds, and decides whether to look for them.
func (p *person) predict(back *background, at time.Duration, dt float64) {
	var moved float64
	p.foreground, moved = back.activity(p.motion.box)
	p.moving, p.matched = moved > stillShare, false
	if !p.moving && (p.unseen == 0 || p.foreground > presentShare) {
		p.motion.rest()
	} else {
		p.motion.predict(dt, p.unseen == 0)
	}
	p.sought = p.ID == 0 || p.moving || p.shown && p.unseen > 0 && p.unseen < coastTime || at-p.lookedAt >= stillLookEvery
}

// view returns where to look for the person. Successive looks differ a little, so that
// they are separate opinions even of a picture that does not change.
func (p *person) view() view {
	box := p.motion.box
	step := box.Size() / nominalSize
	if p.ID == 0 || p.unseen > 0 {
		step *= 0.85 + 0.35*scatter(p.visits, 0)
	}
	v := viewOf(box.grown(viewMargin*step+min(p.motion.doubt(), 12*step)/2), step)
	v.mirrored = p.visits%2 == 1 && (p.ID == 0 || p.unseen > 0)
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
		trust := max(score, 0.3) * (1 - coverDistrust*p.covered)
		p.motion.correct(d.box, trust, dt, float64(d.posture[Upright]))
		blend(p.Posture[:], d.posture[:], float32(0.7*max(score, 0.3)))
		p.looks.blend(&d.looks, float32(0.15*score*(1-p.covered)))
	}
	if p.doubted += since; score >= sureScore {
		p.doubted = 0
		p.travelled = p.travelled || p.foreground > presentShare && p.origin.Distance(d.box) > 0.25
	}
	p.Score += scoreMemory * (score - p.Score)
	p.evidence += score - p.doubt(frame)
}

// doubt is the score that a look must beat to count for a candidate. People nearly always arrive
// on foot and soon show whole, so anything else must be the more convincing.
func (p *person) doubt(frame Box) float64 {
	doubt := stillDoubt
	if p.moving && p.foreground > presentShare {
		doubt = movingDoubt
	}
	box := p.motion.box
	oddity := max(1-float64(p.Posture[Upright]), min(max(2*box.W/box.H-1, 0), 1))
	if box.grown(0.03*box.Size()).within(frame) < 1 {
		oddity += edgeOddity
	}
	if box.Size() < 1.3*smallestPerson {
		oddity += smallOddity
	}
	return doubt + (mostDoubt-doubt)*min(oddity, 1)
}

var coverDistrust = tune("coverDistrust", 0.8)
var mostDoubt, edgeOddity, smallOddity = tune("mostDoubt", 0.8), tune("edgeOddity", 0.25), tune("smallOddity", 0.5)
