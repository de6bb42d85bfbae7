package falls

import (
	"math"
	"time"

	"watchd/detect"
)

// A fall is a strike, which the model and the geometry must both see, and then a body that stays down.
const (
	strikeTime     = 2.5  // seconds over which a strike is judged
	strikeEvidence = 0.35 // seconds of certain falling within them
	strikeCollapse = 0.3  // see collapse
	strikeSpeed    = 0.5  // the collapse in a second that it must reach at its fastest,
	ontoFurniture  = 1    // and how much more, if it seems to end on a bed
	speedFrames    = 6    // that speed is measured over this many frames,
	speedTime      = 0.4  // taken as at least this many seconds
	stillFalling   = 0.2  // the probability of falling in the frame that completes it
	sureScore      = 0.65 // the detector's score for the person before the strike
	settleTime     = 0.5  // seconds of lying that confirm it,
	settleWithin   = 3    // at most this long after;
	vanishTime     = 1.5  // or seconds out of sight, as behind a sofa,
	vanishEvidence = 0.6  // after this much falling
)

const (
	hidden        = 0.4  // the share behind someone else from which a box is a guess
	longestStep   = 0.16 // seconds that one frame may vouch for, when frames are being dropped
	fixtureScore  = 0.75 // the detector's score that something must keep to count as lying, if it never moved
	believable    = 0.5  // the detector's score from which it surely sees a person
	riseTime      = 1.5  // seconds on their feet after which someone is up
	reseatTime    = 10   // or seconds on a seat, as when helped into a chair
	riseCollapse  = 0.25 // by which they must also stand taller than they lay
	rising        = 0.2  // the share of the way up from which someone who is lost has not stayed down
	onFurniture   = 0.45 // the probability from which someone lies on a bed or sofa
	judgeSurface  = 2    // seconds of lying over which that is judged
	surelyFloored = 3    // seconds on the floor after which being lost does not stop the count

	forgetUpright = 5 * time.Second // how long a body outlasts its track,
	forgetLying   = time.Minute     // if it lay,
	forgetOpen    = 24 * time.Hour  // and if it raised an event that has not ended
)

// moment is what a strike is judged on.
type moment struct {
	at      float64 // seconds
	box     detect.Box
	falling float64 // probability times seconds
	sure    bool    // the detector saw them well
}

// body is one person, who may outlast a track.
type body struct {
	track    int
	seen     bool
	box      detect.Box
	lastSeen time.Duration
	recent   []moment

	struck, strength float64 // seconds left in which a strike may be confirmed, and its evidence
	settled          float64 // seconds of lying since the strike

	lying, raised float64 // seconds of lying, and the mean probability in the first of them that it is on furniture
	floored       float64 // seconds of lying elsewhere than in a bed
	stays         bool    // when last seen they were not getting up, nor leaving the picture
	lies          bool    // in this frame
	lay           detect.Box
	risen         float64 // from 0 to 1

	incident
}

// incident is what has been raised, and not ended.
type incident struct {
	reported   int // the track that it was raised for
	fell, down bool
	since      time.Duration
}

func (i incident) open() bool { return i.fell || i.down }

// collapse says how far a body has gone down between two boxes: by how much of its size the top
// has dropped, or, as a fall away from a high camera hardly moves that, how much flatter it is.
func collapse(from, to detect.Box) float64 {
	return max((to.Y-from.Y)/from.Size(), math.Log(to.W/to.H*from.H/from.W)/3)
}

func (b *body) observe(s *Sighting, at time.Duration, dt float64) {
	b.box, b.lastSeen = s.Box, at
	b.stays = s.Travelled && !s.AtEdge && b.risen < rising
	lying := s.surelyLying()
	old := 0
	for old < len(b.recent) && b.recent[old].at < at.Seconds()-strikeTime {
		old++
	}
	b.recent = append(b.recent[:copy(b.recent, b.recent[old:])], moment{at.Seconds(), s.Box, s.falling * min(dt, longestStep) * (1 - s.Covered), s.Score >= sureScore && s.Covered < hidden})

	var evidence, collapsed, speed float64
	for i, m := range b.recent {
		if evidence += m.falling; m.sure {
			collapsed = max(collapsed, collapse(m.box, s.Box))
		}
		if j := max(i-speedFrames, 0); j < i {
			speed = max(speed, collapse(b.recent[j].box, m.box)/max(m.at-b.recent[j].at, speedTime))
		}
	}
	if evidence >= strikeEvidence && collapsed >= strikeCollapse && speed >= strikeSpeed+ontoFurniture*s.Raised && s.falling > stillFalling {
		b.struck, b.strength = settleWithin, evidence
	}
	if s.Covered > hidden || s.AtEdge {
		b.strength = 0 // to vanish behind someone else, or out of the picture, is not to fall
	}
	if b.struck > 0 && s.Covered <= hidden {
		b.settled = max(b.settled+dt*(lying*min(s.Score/believable, 1)-s.onFeet), 0)
	}

	b.lies = lying > 0.5 && (s.Travelled || s.Score >= fixtureScore)
	switch {
	case b.lies:
		if b.lying += dt; b.lying <= judgeSurface {
			b.raised += (s.Raised - b.raised) * dt / b.lying
		}
		b.lay, b.risen = s.Box, 0
	case b.lay.Area() > 0 && collapse(s.Box, b.lay) > riseCollapse:
		b.risen += dt * (s.onFeet/riseTime + s.seated/reseatTime)
	}
}

// rest counts the time on the floor. That goes on when someone who lay there is lost from sight, as in the dark.
func (b *body) rest(inBed bool, dt float64) {
	if inBed {
		b.floored = 0
	} else if b.seen && b.lies || !b.seen && b.stays && b.floored > surelyFloored {
		b.floored += dt
	}
}

// onFurniture reports whether they lay down on a bed or a sofa.
func (b *body) onFurniture() bool {
	return !b.open() && b.lying >= judgeSurface && b.raised >= onFurniture
}

func (b *body) forgotten(at time.Duration) bool {
	switch unseen := at - b.lastSeen; {
	case b.open():
		return unseen > forgetOpen
	case b.lying > 0:
		return unseen > forgetLying
	default:
		return unseen > forgetUpright
	}
}
