package scene

import (
	"gonum.org/v1/gonum/spatial/r3"

	"watchd/detect"
)

// A block is an upright box. Everything but the figures is made of them.
type block struct {
	centre  axes
	half    r3.Vec
	paint   paint
	surface detect.Surface
}

// piece marks blocks as one kind of furniture.
func piece(surface detect.Surface, blocks []block) []block {
	for i := range blocks {
		blocks[i].surface = surface
	}
	return blocks
}

// box returns a block whose base is centred on the axes.
func (a axes) box(width, height, depth float64, p paint) block {
	return block{a.move(0, height/2, 0), vec(width/2, height/2, depth/2), p, detect.Other}
}

// room returns a floor, a ceiling and four walls with skirting boards.
func room(at axes, width, depth float64, floor, wall paint) []block {
	const height, thickness = 3.2, 0.1
	white := paint{colour: rgb(0xf0eee8)}
	blocks := []block{
		at.move(0, -thickness, 0).box(width+1, thickness, depth+1, floor),
		at.move(0, height, 0).box(width+1, thickness, depth+1, white),
	}
	for range 4 {
		foot := at.move(0, 0, (depth+thickness)/2)
		blocks = append(blocks, foot.box(width+1, height, thickness, wall), foot.box(width, 0.1, thickness+0.03, white))
		at, width, depth = at.yaw(90), depth, width
	}
	return blocks
}

// table stands on four legs.
func table(at axes, width, height, depth float64, p paint) []block {
	const timber = 0.045
	blocks := []block{at.move(0, height-timber, 0).box(width, timber, depth, p)}
	for _, x := range [2]float64{-1, 1} {
		for _, z := range [2]float64{-1, 1} {
			blocks = append(blocks, at.move(x*(width/2-timber), 0, z*(depth/2-timber)).box(timber, height-timber, timber, p))
		}
	}
	return blocks
}

// Seats are built about the sitter's pelvis, and face the same way.

func chair(d dice, at axes, height float64) []block {
	wood := paint{colour: d.wood()}
	back := at.move(0, height, -0.21)
	return piece(detect.Chair, append(table(at, 0.46, height, 0.46, wood),
		back.move(0, 0.2, 0).box(0.46, d.in(0.15, 0.3), 0.04, wood),
		back.move(-0.2, 0, 0).box(0.04, 0.2, 0.04, wood),
		back.move(0.2, 0, 0).box(0.04, 0.2, 0.04, wood)))
}

func upholstered(at axes, width, height, depth float64, cloth colour) []block {
	frame, cushion := paint{cloth.lit(0.85), mottled, 0.05, 0.05}, paint{cloth, mottled, 0.05, 0.05}
	return []block{
		at.box(width, height-0.14, depth-0.04, frame),
		at.move(0, height-0.14, 0).box(width, 0.14, depth, cushion),
		at.move(0, 0, -depth/2-0.08).box(width+0.3, height+0.4, 0.18, frame),
		at.move(-width/2-0.08, 0, 0).box(0.16, height+0.17, depth, frame),
		at.move(width/2+0.08, 0, 0).box(0.16, height+0.17, depth, frame),
	}
}

func armchair(d dice, at axes, height float64) []block {
	return piece(detect.Chair, upholstered(at, 0.62, height, 0.55, d.colour(40, 190, 35)))
}

func sofa(d dice, at axes, height float64) []block {
	return piece(detect.Sofa, upholstered(at.move(0, 0, -0.12), 2, height, 0.75, d.colour(40, 190, 35)))
}

func bed(d dice, at axes, height float64) []block {
	depth, wood := d.in(0.95, 1.5), paint{colour: d.wood()}
	at = at.move(0, 0, 0.25-depth/2)
	return piece(detect.Bed, []block{
		at.box(2, height-0.2, depth-0.05, wood),
		at.move(0, height-0.2, 0).box(2.05, 0.2, depth, d.paint(d.colour(90, 235, 30))),
		at.move(0.8, height, 0).box(0.35, 0.06, depth*0.7, paint{colour: rgb(0xeeeeea)}),
		at.move(1.05, 0, 0).box(0.06, height+0.45, depth, wood),
	})
}

// shelves stand with their back on the axes.
func shelves(at axes, width, height float64, wood colour) []block {
	return []block{
		at.move(0, 0, 0.17).box(width, height, 0.34, paint{colour: wood}),
		at.move(0, 0.08, 0.34).box(width-0.1, height-0.16, 0.01, paint{rgb(0x857565), books, 0.34, 0.33}),
	}
}

// framed hangs on a wall: a picture, a window or a door.
func framed(at axes, width, height float64, frame colour, inside paint) []block {
	return []block{
		at.box(width, height, 0.06, paint{colour: frame}),
		at.move(0, 0.06, 0).box(width-0.12, height-0.12, 0.07, inside),
	}
}
