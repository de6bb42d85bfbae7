package detect

import (
	"cmp"
	"slices"
)

// detection is one sighting of what may be a person.
type detection struct {
	box     Box
	score   float64
	posture [Postures]float32

	custom bool // from a Detector of the user's

	// The tracker fills these in.
	looks      appearance
	foreground float64
	taken      bool // a track has claimed it
}

// searcher finds people for a Tracker.
type searcher interface {
	// detect appends the people in the views. It may find others besides.
	detect(dst []detection, pic *Picture, back *background, views []view) []detection
}

const (
	samePerson = 0.45 // the overlap above which two detections are of one person
	sameBox    = 0.6  // and above which the weaker one helps to place the box
)

// merge keeps the best detection of each person, in place and best first.
// Its box becomes the mean of those that agree with it, which steadies it.
func merge(all []detection) []detection {
	slices.SortStableFunc(all, func(a, b detection) int { return cmp.Compare(b.score, a.score) })
	for i := 0; i < len(all); i++ {
		best, kept := all[i], i+1
		weight := best.score * best.score
		for _, other := range all[i+1:] {
			switch overlap := best.box.IoU(other.box); {
			case overlap > sameBox:
				weight += other.score * other.score
				all[i].box = all[i].box.toward(other.box, other.score*other.score/weight)
			case overlap <= samePerson:
				all[kept] = other
				kept++
			}
		}
		all = all[:kept]
	}
	return all
}
