package scene

// SitDown sits on a chair, which is put behind the figure for the whole scene.
func (f *Figure) SitDown() *Figure { return f.sitOn(chair) }

// sitOn sits down, and builds the furniture about the place where the pelvis comes to rest.
func (f *Figure) sitOn(build func(d dice, at axes, height float64) []block) *Figure {
	d := f.dice
	height := d.in(0.38, 0.45) * f.body.scale()
	hover := pose{lean: d.in(30, 48), nod: -15, seat: height}.legs(62, 78).arms(d.in(0, 45), 14, 0, 30)
	seated := pose{lean: d.in(-10, 18), nod: d.in(0, 20), seat: height}.legs(86, d.in(65, 100)).
		both(spreadL, d.in(0, 14)).arms(d.in(10, 25), 8, -25, d.in(45, 85))
	f.play("sit_down",
		key{seconds: d.in(0.6, 1) * f.pace, ease: smooth, pose: hover.toward(seated.with(lean, hover[lean]), 0.8)},
		key{seconds: d.in(0.4, 0.7) * f.pace, ease: smooth, pose: seated, slip: 1, forward: -0.04})
	f.scene.blocks = append(f.scene.blocks, build(f.scene.dice, facing(f.now.place, f.now.heading), height)...)
	return f
}

// GetUp stands up from a chair, a bed or the floor.
func (f *Figure) GetUp() *Figure {
	p := f.now.pose
	switch {
	case p[seat] > 0 && p[tilt] > 0:
		return f.sitUpInBed().GetUp()
	case p[seat] > 0:
		d := f.dice
		ready := pose{lean: d.in(35, 50), nod: -15, seat: p[seat]}.legs(80, 100).arms(d.in(5, 45), 14, 0, 40)
		f.play("get_up",
			key{seconds: d.in(0.4, 0.6) * f.pace, ease: smooth, pose: ready, slip: 1},
			key{seconds: d.in(0.7, 1) * f.pace, ease: smooth, pose: f.rest})
		return f
	}
	return f.riseFromFloor()
}

// bedDepth is how far, in metres, someone who lies down moves in from the edge.
const bedDepth = 0.25

// recline goes from sitting on a bed or sofa to lying along it, with the head to the right.
func (f *Figure) recline() *Figure {
	d, height := f.dice, f.now.pose[seat]
	f.aim(90)
	half := pose{tilt: 42, spin: -115, seat: height, lean: 10}.legs(75, 75).arms(-10, 35, 0, 50)
	return f.play("lie_down",
		key{seconds: d.in(0.8, 1.3) * f.pace, ease: dropping, pose: half, slip: 1, right: bedDepth / 2},
		key{seconds: d.in(0.9, 1.5) * f.pace, ease: braking, pose: f.lying(oneOf(d, -180.0, -180, -95), 0.5).with(seat, height), slip: 1, right: bedDepth / 2})
}

func (f *Figure) sitUpInBed() *Figure {
	seated := pose{spin: -90, lean: 15, seat: f.now.pose[seat]}.legs(86, 85).arms(0, 20, 0, 25)
	f.play("get_up", key{seconds: f.dice.in(1.5, 2.2) * f.pace, ease: smooth, pose: seated, slip: 1, right: -bedDepth})
	f.aim(-90)
	return f
}

// GoToBed sits and lies down on a bed, which is put behind the figure for the whole scene.
func (f *Figure) GoToBed() *Figure { return f.sitOn(bed).Stay(1).recline() }
