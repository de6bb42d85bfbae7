package detect

import "slices"

// A candidate gathers evidence: each look adds its score, less what a look at nobody may reach.
const (
	birthScore = 0.55 // a detection that no track claims starts a candidate from here
	enough     = 0.4  // the evidence that confirms it

	movingDoubt = 0.65 // for what moves across the background,
	oddDoubt    = 0.83 // up to this if it has an odd shape,
	stillDoubt  = 0.74 // and for what could be furniture,
	mostDoubt   = 0.86 // likewise
	tinyDoubt   = 0.93 // or this, if it is
	largeEnough = 64   // under this many source pixels

	edgeOddity     = 0.25                 // how odd it is to be cut off,
	smallOddity    = 0.5                  // or to be
	nearlyTooSmall = 1.3 * smallestPerson // under this many source pixels
)

// admit makes candidates of the sure detections that nobody claimed.
func (t *Tracker) admit() {
	for i := range t.detections {
		d := &t.detections[i]
		if !d.taken && d.score >= birthScore && d.box.Size() >= smallestPerson && len(t.people) < MaxTracks && !t.doubles(d.box, nil) {
			t.add(d)
		}
	}
}

func (t *Tracker) add(d *detection) *person {
	t.people = append(t.people, newPerson(d, t.frame, t.now))
	if d.foreground < absorbedShare && !t.unknownUnder(d.box) {
		t.unknown = append(t.unknown, withFringe(d.box))
	}
	return &t.people[len(t.people)-1]
}

// Expect says that someone is surely at a box in the last picture, as the second look can tell.
// They get a track as soon as the detector sees them at all.
func (t *Tracker) Expect(pic *Picture, box Box) {
	const vouched = enough + 0.35 // outlasts one look with a middling score
	if i := slices.IndexFunc(t.people, func(p person) bool { return p.motion.box.IoU(box) > samePerson }); i >= 0 {
		t.people[i].evidence = max(t.people[i].evidence, vouched)
	} else if len(t.people) < MaxTracks && box.Size() >= smallestPerson {
		d := detection{box: box, score: sureScore, posture: postureOf(box), looks: appearanceOf(pic, &t.background, box)}
		d.foreground, _ = t.background.activity(box)
		t.add(&d).evidence = vouched
	}
}

// doubt is the score that a look must beat to count for a candidate. People nearly always arrive
// on foot and soon show whole, so anything else must be the more convincing.
func (p *person) doubt(frame Box) float64 {
	box := p.motion.box
	oddity := max(1-float64(p.Posture[Upright]), min(max(2*box.W/box.H-1, 0), 1))
	if box.touches(frame) {
		oddity += edgeOddity
	}
	if box.Size() < nearlyTooSmall {
		oddity += smallOddity
	}
	switch {
	case p.Custom: // its scores are not fooled by what fools the embedded network
		return movingDoubt
	case p.stirring:
		return movingDoubt + (oddDoubt-movingDoubt)*min(oddity, 1)
	case box.Size() < largeEnough:
		return tinyDoubt
	case p.Alive && p.is(Sitting):
		return stillDoubt
	default:
		return stillDoubt + (mostDoubt-stillDoubt)*min(oddity, 1)
	}
}

// confirm gives an ID to each candidate with enough evidence: that of a lost person, if it is them.
func (t *Tracker) confirm() {
	for i := range t.people {
		p := &t.people[i]
		if p.ID != 0 || p.evidence < enough || t.doubles(p.motion.box, p) {
			continue
		}
		if twin := t.lostTwin(p); twin != nil {
			p.ID, p.Travelled = twin.ID, twin.Travelled
			twin.dismiss()
		} else {
			t.lastID++
			p.ID = t.lastID
		}
	}
}
