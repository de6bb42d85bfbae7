package detect

import (
	"math"
	"time"
)

// What the share of a box that is foreground, or that changed since the last frame, says.
const (
	presentShare  = 0.22  // a person is foreground if more than this share of their box is,
	absorbedShare = 0.06  // and part of the background under this
	stillShare    = 0.004 // they move if more than this share changed,
	aliveShare    = 0.012 // too much for noise from this,
	briskShare    = 0.1   // and from this they stir even if little of them is foreground
)

// How a look is taken.
const (
	stillLookEvery       = 500 * time.Millisecond // how often a person who does not move is looked at
	leastZoom, zoomRange = 0.85, 0.35             // the scales of looks that are varied
	surelyUpright        = 0.9                    // the probability under which a moving person's shape may be changing fast
	mostDrift            = 12                     // pixels of the view by which doubt about their place may widen it
)

// How a look changes a track.
const (
	sureScore     = 0.5              // detections from here are matched first, and end all doubt
	leastTrust    = 0.3              // a fainter detection counts as if it had this score
	coverDistrust = 0.3              // how much less a detection counts behind someone else,
	stillDistrust = 3                // and how many times less where nothing moves, and so nothing has changed shape
	settledVisits = 8                // looks after which a track's width is known, and follows more slowly
	lifelessAfter = 10 * time.Minute // without any movement; see Track.Lifeless
	travel        = 0.25             // body sizes from where they were first seen, which furniture never moves

	scoreMemory, postureMemory, looksMemory = 0.25, 0.7, 0.15 // the weight of the latest look in each
)

// person is a track with all that the tracker knows of it. A candidate has no ID yet.
type person struct {
	Track
	motion   motion
	origin   Box     // where they were first seen
	evidence float64 // toward confirmation
	visits   int     // times looked for

	absorbed   bool    // the background holds their picture, so they need not be foreground
	unseen     float64 // seconds of looking for them in vain
	doubted    float64 // seconds since the last sure detection
	contained  float64 // seconds for which they have seemed a part of someone else
	lookedAt   time.Duration
	movedAt    time.Duration
	foreground float64 // the share of their box that is foreground

	moving, stirring, sought, matched, shown bool // on this frame
}

func newPerson(d *detection, frame Box, at time.Duration) person {
	p := person{
		Track:  Track{Box: d.box, Score: d.score, Posture: d.posture, Custom: d.custom, looks: d.looks},
		motion: motionAt(d.box), origin: d.box, foreground: d.foreground,
		absorbed: d.foreground < presentShare, lookedAt: at, movedAt: at, visits: 1, stirring: d.foreground > presentShare, moving: true, matched: true,
	}
	p.evidence = max(d.score-p.doubt(frame), 0)
	return p
}

// is reports whether a posture is likelier than not.
func (p *person) is(posture Posture) bool { return p.Posture[posture] > 0.5 }

// predict moves the person on by dt seconds, and decides whether to look for them.
func (p *person) predict(back *background, at time.Duration, dt float64) {
	var moved float64
	p.foreground, moved = back.activity(p.motion.box)
	p.moving, p.matched = moved > stillShare, false
	if moved > aliveShare {
		p.Alive, p.movedAt = true, at
	}
	p.Lifeless = !p.Travelled && at-p.movedAt > lifelessAfter
	p.stirring = p.moving && p.foreground > presentShare || moved > briskShare && p.foreground > absorbedShare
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
		step *= leastZoom + zoomRange*scatter(p.visits, 0)
	}
	if p.ID != 0 && p.moving && (p.doubted > 0 || p.Posture[Upright] < surelyUpright) {
		x, y := box.Centre()
		box = BoxAround(x, y, box.Size(), box.Size())
	}
	v := viewOf(box.Grown(viewMargin*step+min(p.motion.doubt(), mostDrift*step)/2), step)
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
		trust := max(score, leastTrust) * (1 - coverDistrust*p.Covered)
		if !p.moving {
			trust /= stillDistrust
		}
		p.motion.correct(d.box, trust, dt, float64(d.posture[Upright])*min(float64(p.visits)/settledVisits, 1))
		blend(p.Posture[:], d.posture[:], float32(postureMemory*max(score, leastTrust)))
		p.looks.blend(&d.looks, float32(looksMemory*score*(1-p.Covered)))
	}
	if p.doubted += since; score >= sureScore {
		p.doubted = 0
		p.Travelled = p.Travelled || p.moving && d.foreground > presentShare/2 && p.Covered == 0 && p.origin.Distance(d.box) > travel
	}
	p.Score += scoreMemory * (score - p.Score)
	p.evidence += score - p.doubt(frame)
}

// dismiss ends a track whose ID has gone to another.
func (p *person) dismiss() { p.ID, p.shown, p.evidence = 0, false, math.Inf(-1) }
