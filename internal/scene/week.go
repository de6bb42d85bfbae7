package scene

import (
	"image"
	"sort"

	"gonum.org/v1/gonum/spatial/r3"

	"watchd/detect"
)

const (
	minute, hour = 60.0, 3600.0
	// DaySeconds is the length of a Day, which runs from noon to noon.
	DaySeconds = 24 * hour
)

// A Day is 24 hours of one person and a dog in a room, with one fall.
type Day struct {
	*Scene
	// The person is on the floor from FellAt to RoseAt.
	FellAt, RoseAt float64

	number   int
	resident *Figure
	placed   map[r3.Vec]bool // the seats that have been built
}

// outside is beyond the room's side wall.
var outside = vec(5.5, 0, -1.5)

func newDay(number int, floor, wall paint, camera Camera) *Day {
	s := &Scene{Cameras: []Camera{camera}, Noise: 1.5, dice: newDice(7, uint64(number)), light: r3.Unit(vec(-0.35, 1, -0.45)), shadows: 0.25}
	back := facing(vec(0, 0, 3), 180)
	s.blocks = append(room(facing(vec(0, 0, -1), 0), 7, 8, floor, wall), shelves(back.move(2.4, 0, 0), 1.2, 1.9, rgb(0x7a5536))...)
	s.blocks = append(s.blocks, framed(back.move(0, 1.3, 0), 1.6, 1.1, rgb(0xf0f0f0), paint{rgb(0xc8e4fa), tiles, 0.5, 0.15})...)
	// The furniture is moved every third day, and something new lies on the floor each day.
	moved := float64(number / 3)
	s.blocks = append(s.blocks, piece(detect.Chair, upholstered(facing(vec(2.4-0.5*moved, 0, 2.2), 200-30*moved), 0.62, 0.42, 0.55, rgb(0x8a5a44)))...)
	s.blocks = append(s.blocks, facing(vec(-2.4, 0, s.dice.in(-0.8, 0.4)), s.dice.in(0, 90)).box(0.7, 0.25, 0.4, s.dice.paint(s.dice.colour(30, 200, 50))))
	d := &Day{Scene: s, number: number, resident: s.Add(outside.X, outside.Z, 270), placed: map[r3.Vec]bool{}}
	d.resident.vary()

	dog := s.addPet(outside.X, outside.Z, 270)
	for _, at := range []float64{2, 7, 13, 20} {
		waitUntil(dog, at).walk(vec(s.dice.in(-2, 2), 0, s.dice.in(-1, 0.3)), 0.7).Stay(s.dice.in(0.5, 2)*hour).walk(outside, 0.7)
	}
	return d
}

// waitUntil keeps a figure as it is until some hours after noon.
func waitUntil(f *Figure, hours float64) *Figure { return f.Stay(max(hours*hour-f.Seconds(), 1)) }

// sit walks to a seat that faces the camera, and sits on it.
func (d *Day) sit(x, z float64, build func(dice, axes, float64) []block) *Figure {
	place := vec(x, 0, z)
	f := d.resident.WalkTo(x, z-0.8).WalkTo(x, z).Face(180)
	f.now.pose[spin] = 0
	return f.sitOn(func(_ dice, at axes, height float64) []block {
		if d.placed[place] {
			return nil
		}
		d.placed[place] = true
		return build(newDice(7, 0), at, height)
	})
}

func (d *Day) leave() { d.resident.GetUp().Stay(1).WalkTo(1.5, -0.5).walk(outside, walkingSpeed) }

// potter comes in, picks something up and goes out again.
func (d *Day) potter(hours float64) {
	waitUntil(d.resident, hours).WalkTo(d.dice.about(1.5), d.dice.about(0.6)).Stay(2).Bend(2).Stay(20).walk(outside, walkingSpeed)
}

// mishap plays the day's fall, and two minutes on the floor.
func (d *Day) mishap(fall func() *Figure) {
	d.FellAt = d.resident.Seconds()
	d.RoseAt = fall().Stay(2 * minute).Seconds()
	d.leave()
}

// fallOnFoot takes turns among a trip, a collapse, and a slow slide to sitting on the floor.
func (d *Day) fallOnFoot(hours float64) {
	f := waitUntil(d.resident, hours).WalkTo(d.dice.about(1.2), d.dice.in(-0.6, 0))
	d.mishap([]func() *Figure{
		func() *Figure { return f.topple(d.dice.about(60), 0.8) }, f.collapse, func() *Figure { return f.sinkTo(onTheFloor, 8) },
	}[d.number%3])
}

