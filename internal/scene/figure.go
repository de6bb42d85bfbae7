package scene

import (
	"math/rand/v2"
	"sort"

	"gonum.org/v1/gonum/spatial/r3"
)

// A Figure is one person and their script. Each method adds to the script, starting where the
// last one ended, and returns the figure. Before and after its script a figure keeps still.
type Figure struct {
	id    int
	scene *Scene
	body  body
	dice  dice
	pace  float64 // multiplies the time that deliberate moves take
	rest  pose    // how this person stands
	now   stance  // where the script ends
	moves []move

	blankets []covering
	pet      bool
}

// A stance is a pose at a place on the floor.
type stance struct {
	place   r3.Vec
	heading float64
	pose    pose
}

// A move is one stretch of a script. Its function takes the time since its start.
type move struct {
	action     string
	start, end float64
	stance     func(t float64) stance
}

// dice is a seeded source of variety.
type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) in(low, high float64) float64 { return mix(low, high, d.Float64()) }
func (d dice) about(spread float64) float64 { return d.in(-spread, spread) }
func (d dice) chance(p float64) bool        { return d.Float64() < p }
func (d dice) sign() float64                { return float64(2*d.IntN(2) - 1) }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// Seconds returns the length of the script so far.
func (f *Figure) Seconds() float64 {
	if len(f.moves) == 0 {
		return 0
	}
	return f.moves[len(f.moves)-1].end
}

// at returns the figure's stance and action at a time.
func (f *Figure) at(t float64) (stance, string) {
	if len(f.moves) == 0 {
		return f.now, "stand"
	}
	m := f.moves[sort.Search(len(f.moves)-1, func(i int) bool { return f.moves[i].end > t })]
	if t > m.end {
		return f.now, f.resting()
	}
	return m.stance(max(t-m.start, 0)), m.action
}

// resting names the action of staying as the script leaves the figure.
func (f *Figure) resting() string {
	switch {
	case f.now.pose[tilt] > 45:
		return "lie"
	case f.now.pose[seat] > 0, f.now.pose[hipL] > 100, f.now.pose[kneeL] > 100: // on a seat or on the floor
		return "sit"
	}
	return "stand"
}

func (f *Figure) add(action string, seconds float64, at func(t float64) stance) *Figure {
	start := f.Seconds()
	f.moves = append(f.moves, move{action, start, start + seconds, at})
	f.now = at(seconds)
	return f
}

// A key is a pose to reach, and how to get there.
type key struct {
	seconds float64
	ease    easing
	pose    pose
	slip    float64 // 0 keeps the feet in place, and 1 the pelvis
	forward float64 // metres of travel along the heading
	right   float64 // and across it
	turn    float64
}

// play passes through keys.
func (f *Figure) play(action string, keys ...key) *Figure {
	for _, k := range keys {
		from := f.now
		f.add(action, k.seconds, func(t float64) stance {
			u := k.ease(t / k.seconds)
			s := stance{heading: from.heading + u*k.turn, pose: from.pose.toward(k.pose, u)}
			travelled := facing(from.place, from.heading).point(u*k.right, 0, u*k.forward)
			s.place = along(travelled, f.drift(from, s), 1-k.slip)
			return s
		})
	}
	return f
}

// drift is how far the pelvis must move between two stances for the feet to stay in place.
func (f *Figure) drift(from, to stance) r3.Vec {
	return r3.Sub(f.body.feet(from.pose, from.heading), f.body.feet(to.pose, to.heading))
}

// blendSeconds is how long a figure takes to ease into a repeating motion.
const blendSeconds = 0.4

// repeat eases into a motion on the spot.
func (f *Figure) repeat(action string, seconds float64, motion func(t float64) pose) *Figure {
	from := f.now
	return f.add(action, seconds, func(t float64) stance {
		s := from
		s.pose = from.pose.toward(motion(t), smooth(t/blendSeconds))
		return s
	})
}

// hold stays near a pose, fidgeting, and ends exactly in it.
func (f *Figure) hold(action string, seconds float64, p pose) *Figure {
	amount, phase := f.dice.in(0.5, 3), f.dice.in(0, 100)
	return f.repeat(action, seconds, func(t float64) pose { return p.fidget(t+phase, amount*smooth(seconds-t)) })
}

// aim turns the heading, and so the direction of tilt, without turning the body.
func (f *Figure) aim(angle float64) {
	f.now.heading += angle
	f.now.pose[spin] -= angle
}
