package scene

import "math"

// Stay keeps standing, sitting or lying for a time.
func (f *Figure) Stay(seconds float64) *Figure {
	action := f.resting()
	if action == "stand" {
		return f.hold(action, seconds, f.rest)
	}
	return f.hold(action, seconds, f.now.pose)
}

// Wave waves one hand, on foot.
func (f *Figure) Wave(seconds float64) *Figure { return f.wave(seconds, f.dice.IntN(2)) }

func (f *Figure) wave(seconds float64, sides ...int) *Figure {
	d := f.dice
	rate, high, wide := d.in(1.2, 2.4), d.in(50, 125), d.in(20, 38)
	wholeArm := 0.2
	if d.chance(0.25 * float64(len(sides))) {
		rate, high, wholeArm = d.in(0.7, 1.3), d.in(110, 130), 1.2
	}
	f.repeat("wave", seconds, func(t float64) pose {
		p, swing := f.rest, wide*cycle(rate*t)
		for _, side := range sides {
			p = p.arm(side, 15, high+wholeArm*swing, 80, 165-high+swing*(1.1-wholeArm/2))
		}
		return p.with(sway, swing/20)
	})
	return f.play("wave", key{seconds: 0.4, ease: smooth, pose: f.rest})
}

// Bend picks something up, squats or ties a shoe, stays down for a time, and straightens.
func (f *Figure) Bend(seconds float64) *Figure {
	d := f.dice
	stoop := pose{lean: d.in(65, 105), nod: -15}.legs(d.in(20, 45), d.in(10, 45))
	squat := pose{lean: d.in(20, 55), nod: 10}.legs(d.in(85, 100), d.in(120, 138)).both(spreadL, d.in(5, 22))
	kneel := pose{lean: d.in(55, 75), hipL: 95, kneeL: 115, ankleL: -20, hipR: 20, kneeR: 120, nod: 15}
	low := oneOf(d, stoop, stoop, squat, kneel)
	low = low.arms(low[lean]+d.in(-10, 15), 6, -15, d.in(5, 30))
	if d.chance(0.4) {
		low = low.arm(d.IntN(2), 25, 15, -20, 45)
	}
	f.play("bend", key{seconds: d.in(0.7, 1.2) * f.pace, ease: smooth, pose: low})
	f.hold("bend", seconds, low)
	return f.play("bend", key{seconds: d.in(0.7, 1.2) * f.pace, ease: smooth, pose: f.rest})
}

// Jump jumps a number of times.
func (f *Figure) Jump(times int) *Figure {
	const gravity = 9.81
	d := f.dice
	depth, height, hop := d.in(25, 55), d.in(0.1, 0.35), oneOf(d, 0, 0, d.in(0.1, 0.25))
	crouch := pose{lean: depth * 0.6}.legs(depth, depth*1.6).arms(-15, 10, 0, 25)
	launch := pose{}.legs(3, 6).both(ankleL, 25).arms(15, 15, 0, 30)
	top := oneOf(d, launch, launch.arms(d.in(50, 150), 15, 0, 30), launch.arms(10, 140, 70, 20).both(spreadL, 16)).with(lift, height)
	launch = launch.toward(top, 0.5).with(lift, 0)
	flight := math.Sqrt(2 * height / gravity)
	f.play("jump", key{seconds: 0.35, ease: smooth, pose: crouch})
	for range times {
		f.play("jump",
			key{seconds: depth / 250, ease: dropping, pose: launch},
			key{seconds: flight, ease: braking, pose: top, forward: hop},
			key{seconds: flight, ease: dropping, pose: launch, forward: hop},
			key{seconds: depth / 230, ease: braking, pose: crouch})
	}
	return f.play("jump", key{seconds: 0.35, ease: smooth, pose: f.rest})
}

// gesture claps, boxes, stretches, swipes or crosses the arms: movements that are not a wave.
func (f *Figure) gesture(seconds float64) *Figure {
	rest, rate, side := f.rest, f.dice.in(0.8, 1.25), f.dice.IntN(2)
	clap := func(t float64) pose { return rest.arms(35, 10, -12+26*cycle(2*rate*t), 75) }
	box := func(t float64) pose {
		p := rest.legs(12, 20).with(twist, 20*cycle(rate*t)).with(lean, 8)
		for i := range 2 {
			punch := max(cycle(rate*t+0.5*float64(i)), 0)
			p = p.arm(i, mix(25, 95, punch), 5, -15, mix(125, 8, punch))
		}
		return p
	}
	stretch := func(t float64) pose {
		reach := rest.arms(165, 15, 0, 15).with(lean, -8).with(sway, 18*cycle(0.3*rate*t))
		return rest.toward(reach, smooth(min(t, seconds-t)))
	}
	swipe := func(t float64) pose {
		return rest.arm(side, 70, 12+42*cycle(0.6*rate*t), -20, 25).with(twist, 8*cycle(0.6*rate*t))
	}
	cross := func(t float64) pose {
		return rest.toward(rest.arms(30, 5, -70, 105), smooth(1.5*min(t, seconds-t)))
	}
	f.repeat("other", seconds, oneOf(f.dice, clap, box, stretch, swipe, cross))
	return f.play("other", key{seconds: 0.4, ease: smooth, pose: rest})
}
