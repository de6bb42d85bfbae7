package scene

import "math"

// Fall topples in a direction (0 forward, 90 to the right, 180 backward) and stays down.
func (f *Figure) Fall(direction float64) *Figure { return f.topple(direction, 0) }

// lying returns one of many ways to lie with a given side down. Sprawl, from 0 to 1, is how far
// the limbs may spread.
func (f *Figure) lying(side, sprawl float64) pose {
	d := f.dice
	onSide, onBack := math.Abs(math.Sin(side*degree)), max(-math.Cos(side*degree), 0)
	p := pose{tilt: 90, spin: side, lean: onSide * d.in(0, 30), sway: d.about(10), look: d.about(50), nod: 12 * onBack}
	for i := range 2 {
		hip := onSide * d.in(10, 75)
		knee := hip*d.in(0.8, 1.4) + d.in(0, 15)
		if onBack > 0.8 && d.chance(0.3) {
			hip = d.in(25, 55)
			knee = 2 * hip
		}
		p[hipL+i], p[kneeL+i], p[ankleL+i] = hip, knee, mix(60, 25, max(onBack, onSide))
		p[spreadL+i] = (1 - onSide) * sprawl * d.in(0, 20)
		raise := (1 - onSide) * (8 + sprawl*oneOf(d, d.in(0, 40), d.in(30, 140)))
		p = p.arm(i, onSide*d.in(20, 110), raise, (1-onSide)*math.Copysign(85, raise-60), d.in(5, 95))
	}
	return p
}

// land ends a fall: the limbs come down after the trunk.
func (f *Figure) land(impact pose) *Figure {
	final := f.lying(impact[spin]+f.dice.about(25), 1)
	return f.play("fall", key{seconds: f.dice.in(0.3, 0.55), ease: braking, pose: final, slip: 1, forward: f.dice.in(0, 0.1)})
}

// impact is the pose in which a falling body meets the floor, with the arms out to save it.
func (f *Figure) impact() pose {
	d := f.dice
	p := pose{tilt: 88, spin: f.now.pose[spin] + d.about(20)}
	backward := (1 - math.Cos(p[spin]*degree)) / 2
	p[lean] = mix(-8, d.in(5, 30), backward)
	for i := range 2 {
		p[hipL+i], p[kneeL+i] = backward*d.in(15, 60), d.in(15, 60)
		p = p.arm(i, d.in(30, 120), d.in(15, 60), 20, d.in(20, 80))
	}
	return p
}

// topple falls like a tree whose knees give a little, carried on by a speed in metres a second.
func (f *Figure) topple(direction, speed float64) *Figure {
	d := f.dice
	f.aim(math.Remainder(direction, 360))
	give := d.in(5, 50)
	tipping := pose{tilt: d.in(14, 22), spin: f.now.pose[spin], lean: d.in(0, 25)}.legs(give*0.7, give)
	tipping[hipL+d.IntN(2)] += d.in(0, 30)
	for i := range 2 {
		tipping = tipping.arm(i, d.in(10, 80), d.in(10, 60), 0, d.in(15, 60))
	}
	start := dropping
	if speed > 0 {
		start = toppling
	}
	hit := f.impact()
	f.play("fall",
		key{seconds: d.in(0.35, 0.6), ease: start, pose: tipping, forward: 0.2 * speed},
		key{seconds: d.in(0.45, 0.7), ease: toppling, pose: hit, slip: d.in(0.1, 0.5), forward: 0.2 * speed})
	return f.land(hit)
}

// collapse drops onto the knees and then keels over.
func (f *Figure) collapse() *Figure {
	d := f.dice
	knees := pose{lean: d.in(5, 35), nod: 25}.legs(d.in(10, 45), 0).arms(d.in(5, 35), 15, 0, 20).both(ankleL, 50)
	knees = knees.both(kneeL, knees[hipL]+92)
	f.play("fall",
		key{seconds: d.in(0.45, 0.8), ease: dropping, pose: knees},
		key{seconds: d.in(0.08, 0.35), ease: braking, pose: knees.with(lean, knees[lean]+12)})
	f.aim(d.about(85))
	hit := f.impact()
	f.play("fall", key{seconds: d.in(0.5, 0.8), ease: dropping, pose: hit, slip: 0.3})
	return f.land(hit)
}

// sitHard drops backward onto the seat of the trousers and rolls onto the back.
func (f *Figure) sitHard() *Figure {
	d := f.dice
	f.aim(180 + d.about(25))
	down := pose{tilt: d.in(10, 30), spin: f.now.pose[spin], lean: 25}.legs(d.in(85, 100), d.in(45, 80)).arms(d.in(-40, 60), 35, 0, 25)
	hit := f.impact()
	f.play("fall",
		key{seconds: d.in(0.55, 0.8), ease: dropping, pose: down, slip: 0.3},
		key{seconds: d.in(0.35, 0.6), ease: steady, pose: hit, slip: 1})
	return f.land(hit)
}

