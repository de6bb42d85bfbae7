package scene

import (
	"gonum.org/v1/gonum/spatial/r3"

	"watchd/detect"
)

// cast is who Add brings on, in turn.
var cast = [...]body{
	{height: 1.78, girth: 1, skin: rgb(0xdcaa88), hair: rgb(0x3a281c), top: rgb(0xc23b32), bottom: rgb(0x2c3e60), shoes: rgb(0x25221f)},
	{height: 1.66, girth: 0.92, skin: rgb(0x96623f), hair: rgb(0x18130f), top: rgb(0x23857a), bottom: rgb(0x34343a), shoes: rgb(0xe4e0d8), longHair: true, shortSleeves: true},
	{height: 1.72, girth: 1.12, skin: rgb(0xe6bb9c), hair: rgb(0xb5b2ac), top: rgb(0x3d5fa8), bottom: rgb(0x4f4638), shoes: rgb(0x3c2a1c), stripes: 0.12},
}

// New returns a furnished living room with nobody in it. Its cameras, "front" and "side", both
// see the clear floor from -2.5 to 2.5 in x and from -1 to 2 in z. To "front", x runs to the
// right and z into the distance.
func New() *Scene {
	s := &Scene{
		Cameras: []Camera{
			{"front", vec(0, 2.3, -5.3), vec(0, 0.8, 0.5), 39},
			{"side", vec(4.3, 2.5, -3.8), vec(0.3, 0.65, 0.3), 40},
		},
		dice: newDice(1, 1), light: r3.Unit(vec(-0.35, 1, -0.45)), shadows: 0.22,
	}
	centre := facing(vec(0, 0, -1.1), 0)
	back, left := facing(vec(0, 0, 3.4), 180), facing(vec(-4.5, 0, 0), 90)
	white, oak := rgb(0xf4f2ec), rgb(0x7a5536)
	for _, blocks := range [][]block{
		room(centre, 9, 9, paint{rgb(0xc4a278), planks, 0.18, 0.07}, paint{colour: rgb(0xe2ddd0)}),
		{facing(vec(0, 0, 0.7), 0).box(3.6, 0.01, 2.4, paint{rgb(0xb4b8b8), mottled, 0.07, 0.05})},
		piece(detect.Sofa, upholstered(back.move(0.4, 0, 0.6), 2, 0.43, 0.7, rgb(0x8496a6))),
		table(back.move(-1.3, 0, 0.45), 0.55, 0.55, 0.55, paint{colour: oak}),
		shelves(back.move(3, 0, 0), 1.4, 1.9, oak),
		framed(back.move(0.4, 1.25, 0), 1.3, 0.8, oak, paint{rgb(0xd09a58), mottled, 0.25, 0.4}),
		framed(back.move(-3, 0, 0), 1, 2.1, white, paint{rgb(0xa88660), bands, 0.15, 0.06}),
		framed(left.move(-1.4, 0.95, 0), 1.8, 1.3, white, paint{rgb(0xc8e4fa), tiles, 0.57, 0.15}),
		{left.move(1, 0, 0.25).box(1.6, 0.8, 0.5, paint{oak, tiles, 0.8, 0.2})},
	} {
		s.blocks = append(s.blocks, blocks...)
	}
	return s
}

// DemoSeconds is the length of the demo. It ends as it begins, so it loops without a jump.
const DemoSeconds = 40

// Demo returns the room of New with two figures, who walk, run, wave, sit, fall and get up.
func Demo() *Scene {
	s := New()
	one := s.Add(-2.3, -0.6, 150).Stay(1).WalkTo(0.9, -0.9).Face(160).Wave(3).
		WalkTo(-2.3, 0.9).RunTo(1.6, -0.9).RunTo(-2.4, -0.5).Stay(1.5).
		WalkTo(-1.2, 0).Fall(15).Stay(6).GetUp().Stay(1.5).Bend(1).WalkTo(-2.3, -0.6).Face(150)
	two := s.Add(-1.6, 1.9, 120).Stay(2).WalkTo(2.2, 1.4).Face(205).SitDown().Stay(12).GetUp().
		WalkTo(1.4, 0.6).Stay(4).Face(170).Wave(3).WalkTo(0.8, 1.9).WalkTo(-1.6, 1.9).Face(120)
	one.Stay(DemoSeconds - one.Seconds())
	two.Stay(DemoSeconds - two.Seconds())
	return s
}
