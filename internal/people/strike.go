package people

import "watchd/detect"

// A strike is a fast way down, which the action model and the geometry both see.
const (
	strikeTime    = 2.5  // seconds over which it is judged
	ontoFurniture = 1    // how much faster it must be, if it seems to end on a bed
	speedFrames   = 6    // speed is measured over this many frames,
	speedTime     = 0.4  // taken as at least this many seconds
	longestStep   = 0.16 // seconds that one frame may vouch for, when frames are being dropped
	sureScore     = 0.65 // the detector's score for the person before it
	hidden        = 0.4  // the share behind someone else from which a box is a guess
	longestStrike = 1.8  // seconds from its first sign to its last
	strikeLasts   = 3    // seconds in which it may be borne out
)

// force is what a strike must reach.
type force struct {
	evidence float64 // seconds of certain falling
	collapse float64 // see the function
	speed    float64 // collapse in a second, at its fastest
	falling  float64 // the probability of falling in the frame that completes it
}

var (
	// A hard strike is a fall if the person then lies or vanishes.
	hard = force{0.35, 0.3, 0.5, 0.2}
	// A soft one is a fall only if the second look then finds them lying on the floor.
	soft = force{0.15, 0.2, 0.35, 0.1}
)

func (f force) reaches(o force) bool {
	return f.evidence >= o.evidence && f.collapse >= o.collapse && f.speed >= o.speed && f.falling > o.falling
}

type moment struct {
	at      float64
	box     detect.Box
	falling float64 // probability times seconds
	sure    bool    // the detector saw them well
}

// strike watches one person's track.
type strike struct {
	recent  []moment
	at      float64 // when the last one ended, or never
	began   float64 // and when it was first seen
	hard    bool
	vanish  float64 // its evidence, if they were in plain view
	settled float64 // seconds of lying since
}

func (k *strike) pending() bool { return k.at != never }

// slow reports whether the way down went on for so long that they were lowering themselves.
func (k *strike) slow() bool { return k.pending() && k.at-k.began > longestStrike }

func (k *strike) forget() { *k = strike{recent: k.recent[:0], at: never} }

func (k *strike) observe(s *Sighting, now, dt float64) {
	old := 0
	for old < len(k.recent) && k.recent[old].at < now-strikeTime {
		old++
	}
	k.recent = append(k.recent[:copy(k.recent, k.recent[old:])], moment{now, s.Box, s.falling * min(dt, longestStep) * (1 - s.Covered), s.Score >= sureScore && s.Covered < hidden})

	f := force{falling: s.falling}
	for i, m := range k.recent {
		if f.evidence += m.falling; m.sure {
			f.collapse = max(f.collapse, collapse(m.box, s.Box))
		}
		if j := max(i-speedFrames, 0); j < i {
			f.speed = max(f.speed, collapse(k.recent[j].box, m.box)/max(m.at-k.recent[j].at, speedTime))
		}
	}
	if f.reaches(soft) {
		if now-k.at > speedTime {
			k.began = now
		}
		k.at = now
	}
	if f.speed -= ontoFurniture * s.Raised; f.reaches(hard) {
		k.hard, k.vanish = true, f.evidence
	}
	if s.Covered > hidden || s.AtEdge {
		k.vanish = 0 // to vanish behind someone else, or out of the picture, is not to fall
	}
	if k.pending() && s.Covered <= hidden {
		k.settled = max(k.settled+dt*(s.surelyLying()*min(2*s.Score, 1)-s.onFeet), 0)
	}
}
