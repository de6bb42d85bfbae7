package gait

import (
	"math"
	"slices"
)

// Stature is the height in metres that the person is taken to have. A camera cannot know it, so
// speeds are good for comparing with each other, and only rough in themselves.
const Stature = 1.65

const (
	// lessons is how many stretches the perspective is learned from. It then stays fixed, so that days can be compared.
	lessons = 40
	// A stretch counts if the walker's height is within fits of what is expected at that place. Others are
	// a visitor's, or half hidden.
	fits = 0.06
	// The camera has moved when the median misfit of the last few stretches is more than drift.
	recent, drift = 30, 0.035
)

// Memory is what a Meter has learned. It is stored as JSON.
type Memory struct {
	// View counts the perspectives learned so far. Speeds from different views cannot be compared.
	View        int          `json:"view,omitempty"`
	Perspective *perspective `json:"perspective,omitempty"`
	Lessons     []stretch    `json:"lessons,omitempty"`

	misfits []float64
}

// perspective is a pinhole camera over a flat floor.
type perspective struct {
	Focal float64 // in picture heights
	Tilt  float64 // in radians below the horizontal
	Tall  float64 // the person's height over the camera's
}

// measure returns a stretch's speed, or 0 if it is still learning or the stretch does not fit.
func (m *Memory) measure(s stretch) float64 {
	if m.Perspective == nil {
		if m.Lessons = append(m.Lessons, s); len(m.Lessons) >= lessons {
			*m = Memory{View: m.View + 1, Perspective: learn(m.Lessons)}
		}
		return 0
	}
	speed, misfits := m.Perspective.measure(s)
	misfit := (misfits[0] + misfits[1]) / 2
	if m.misfits = append(m.misfits, misfit); len(m.misfits) > recent {
		m.misfits = slices.Delete(m.misfits, 0, 1)
		if math.Abs(Median(m.misfits)) > drift || !slices.ContainsFunc(m.misfits, func(v float64) bool { return math.Abs(v) < drift }) {
			*m = Memory{View: m.View}
		}
	}
	if math.Abs(misfit) > fits {
		return 0
	}
	return speed
}

// measure returns a speed, and at each end the logarithm of the walker's height over the expected one.
func (c *perspective) measure(s stretch) (speed float64, misfits [2]float64) {
	const leastSlope = 0.01 // feet at the horizon or above it are on no floor
	var across, away [2]float64
	for i, p := range s {
		// Lengths are in heights of the camera. The ray to the feet drops by 1 over their distance, and that to the head by 1 - tall.
		foot, head := math.Tan(c.Tilt+math.Atan(p.Foot/c.Focal)), math.Tan(c.Tilt+math.Atan(p.Head/c.Focal))
		if foot < leastSlope || head >= foot {
			return 0, [2]float64{1, 1}
		}
		tall := 1 - head/foot
		away[i], misfits[i] = 1/foot, math.Log(tall/c.Tall)
		across[i] = p.X / c.Focal * (away[i]*math.Cos(c.Tilt) + (1-tall/2)*math.Sin(c.Tilt))
	}
	// To go by the height seen in this stretch cancels much of what a slight knock to the camera would change.
	tall := c.Tall * math.Exp((misfits[0]+misfits[1])/2)
	return math.Hypot(across[1]-across[0], away[1]-away[0]) / tall * Stature / (s[1].T - s[0].T), misfits
}

// The usual spreads, as logarithms, of a height, of a speed, and of the focal lengths of room cameras about the commonest.
const heightSpread, speedSpread, focalSpread, usualFocal = 0.02, 0.08, 0.4, 0.95

// learn finds the camera under which the walker is equally tall everywhere, and equally fast in every
// direction. It searches a grid of focal lengths and tilts, and then finer ones about the best so far.
func learn(stretches []stretch) *perspective {
	const rounds, steps, finer = 3, 8, 4 // steps are to each side
	best, least := perspective{usualFocal, 0.55, 1}, math.Inf(1)
	focalStep, tiltStep := 0.11, 0.08
	for range rounds {
		centre := best
		for i := -steps; i <= steps; i++ {
			for j := -steps; j <= steps; j++ {
				c := perspective{centre.Focal * math.Exp(float64(i)*focalStep), centre.Tilt + float64(j)*tiltStep, 1}
				if cost := c.fit(stretches); cost < least {
					best, least = c, cost
				}
			}
		}
		focalStep, tiltStep = focalStep/finer, tiltStep/finer
	}
	return &best
}

// fit sets Tall, which must be 1, and returns how badly the camera explains some stretches.
func (c *perspective) fit(stretches []stretch) (cost float64) {
	var speeds, heights []float64
	for _, s := range stretches {
		speed, misfits := c.measure(s)
		if speed == 0 {
			return math.Inf(1)
		}
		speeds, heights = append(speeds, math.Log(speed)), append(heights, misfits[:]...)
	}
	spread := func(values []float64, usual float64) (middle float64) {
		middle = Median(values)
		for _, v := range values {
			z := (v - middle) / usual
			cost += 2 * math.Log1p(z*z/4) // grows slowly, so that a visitor's walks do not bend the fit
		}
		return middle
	}
	spread(speeds, speedSpread)
	c.Tall = math.Exp(spread(heights, heightSpread))
	return cost + math.Pow(math.Log(c.Focal/usualFocal)/focalSpread, 2)/2
}
