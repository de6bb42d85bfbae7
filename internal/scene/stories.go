package scene

import "gonum.org/v1/gonum/spatial/r3"

// A story scripts the heart of a random scene, and returns the place for the camera to watch.
type story struct {
	tell    func(f *Figure) r3.Vec
	far     bool // needs a wide view
	frontal bool // its gestures would be hidden from the side
	leaves  bool // ends by walking out under the camera
}

// stories repeats some entries, to weight them. Falls and what resembles them matter most.
var stories = [...]story{
	{tell: fallStanding}, {tell: sitAndRise}, {tell: runAbout, far: true}, {tell: bendDown},
	{tell: fallWalking}, {tell: restOnBed}, {tell: waveHands, frontal: true}, {tell: fallSlumping},
	{tell: greet, frontal: true, leaves: true}, {tell: lieDownOnFloor}, {tell: fallSeated}, {tell: jumpAbout},
	{tell: fallStanding}, {tell: gesticulate, frontal: true}, {tell: restOnBed}, {tell: fallFromBed},
	{tell: runAbout, far: true}, {tell: bendDown}, {tell: fallWalking}, {tell: sitAndRise, leaves: true},
}

var restStories = [...]story{
	{tell: sleepInBed}, {tell: fallFromBed}, {tell: restOnBed}, {tell: stayOnFloor}, {tell: keepPet},
	{tell: fallSeated}, {tell: sitAndRise}, {tell: fallWalking}, {tell: bendDown}, {tell: fallFromBed},
}

// stroll walks for about a time, from a shuffle to a brisk pace, and returns the speed.
func (f *Figure) stroll(seconds float64) float64 {
	speed := f.dice.in(0.3, 1.6)
	f.walk(facing(f.now.place, f.now.heading+f.dice.about(50)).point(0, 0, min(speed*seconds, 2.6)), speed)
	return speed
}

// arrive opens a story, so that a tracker knows the figure before anything happens.
func (f *Figure) arrive() *Figure {
	f.stroll(f.dice.in(1.5, 2.5))
	return f.Stay(f.dice.in(0.5, 1.3))
}

// passTime adds to a story that is short by some seconds.
func (f *Figure) passTime(seconds float64, focus r3.Vec) {
	d := f.dice
	switch action := f.resting(); {
	case action == "lie" && seconds > 2 && d.chance(0.6):
		f.GetUp().Stay(0.6)
	case action == "lie":
		f.stir(max(seconds, 1.5))
	case action == "sit" || seconds < 1 || d.chance(0.25):
		f.Stay(d.in(1, 2))
	case floorDistance(f.now.place, focus) > 1.5:
		f.walk(between(f.now.place, focus, 0.7), d.in(0.6, 1.4))
	default:
		f.stroll(d.in(1.2, 2.5))
	}
}

// stayDown lies where a fall ended, and returns the place halfway from where it began.
func (f *Figure) stayDown(from r3.Vec) r3.Vec {
	return between(from, f.stir(f.dice.in(2.5, 4)).now.place, 0.7)
}

func fallStanding(f *Figure) r3.Vec {
	from := f.arrive().now.place
	return f.topple(oneOf(f.dice, 0.0, 90, 180, 180, 270)+f.dice.about(30), 0).stayDown(from)
}

func fallWalking(f *Figure) r3.Vec {
	speed := f.Stay(0.6).stroll(f.dice.in(2, 3))
	from := f.now.place
	if f.dice.chance(0.25) { // a slip
		return f.sitHard().stayDown(from)
	}
	return f.topple(f.dice.about(45), speed).stayDown(from)
}

func fallSlumping(f *Figure) r3.Vec {
	from := f.arrive().now.place
	return oneOf(f.dice, f.collapse, f.collapse, f.sitHard)().stayDown(from)
}

