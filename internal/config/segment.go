package config

import (
	"cmp"
	"math"

	"watchd/detect"
)

// Segment is the geometry of a Line. It runs between two different points.
type Segment [2]detect.Point

// Normal returns the unit vector across the line, towards the side where Side is positive.
func (l Segment) Normal() detect.Point {
	dx, dy := l[1][0]-l[0][0], l[1][1]-l[0][1]
	length := math.Hypot(dx, dy)
	return detect.Point{-dy / length, dx / length}
}

// Side returns a point's distance from the line, with a sign for its side.
func (l Segment) Side(p detect.Point) float64 {
	return l.Normal().Dot(detect.Point{p[0] - l[0][0], p[1] - l[0][1]})
}

// Meets reports whether two lines cross between their ends.
func (l Segment) Meets(o Segment) bool {
	return l.Side(o[0])*l.Side(o[1]) <= 0 && o.Side(l[0])*o.Side(l[1]) <= 0
}

// Directions are the ways to cross a line, as seen in the picture.
var Directions = map[string]detect.Point{"left": {-1, 0}, "right": {1, 0}, "up": {0, -1}, "down": {0, 1}}

// slantNeeded is the least that a direction must run across a line, as a cosine.
const slantNeeded = 0.2

// Inward returns a number with the sign of Side on the side of the line that counts as in.
// A line through the picture's centre leads in to the right, or else down.
func (l *Line) Inward() float64 {
	const throughCentre = 0.001
	segment := Segment(l.Points)
	if side := segment.Side(detect.Point{0.5, 0.5}); l.In == "" && math.Abs(side) > throughCentre {
		return side
	}
	return cmp.Or(segment.Normal().Dot(Directions[cmp.Or(l.In, "right")]), segment.Normal().Dot(Directions["down"]))
}
