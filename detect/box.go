package detect

import (
	"image"
	"math"
)

// Box is a rectangle in source pixels: left, top, width and height.
type Box struct{ X, Y, W, H float64 }

// BoxAround returns the box of a given size about a centre.
func BoxAround(x, y, w, h float64) Box { return Box{x - w/2, y - h/2, w, h} }

// Centre returns the middle of the box.
func (b Box) Centre() (x, y float64) { return b.X + b.W/2, b.Y + b.H/2 }

// Area returns the box's area in square pixels.
func (b Box) Area() float64 { return b.W * b.H }

// Size returns the longer side, which stays about the same when a person lies down.
func (b Box) Size() float64 { return max(b.W, b.H) }

// Stretched returns the box in a picture that is x times as wide and y times as high.
func (b Box) Stretched(x, y float64) Box { return Box{b.X * x, b.Y * y, b.W * x, b.H * y} }

// Intersect returns the part that both boxes cover. It has no area if they do not meet.
func (b Box) Intersect(o Box) Box {
	x, y := max(b.X, o.X), max(b.Y, o.Y)
	return Box{x, y, max(min(b.X+b.W, o.X+o.W)-x, 0), max(min(b.Y+b.H, o.Y+o.H)-y, 0)}
}

// IoU returns the intersection of two boxes over their union, from 0 to 1.
func (b Box) IoU(o Box) float64 {
	common := b.Intersect(o).Area()
	if common == 0 {
		return 0
	}
	return common / (b.Area() + o.Area() - common)
}

// Distance returns how far apart the centres of two boxes are, in units of the larger one's Size.
func (b Box) Distance(o Box) float64 {
	x, y := b.Centre()
	ox, oy := o.Centre()
	return math.Hypot(x-ox, y-oy) / max(b.Size(), o.Size())
}

// Grown returns the box with a margin on every side.
func (b Box) Grown(margin float64) Box {
	return Box{b.X - margin, b.Y - margin, b.W + 2*margin, b.H + 2*margin}
}

// toward returns the box a share of the way to another.
func (b Box) toward(o Box, share float64) Box {
	return Box{b.X + share*(o.X-b.X), b.Y + share*(o.Y-b.Y), b.W + share*(o.W-b.W), b.H + share*(o.H-b.H)}
}

// Within returns the share of the box that another covers.
func (b Box) Within(o Box) float64 {
	if b.Area() == 0 {
		return 0
	}
	return b.Intersect(o).Area() / b.Area()
}

// touches reports whether the box is at an edge of the frame, which may cut it.
func (b Box) touches(frame Box) bool { return b.Grown(0.03*b.Size()).Within(frame) < 0.999 }

// Down returns, for a box in fractions of the picture, the point on its upright middle line a share of the
// way down. It is kept off the picture's edge, where a zone drawn by hand stops short.
func (b Box) Down(share float64) Point { return Point{b.X + b.W/2, min(b.Y+share*b.H, 0.99)} }

// Cells returns the cells of a grid that a box in fractions of the picture covers: at least one, if it is inside.
func (b Box) Cells(columns, rows int) image.Rectangle {
	b = b.Stretched(float64(columns), float64(rows))
	first := image.Pt(int(b.X+min(b.W/2, 0.5)), int(b.Y+min(b.H/2, 0.5)))
	last := image.Pt(max(int(b.X+b.W+0.5), first.X+1), max(int(b.Y+b.H+0.5), first.Y+1))
	return image.Rectangle{first, last}.Intersect(image.Rect(0, 0, columns, rows))
}
