package detect

import (
	"cmp"
	"math"
	"slices"
)

const (
	leastOverlap  = 0.2  // between a prediction and a sure detection
	faintOverlap  = 0.35 // and a faint one
	faintCover    = 0.25 // behind someone, a faint detection is of parts of both
	crowded       = 0.3  // the cover from which a detection must have the track's height,
	sameHeight    = 0.15 // to within this share
	looksWeight   = 0.3  // overlap that one unit of difference in appearance costs
	sameLooks     = 0.9  // the most that a person found again may differ
	returningPace = 0.5  // body sizes a second that they may have strayed
)

// pairing is a possible match, by index.
type pairing struct {
	person, detection int
	fit               float64
}

// match gives detections to people in two passes, so that a faint detection can keep
// a track alive but never takes a person from a sure one.
func (t *Tracker) match(dt float64) {
	for _, sure := range [...]bool{true, false} {
		t.pairings = t.pairings[:0]
		for i := range t.people {
			for j := range t.detections {
				if d := &t.detections[j]; (d.score >= sureScore) == sure {
					if fit, ok := t.people[i].fit(d); ok {
						t.pairings = append(t.pairings, pairing{i, j, fit})
					}
				}
			}
		}
		slices.SortStableFunc(t.pairings, func(a, b pairing) int { return cmp.Compare(b.fit, a.fit) })
		for _, pair := range t.pairings {
			if p, d := &t.people[pair.person], &t.detections[pair.detection]; !p.matched && !d.taken {
				p.update(d, t.frame, t.now, dt)
				d.taken = true
			}
		}
	}
}

// fit says how well a detection continues a track, and whether it can at all.
func (p *person) fit(d *detection) (float64, bool) {
	doubt := p.motion.doubt() / 2
	overlap := p.motion.box.Grown(doubt).IoU(d.box.Grown(doubt))
	if overlap < leastOverlap || d.score < sureScore && (overlap < faintOverlap || p.Covered > faintCover || !p.shown && p.ID != 0) {
		return 0, false
	}
	// Where two people overlap, the detector often boxes both as one, or half of one.
	if p.likeness(d, overlap) || p.Covered > crowded && math.Abs(math.Log(d.box.H/p.motion.box.H)) > sameHeight {
		return 0, false
	}
	difference := p.looks.distance(&d.looks)
	if p.ID != 0 && !p.shown && (difference > sameLooks && !(p.absorbed && overlap > sameBox) || d.score < movingDoubt) {
		return 0, false
	}
	fit := overlap - looksWeight*difference - 0.1*min(p.unseen, 2)
	if p.ID == 0 {
		fit -= 0.25 // a candidate must not rob the track that it doubles
	}
	return fit, true
}

// likeness reports whether a detection is more likely a shape in the background, which would lead the track
// astray. Someone who walked in is foreground, and most shapes that fool the detector seem to lie.
func (p *person) likeness(d *detection, overlap float64) bool {
	if d.custom {
		return false
	}
	if p.absorbed {
		return d.foreground < absorbedShare && d.score < sureScore && overlap < 0.7
	}
	lying := float64(d.posture[Lying])
	return d.foreground < absorbedShare*(1+lying) && d.score < 0.72+0.2*lying
}

// lostTwin returns the lost person whom a newly confirmed one most likely is, or nil.
func (t *Tracker) lostTwin(found *person) (twin *person) {
	best := math.Inf(1)
	for i := range t.people {
		p := &t.people[i]
		if p.ID == 0 || p.doubted == 0 || p.doubted > memoryTime && p.Box.IoU(found.origin) == 0 {
			continue
		}
		far := min(p.motion.box.Distance(found.origin), p.Box.Distance(found.origin)) / min(0.6+returningPace*p.doubted, 2)
		resized := math.Abs(math.Log(p.Box.Size() / found.motion.box.Size()))
		difference := p.looks.distance(&found.looks) / sameLooks
		if p.Box.Intersect(found.origin).Area() > 0 {
			difference /= 2 // they may have fallen, which turns the bands around
		}
		if cost := far + difference + resized; far < 1 && difference < 1 && resized < 0.8 && cost < best {
			twin, best = p, cost
		}
	}
	return twin
}
