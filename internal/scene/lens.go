package scene

import (
	"image"
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// nearPlane is the depth in metres short of which nothing is drawn.
const nearPlane = 0.15

// A lens maps between the camera's coordinates and pixels.
type lens struct {
	axes
	area          image.Rectangle
	focal, cx, cy float64 // in pixels
}

func newLens(c Camera, area image.Rectangle) lens {
	dip := math.Atan2(c.Position.Y-c.Target.Y, floorDistance(c.Position, c.Target)) / degree
	cx, cy := float64(area.Dx())/2, float64(area.Dy())/2
	return lens{facing(c.Position, bearing(c.Position, c.Target)).pitch(dip), area, cy / math.Tan(c.FieldOfView/2*degree), cx, cy}
}

func (l *lens) project(p r3.Vec) (x, y float64) {
	return l.cx + l.focal*p.X/p.Z, l.cy - l.focal*p.Y/p.Z
}

// ray returns the point at depth 1 that the middle of a pixel shows.
func (l *lens) ray(x, y int) r3.Vec {
	return vec((float64(x)+0.5-l.cx)/l.focal, (l.cy-float64(y)-0.5)/l.focal, 1)
}

// cover returns the pixels that may show a box about a centre.
func (l *lens) cover(centre axes, half r3.Vec) image.Rectangle {
	var corners [8]r3.Vec
	for i := range corners {
		corners[i] = l.local(centre.point(half.X*float64(i&1*2-1), half.Y*float64(i&2-1), half.Z*float64(i&4/2-1)))
	}
	var covered image.Rectangle
	include := func(p r3.Vec) {
		x, y := l.project(p)
		covered = covered.Union(image.Rect(int(x)-1, int(y)-1, int(x)+2, int(y)+2))
	}
	for i, a := range corners {
		if a.Z < nearPlane {
			continue
		}
		include(a)
		for edge := 1; edge < len(corners); edge *= 2 {
			if b := corners[i^edge]; b.Z < nearPlane {
				include(between(a, b, (a.Z-nearPlane)/(a.Z-b.Z)))
			}
		}
	}
	return covered.Intersect(l.area)
}
