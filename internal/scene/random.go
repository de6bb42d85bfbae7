package scene

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// Random returns one of an endless, seeded series of scenes, each with its own room, one camera
// and one figure, and about 10 to 14 seconds long. Consecutive indexes tell different stories.
func Random(seed uint64, index int) *Scene {
	return random(newDice(seed, uint64(index)), stories[index%len(stories)])
}

// RandomRest is like Random, with stories about where people come to rest: in bed, on seats and on the floor.
func RandomRest(seed uint64, index int) *Scene {
	return random(newDice(seed, uint64(index)), restStories[index%len(restStories)])
}

func random(d dice, story story) *Scene {
	s := &Scene{
		Noise: d.in(0, 1.7) * d.in(0.5, 2), dice: d,
		light: r3.Unit(vec(d.about(0.9), 1, d.about(0.9))), shadows: d.in(0.05, 0.4),
	}
	f := s.Add(0, 0, d.in(0, 360))
	f.vary()
	focus := story.tell(f)
	camera := f.camera(focus, story)
	for s.blocked(camera.Position, focus) && !d.chance(0.05) {
		camera = f.camera(focus, story)
	}
	s.Cameras = []Camera{camera}
	if story.leaves {
		f.walk(facing(vec(camera.Position.X, 0, camera.Position.Z), bearing(focus, camera.Position)).point(d.sign()*d.in(0.4, 0.7), 0, 0), d.in(0.8, 1.5))
	}
	for length := d.in(10, 12); f.Seconds() < length && !story.leaves; {
		f.passTime(length-f.Seconds(), focus)
	}
	s.furnish(f, focus)
	return s
}

// vary gives a figure its own build, clothes and manner.
func (f *Figure) vary() {
	d := f.dice
	f.body = body{
		height: d.in(1.5, 1.92), girth: d.in(0.85, 1.1) + oneOf(d, 0, 0, d.in(0, 0.3)),
		skin: rgb(oneOf[uint32](d, 0xf0c8ac, 0xdcaa88, 0xc48c64, 0x96623f, 0x5e3c28)),
		hair: rgb(oneOf[uint32](d, 0x18130f, 0x18130f, 0x3a281c, 0x6b4a2a, 0xb89858, 0xb5b2ac)),
		top:  d.colour(15, 245, 70), bottom: d.colour(15, oneOf(d, 80.0, 80, 210), 25), shoes: d.colour(15, oneOf(d, 70.0, 230), 12),
		longHair: d.chance(0.35), shortSleeves: d.chance(0.4), shorts: d.chance(0.12), skirt: d.chance(0.1),
		stripes: oneOf(d, 0, 0, 0, d.in(0.1, 0.6)),
	}
	f.pace = d.in(0.8, 1.35)
	stoop := oneOf(d, 0, 0, 0, d.in(5, 20))
	f.rest = pose{lean: stoop + d.about(2), nod: d.in(-3, 15)}.legs(2+stoop/2, 4+stoop).both(spreadL, d.in(0, 5))
	for i := range 2 {
		f.rest = f.rest.arm(i, stoop+d.about(5), d.in(5, 11), -d.in(0, 30), oneOf(d, d.in(5, 25), d.in(5, 25), d.in(5, 25), d.in(10, 100)))
	}
	f.now.pose = f.rest
}

// camera returns a camera that looks at a place from any side, with a person there filling from a
// fifth of the picture's height to more than all of it.
func (f *Figure) camera(focus r3.Vec, story story) Camera {
	d := f.dice
	fill := oneOf(d, d.in(0.2, 0.4), d.in(0.35, 0.6), d.in(0.45, 0.75), d.in(0.6, 1.15))
	if story.far {
		fill = d.in(0.2, 0.55)
	}
	view, height := d.in(38, 65), d.in(0.8, 3)
	distance := max(f.body.height/(fill*2*math.Tan(view/2*degree)), 1.7)
	side := d.in(0, 360)
	if story.frontal {
		side = f.now.heading + oneOf(d, 180.0, 180, 180, 0) + d.about(60)
	}
	foot := facing(focus, side).move(0, 0, -distance)
	return Camera{"random", foot.point(0, height, 0), foot.point(d.about(0.22*distance), d.in(0.45, 1.05), distance), view}
}

// blocked says whether furniture hides someone who lies at a place.
func (s *Scene) blocked(eye, place r3.Vec) bool {
	ray := r3.Sub(vec(place.X, 0.2, place.Z), eye)
	for i := range s.blocks {
		b := &s.blocks[i]
		if depth, ok := b.hit(b.centre.local(eye), b.centre.direction(ray)); ok && float64(1-depth)*r3.Norm(ray) > 0.55 {
			return true
		}
	}
	return false
}