// sleepUntil lies down under a blanket, and turns over now and then.
func (d *Day) sleepUntil(hours float64) *Figure {
	f := d.resident.Stay(5).recline().Stay(3)
	cover := covering{from: f.Seconds(), colour: d.dice.colour(60, 230, 50)}
	for f.Seconds() < hours*hour {
		f.Stay(min(d.dice.in(20, 60)*minute, hours*hour-f.Seconds())).stir(6)
	}
	cover.to = f.Seconds()
	f.blankets = append(f.blankets, cover)
	return f.Stay(3)
}

// Bedroom returns a day of a week in a bedroom. On odd days the person rolls out of bed in the night.
func Bedroom(day int) *Day {
	d := newDay(day, paint{rgb(0x8c8478), mottled, 0.05, 0.06}, paint{colour: rgb(0xd8d0c0)}, Camera{"corner", vec(1.6, 2.4, -3.4), vec(0, 0.5, 0.6), 52})
	toBed := func() *Figure { return d.sit(-0.6, 1.1, bed) }
	d.potter(1)
	waitUntil(d.resident, 3)
	toBed().Stay(10 * minute)
	d.leave()
	waitUntil(d.resident, 10)
	toBed()
	if f := d.sleepUntil(15); day%2 == 1 {
		d.mishap(f.RollOffBed)
	} else {
		d.leave()
		d.fallOnFoot(15.1)
	}
	waitUntil(d.resident, 15.4)
	toBed()
	d.sleepUntil(19.2)
	d.leave()
	d.potter(22)
	return d
}

// LivingRoom returns a day of a week in a living room, with hours on a sofa and a nap.
func LivingRoom(day int) *Day {
	d := newDay(day, paint{rgb(0xb08a5c), planks, 0.18, 0.08}, paint{colour: rgb(0xcfd8dc)}, Camera{"wall", vec(-1, 2.2, -4), vec(0, 0.7, 0.6), 48})
	toSofa := func(hours float64) *Figure { waitUntil(d.resident, hours); return d.sit(-0.8, 1.4, sofa) }
	d.potter(0.5)
	toSofa(1).Stay(20 * minute)
	d.sleepUntil(2.5)
	d.leave()
	if day%2 == 1 {
		f := toSofa(4).Stay(5 * minute)
		d.mishap(func() *Figure { return f.fallFromSeat(0) })
	}
	d.potter(5)
	toSofa(6.5).Stay(3 * hour)
	d.leave()
	if day%2 == 0 {
		d.fallOnFoot([]float64{14, 20}[day/2%2])
	}
	toSofa(21).Stay(hour)
	d.leave()
	return d
}

// Since returns for how long everyone has kept still at a time, and for how much longer they will.
func (s *Scene) Since(t float64) (still, more float64) {
	const rest = 30 // seconds from which a move is no movement
	still, more = t, DaySeconds
	for _, f := range s.figures {
		i := sort.Search(len(f.moves), func(i int) bool { return f.moves[i].end > t })
		switch {
		case i == len(f.moves):
			still = min(still, t-f.Seconds())
		case f.moves[i].end-f.moves[i].start < rest:
			return 0, 0
		default:
			still, more = min(still, t-f.moves[i].start), min(more, f.moves[i].end-t)
		}
	}
	return still, more
}

// Light gives a frame the light of its time of day: daylight that fades, a lamp in the evening, and infrared at night.
func (d *Day) Light(frame *image.YCbCr, t float64) {
	gain, warmth, colour := 1.0, 0.0, 1.0
	switch hours := t / hour; {
	case hours > 4 && hours < 6:
		gain = mix(1, 0.45, (hours-4)/2)
	case hours >= 6 && hours < 10.1:
		gain, warmth = 0.8, 9
	case hours >= 10.1 && hours < 19:
		gain, colour = 0.5, 0
	}
	var luma [256]byte
	for y := range luma {
		luma[y] = uint8(16 + gain*max(float64(y)-16, 0))
	}
	for i, y := range frame.Y {
		frame.Y[i] = luma[y]
	}
	for i := range frame.Cb {
		frame.Cb[i] = uint8(128 + colour*gain*(float64(frame.Cb[i])-128) - warmth)
		frame.Cr[i] = uint8(128 + colour*gain*(float64(frame.Cr[i])-128) + warmth)
	}
}
