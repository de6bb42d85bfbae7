package detect

import (
	"math"
	"slices"
)

// Point is x, then y, as fractions of the picture from 0, 0 at the top left to 1, 1. It holds at any resolution.
type Point [2]float64

// Polygon is an outline, whose last point joins its first. Where it crosses itself, the even-odd rule holds.
type Polygon []Point

// Contains reports whether a point is inside.
func (p Polygon) Contains(at Point) bool {
	var buffer [8]float64
	left, _ := slices.BinarySearch(p.Crossings(buffer[:0], at[1]), at[0])
	return left%2 == 1
}

// Crossings appends, in order, each x at which the outline crosses the height y. The inside lies between pairs.
func (p Polygon) Crossings(xs []float64, y float64) []float64 {
	for i, a := range p {
		if b := p[(i+1)%len(p)]; (a[1] > y) != (b[1] > y) {
			xs = append(xs, a[0]+(y-a[1])*(b[0]-a[0])/(b[1]-a[1]))
		}
	}
	slices.Sort(xs)
	return xs
}

// Flat reports whether all the points lie on one line, so that nothing is inside.
func (p Polygon) Flat() bool {
	const thinnest = 1e-3
	for _, b := range p {
		if b != p[0] {
			dx, dy := b[0]-p[0][0], b[1]-p[0][1]
			return !slices.ContainsFunc(p, func(c Point) bool {
				return math.Abs(dx*(c[1]-p[0][1])-dy*(c[0]-p[0][0])) > thinnest*math.Hypot(dx, dy)
			})
		}
	}
	return true
}

// Dot returns the dot product.
func (p Point) Dot(o Point) float64 { return p[0]*o[0] + p[1]*o[1] }