// takeSeat walks up to a seat, turns round and sits.
func (f *Figure) takeSeat(build func(dice, axes, float64) []block) *Figure {
	f.stroll(f.dice.in(1, 1.6))
	return f.Face(f.now.heading + 180 + f.dice.about(40)).sitOn(build)
}

func fallSeated(f *Figure) r3.Vec {
	from := f.takeSeat(chair).Stay(f.dice.in(1.2, 2)).now.place
	return f.fallFromSeat(f.dice.about(100)).stayDown(from)
}

func fallFromBed(f *Figure) r3.Vec {
	from := f.Stay(0.8).sitOn(bed).Stay(0.8).now.place
	if f.dice.chance(0.3) {
		return f.Stay(1.5).fallFromSeat(f.dice.about(30)).stayDown(from)
	}
	return f.recline().stir(1.5).RollOffBed().stayDown(from)
}

func sitAndRise(f *Figure) r3.Vec {
	place := f.takeSeat(oneOf(f.dice, chair, chair, armchair, sofa)).Stay(f.dice.in(2, 3.5)).now.place
	f.GetUp().Stay(0.6).stroll(0.8)
	return place
}

func restOnBed(f *Figure) r3.Vec {
	return f.takeSeat(oneOf(f.dice, bed, sofa)).Stay(f.dice.in(0.4, 1)).recline().stir(f.dice.in(2, 3.5)).now.place
}

func sleepInBed(f *Figure) r3.Vec { return f.takeSeat(bed).recline().sleep(7).now.place }

func stayOnFloor(f *Figure) r3.Vec {
	return f.arrive().sinkTo(oneOf(f.dice, onTheFloor, onTheFloor, onAllFours), 1.5).Stay(8).now.place
}

func keepPet(f *Figure) r3.Vec {
	d, place := f.dice, f.arrive().Stay(8).now.place
	near := func() r3.Vec { return facing(place, d.in(0, 360)).point(0, 0, d.in(0.6, 1.2)) }
	start := near()
	f.scene.addPet(start.X, start.Z, 0).walk(near(), 0.4).Stay(4).walk(near(), 0.4)
	return place
}

func lieDownOnFloor(f *Figure) r3.Vec { return f.arrive().lieOnFloor().stir(f.dice.in(2, 3)).now.place }

func bendDown(f *Figure) r3.Vec {
	place := f.arrive().Bend(f.dice.in(0.2, 2.5)).now.place
	f.stroll(0.9)
	f.Stay(0.5).Bend(f.dice.in(0.1, 1))
	return between(place, f.now.place, 0.5)
}

func waveHands(f *Figure) r3.Vec {
	return f.arrive().Wave(f.dice.in(2, 3.5)).Stay(1).wave(f.dice.in(2, 3), oneOf(f.dice, []int{0, 1}, []int{0, 1}, []int{1})...).now.place
}

func gesticulate(f *Figure) r3.Vec {
	f.arrive()
	for range 3 {
		f.gesture(f.dice.in(1.6, 2.4)).Stay(0.5)
	}
	return f.now.place
}

func jumpAbout(f *Figure) r3.Vec {
	return f.arrive().Jump(2 + f.dice.IntN(3)).Stay(1).Jump(1 + f.dice.IntN(3)).now.place
}

func greet(f *Figure) r3.Vec {
	return f.arrive().Wave(f.dice.in(1.5, 2.5)).Stay(0.6).gesture(2).Stay(0.6).now.place
}

func runAbout(f *Figure) r3.Vec {
	d := f.dice
	speed, course := d.in(2.2, 4.2), facing(f.now.place, f.now.heading).move(0, 0, 3)
	centre := course.at
	f.Stay(0.8)
	for f.Seconds() < 8.5 {
		f.run(course.point(d.about(1), 0, d.in(2.5, 3.5)), speed)
		if course = course.yaw(180 + d.about(40)); d.chance(0.4) {
			f.stroll(0.7)
		}
	}
	return centre
}
