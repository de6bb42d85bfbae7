// Package region is the geometry of zones, lines and masks. Its points are fractions of the
// picture, from 0, 0 at the top left to 1, 1, so they hold at any resolution.
package region

import (
	"math"
	"slices"
)

// Point is x, then y.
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
			line := Line{p[0], b}
			return !slices.ContainsFunc(p, func(c Point) bool { return math.Abs(line.Side(c)) > thinnest })
		}
	}
	return true
}

// Line runs between two different points.
type Line [2]Point

// Normal returns the unit vector across the line, towards the side where Side is positive.
func (l Line) Normal() Point {
	dx, dy := l[1][0]-l[0][0], l[1][1]-l[0][1]
	length := math.Hypot(dx, dy)
	return Point{-dy / length, dx / length}
}

// Side returns a point's distance from the line, with a sign for its side.
func (l Line) Side(p Point) float64 { return l.Normal().Dot(Point{p[0] - l[0][0], p[1] - l[0][1]}) }

// Meets reports whether two lines cross between their ends.
func (l Line) Meets(o Line) bool {
	return l.Side(o[0])*l.Side(o[1]) <= 0 && o.Side(l[0])*o.Side(l[1]) <= 0
}

// Dot returns the dot product.
func (p Point) Dot(o Point) float64 { return p[0]*o[0] + p[1]*o[1] }

// Directions are the ways to cross a line, as seen in the picture.
var Directions = map[string]Point{"left": {-1, 0}, "right": {1, 0}, "up": {0, -1}, "down": {0, 1}}