// furnish builds a room about the camera and the figure's path, and fills what they leave free.
func (s *Scene) furnish(f *Figure, focus r3.Vec) {
	d, eye := s.dice, s.Cameras[0].Position
	taken := []r3.Vec{eye}
	for t := 0.0; t < f.Seconds(); t += 0.2 {
		at, _ := f.at(t)
		bones := f.body.settle(at)
		taken = append(taken, bones.head.at, bones.ankle[0])
	}
	for _, b := range s.blocks {
		taken = append(taken, b.centre.at)
	}
	var low, high r3.Vec
	for _, p := range taken {
		low, high = vec(min(low.X, p.X), 0, min(low.Z, p.Z)), vec(max(high.X, p.X), 0, max(high.Z, p.Z))
	}
	centre, width, depth := facing(between(low, high, 0.5), 0), high.X-low.X+d.in(2, 6), high.Z-low.Z+d.in(2, 6)
	wall := d.paint(d.colour(110, 245, 18))
	wall.contrast *= d.Float64() * 0.6
	floor := d.paint(oneOf(d, d.wood(), d.colour(50, 215, 18)))
	floor.contrast *= d.in(0.2, 0.8)
	s.blocks = append(s.blocks, room(centre, width, depth, floor, wall)...)
	if d.chance(0.4) {
		s.blocks = append(s.blocks, facing(focus, d.in(0, 90)).move(d.about(1), 0, 0).box(d.in(1, 3), 0.01, d.in(1, 2.5), d.paint(d.colour(40, 200, 40))))
	}
	for range 4 {
		for x := d.in(0.5, 2) - width/2; x < width/2; x += d.in(1.3, 3) {
			s.blocks = append(s.blocks, d.wallPiece(centre.move(x, 0, depth/2).yaw(180))...)
		}
		centre, width, depth = centre.yaw(90), depth, width
	}
	place := func(at r3.Vec, radius float64, build func(axes) []block) {
		for _, p := range taken {
			if floorDistance(p, at) < radius+0.25 {
				return
			}
		}
		taken = append(taken, at)
		s.blocks = append(s.blocks, build(facing(vec(at.X, 0, at.Z), d.in(0, 360)))...)
	}
	if d.chance(0.35) { // something between the camera and the action
		place(facing(focus, bearing(focus, eye)).point(d.sign()*d.in(0.2, 1), 0, d.in(1, 1.5)), 0.5, d.smallPiece)
	}
	for range 3 + d.IntN(8) {
		at := centre.point(d.about(width/2), 0, d.about(depth/2))
		if floorDistance(at, eye) < floorDistance(focus, eye) {
			continue
		}
		if d.chance(0.3) {
			place(at, 1.3, func(a axes) []block { return oneOf(d, sofa, bed)(d, a, 0.45) })
		} else {
			place(at, 0.6, d.smallPiece)
		}
	}
}

func (d dice) wallPiece(at axes) []block {
	switch d.IntN(5) {
	case 0:
		return shelves(at, d.in(0.6, 1.4), d.in(0.9, 2.1), d.wood())
	case 1:
		return framed(at, d.in(0.8, 1), 2.05, d.colour(60, 240, 10), d.paint(d.wood()))
	case 2:
		return framed(at.move(0, 0.9, 0), d.in(0.8, 1.6), 1.3, rgb(0xf0f0f0), paint{rgb(0xe4f0fa).lit(1.3), tiles, 0.6, 0.3})
	case 3:
		return []block{at.move(0, 0, 0.2).box(d.in(0.4, 1.4), d.in(0.5, 2), 0.4, d.paint(d.colour(30, 230, 25)))}
	}
	return framed(at.move(0, d.in(1, 1.5), 0), d.in(0.4, 1.2), d.in(0.4, 0.9), d.wood(), paint{d.colour(60, 200, 60), mottled, 0.15, 0.6})
}

func (d dice) smallPiece(at axes) []block {
	switch d.IntN(4) {
	case 0:
		return chair(d, at, 0.45)
	case 1:
		return armchair(d, at, 0.42)
	case 2:
		return table(at, d.in(0.6, 1.1), oneOf(d, 0.45, 0.75), d.in(0.5, 0.7), paint{colour: d.wood()})
	}
	return []block{at.box(d.in(0.3, 0.8), d.in(0.3, 0.85), d.in(0.3, 0.5), d.paint(d.colour(30, 230, 35)))}
}
