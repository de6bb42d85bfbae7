package scene

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// Usual speeds in metres a second.
const (
	walkingSpeed = 1.2
	runningSpeed = 3.0
)

// WalkTo walks straight to a place.
func (f *Figure) WalkTo(x, z float64) *Figure { return f.walk(vec(x, 0, z), walkingSpeed) }

// RunTo runs straight to a place.
func (f *Figure) RunTo(x, z float64) *Figure { return f.run(vec(x, 0, z), runningSpeed) }

// Face turns to a heading with a few small steps.
func (f *Figure) Face(heading float64) *Figure {
	from, angle := f.now, math.Remainder(heading-f.now.heading, 360)
	seconds := (0.5 + math.Abs(angle)/220) * f.pace
	return f.add("walk", seconds, func(t float64) stance {
		p := f.rest.toward(f.walking(t*0.9, 0.2, 0.5), smooth((seconds-t)/blendSeconds))
		return stance{from.place, from.heading + angle*smooth(t/seconds), from.pose.toward(p, smooth(t/blendSeconds))}
	})
}

func (f *Figure) walk(to r3.Vec, speed float64) *Figure {
	// People go faster by both longer and quicker steps, so each grows as the speed's root.
	step, swing := 0.62*math.Sqrt(speed), f.dice.in(0.3, 1.2)
	return f.travel("walk", to, speed, step, func(phase float64) pose { return f.walking(phase, step, swing) })
}

func (f *Figure) run(to r3.Vec, speed float64) *Figure {
	return f.travel("run", to, speed, speed/f.dice.in(2.6, 3), func(phase float64) pose { return f.running(phase, speed) })
}

// travel moves to a place. The gait's phase counts pairs of steps.
func (f *Figure) travel(action string, to r3.Vec, speed, step float64, gait func(phase float64) pose) *Figure {
	from := f.now
	seconds := max(floorDistance(from.place, to)/speed, blendSeconds)
	angle := math.Remainder(bearing(from.place, to)-from.heading, 360)
	turning := min(0.3+math.Abs(angle)/400, seconds)
	rate := speed / (2 * step * f.body.scale())
	// The gait keeps to the script's clock, so that one stretch flows into the next.
	phase := f.Seconds() * rate
	return f.add(action, seconds, func(t float64) stance {
		return stance{
			between(from.place, to, t/seconds),
			from.heading + angle*smooth(t/turning),
			from.pose.toward(gait(phase+t*rate), smooth(t/0.3)),
		}
	})
}

func (f *Figure) walking(phase, step, swing float64) pose {
	p := f.rest
	reach := math.Asin(step/2/(thighLength+shinLength)) / degree * 0.8
	p[lean] += 3
	p[twist], p[sway] = 0.25*reach*cycle(phase), 1.5*cycle(phase+0.25)
	for i := range 2 {
		leg := phase + 0.5*float64(i)
		// The knee folds most just after the foot leaves the floor behind.
		fold := math.Pow((1+cycle(leg+0.32))/2, 3)
		p[hipL+i] = reach*(0.2+cycle(leg)) + 10*fold
		p[kneeL+i] = 7 + (20+1.7*reach)*fold
		p[ankleL+i] = -3 - 0.25*reach*cycle(leg+0.05)
		p[spreadL+i] = 0
		if p[elbowL+i] < 40 { // a bent arm is carrying something
			p[shoulderL+i] -= swing * reach * cycle(leg)
			p[elbowL+i] += swing * reach * 0.4 * (1 - cycle(leg))
		}
	}
	return p
}

func (f *Figure) running(phase, speed float64) pose {
	reach := 17 + 5*speed
	p := pose{lean: 6 + 2*speed, nod: -5, twist: 12 * cycle(phase), lift: 0.045 * (1 - cycle(2*phase+0.2))}
	for i := range 2 {
		leg := phase + 0.5*float64(i)
		p[hipL+i] = 15 + reach*cycle(leg)
		p[kneeL+i] = 22 + (45+12*speed)*math.Pow((1+cycle(leg+0.29))/2, 2)
		p[ankleL+i] = 5 - 15*cycle(leg)
		p = p.arm(i, -10-1.1*reach*cycle(leg), 12, -15, 90-12*cycle(leg))
	}
	return p
}