// fallFromSeat slumps and tumbles off a seat in a direction.
func (f *Figure) fallFromSeat(direction float64) *Figure {
	d := f.dice
	f.aim(direction)
	slump := f.now.pose.with(tilt, 15).with(lean, d.in(15, 40)).with(nod, 25).arms(30, 25, 0, 20)
	slump = slump.both(hipL, slump[hipL]+18*math.Cos(direction*degree)) // the feet stay on the floor
	hit := f.impact().legs(d.in(45, 75), d.in(80, 105))
	f.play("fall",
		key{seconds: d.in(0.4, 0.8), ease: dropping, pose: slump, slip: 1, forward: 0.12},
		key{seconds: d.in(0.5, 0.75), ease: toppling, pose: hit, slip: 1, forward: d.in(0.6, 0.8)})
	return f.land(hit)
}

// RollOffBed follows GoToBed.
func (f *Figure) RollOffBed() *Figure {
	d := f.dice
	edge := f.lying(-80, 0.5).with(seat, f.now.pose[seat])
	hit := f.lying(d.in(-40, 10), 1)
	f.play("fall",
		key{seconds: d.in(0.6, 0.9), ease: dropping, pose: edge, slip: 1, right: -bedDepth - 0.25},
		key{seconds: d.in(0.33, 0.45), ease: toppling, pose: hit, slip: 1, right: -0.45, turn: d.about(20)})
	return f.land(hit)
}

var (
	halfKneeling = pose{lean: 25, hipL: 85, kneeL: 95, ankleL: -10, hipR: 5, kneeR: 97, ankleR: 20}.arms(35, 10, -15, 40)
	onAllFours   = pose{lean: 78, nod: -25}.legs(12, 102).both(ankleL, 60).arms(88, 8, 0, 10)
	onHaunches   = pose{lean: 50}.legs(95, 135).arms(55, 15, 0, 15)
	onTheFloor   = pose{lean: 5}.legs(115, 65).both(ankleL, 20).arms(-25, 20, 0, 10)
)

// sinkTo goes down to a pose on the floor, in some seconds.
func (f *Figure) sinkTo(p pose, seconds float64) *Figure {
	return f.play("lie_down", key{seconds: seconds, ease: smooth, pose: p, slip: 0.3})
}

// lieOnFloor lies down with care, by way of the knees or the seat.
func (f *Figure) lieOnFloor() *Figure {
	d := f.dice
	slowly := func(p pose, slip float64) key {
		return key{seconds: d.in(0.9, 1.4) * f.pace, ease: smooth, pose: p, slip: slip}
	}
	if d.chance(0.6) {
		return f.play("lie_down", slowly(halfKneeling, 0), slowly(onAllFours, 0.5), slowly(f.lying(d.about(110), 0.6), 0.4))
	}
	f.play("lie_down", slowly(onHaunches, 0), slowly(onTheFloor, 0.3))
	f.aim(180)
	return f.play("lie_down", slowly(f.lying(-180+d.about(60), 0.6), 1))
}

func (f *Figure) riseFromFloor() *Figure {
	step := func(p pose, slip float64) key {
		return key{seconds: f.dice.in(0.7, 1.1) * f.pace, ease: smooth, pose: p, slip: slip}
	}
	side := math.Remainder(f.now.pose[spin], 360)
	f.now.pose[spin] = side
	if math.Abs(side) < 125 {
		return f.play("get_up", step(onAllFours, 0.5), step(halfKneeling, 0.5), step(f.rest, 0))
	}
	f.play("get_up", step(onTheFloor.with(spin, side), 1))
	f.aim(side)
	return f.play("get_up", step(onHaunches, 0.3), step(f.rest, 0))
}

// stir lies for a time, and shifts the limbs now and then.
func (f *Figure) stir(seconds float64) *Figure {
	p := f.now.pose
	shifted := p.toward(f.lying(p[spin]+f.dice.about(20), 0.6).with(seat, p[seat]), f.dice.in(0, 0.7))
	return f.Stay(seconds*0.3).play("lie", key{seconds: seconds * 0.4, ease: smooth, pose: shifted, slip: 1}).Stay(seconds * 0.3)
}

// SitUp goes from lying on the back to sitting on the floor.
func (f *Figure) SitUp() *Figure {
	return f.play("get_up", key{seconds: 2, ease: smooth, pose: onTheFloor.with(spin, f.now.pose[spin]), slip: 1})
}
