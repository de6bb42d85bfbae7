package privacy

import (
	"slices"

	"watchd/detect"
)

// stroke is a line with round ends. Its ends are shares of the box's width and height, and its radius of the box's size.
type stroke struct{ x1, y1, x2, y2, radius float64 }

// shapes are pictograms of the postures: a head, a trunk and limbs.
var shapes = [detect.Postures][]stroke{
	detect.Upright: {
		{.5, .07, .5, .07, .07}, {.5, .26, .5, .48, .1}, {.34, .22, .12, .52, .035}, {.66, .22, .88, .52, .035},
		{.38, .52, .3, .96, .045}, {.62, .52, .7, .96, .045},
	},
	detect.Sitting: {{.27, .1, .27, .1, .1}, {.25, .34, .25, .56, .12}, {.25, .62, .82, .62, .075}, {.84, .62, .84, .94, .06}},
	detect.Bent:    {{.84, .14, .84, .14, .09}, {.6, .2, .25, .32, .12}, {.22, .36, .26, .94, .075}, {.64, .24, .7, .66, .045}},
	detect.Lying:   {{.07, .5, .07, .5, .07}, {.26, .52, .48, .52, .095}, {.52, .42, .96, .3, .045}, {.52, .62, .96, .74, .045}, {.22, .7, .46, .9, .035}},
}

// plainShape stands in for an outline where the foreground shows no body.
func plainShape(track detect.Track) (o detect.Outline) {
	posture := detect.Posture(slices.Index(track.Posture[:], slices.Max(track.Posture[:])))
	if track.Posture[posture] == 0 && track.Box.W > track.Box.H { // from a detector without postures
		posture = detect.Lying
	}
	box := inCells(track.Box)
	for _, s := range shapes[posture] {
		x1, y1, dx, dy := box.X+s.x1*box.W, box.Y+s.y1*box.H, (s.x2-s.x1)*box.W, (s.y2-s.y1)*box.H
		radius := s.radius * box.Size()
		for row := range o {
			for column := range o[row] {
				x, y := float64(column)+0.5-x1, float64(row)+0.5-y1
				along := min(max((x*dx+y*dy)/max(dx*dx+dy*dy, 1e-9), 0), 1)
				x, y = x-along*dx, y-along*dy
				o[row][column] = o[row][column] || x*x+y*y <= radius*radius
			}
		}
	}
	return o
}

// inCells returns where a box is among the cells of its outline.
func inCells(box detect.Box) detect.Box {
	perPixel := cells / detect.OutlineArea(box).W
	return detect.BoxAround(cells/2, cells/2, box.W*perPixel, box.H*perPixel)
}

// showsABody reports whether an outline reaches along most of its box, and neither leaves it empty nor fills it
// as a change of light does. It asks less of one that did so before, so that a figure does not flicker.
func showsABody(o *detect.Outline, box detect.Box, before bool) bool {
	leastArea, leastLength, mostArea := 0.28, 0.8, 1.1
	if before {
		leastArea, leastLength = 0.2, 0.65
	}
	var rows, columns [cells]float64
	var area, length float64
	for y := range o {
		for x, covered := range o[y] {
			if covered {
				area, rows[y], columns[x] = area+1, 1, 1
			}
		}
	}
	if box.W > box.H {
		rows = columns
	}
	for _, reached := range rows {
		length += reached
	}
	box = inCells(box)
	area /= max(box.Area(), 1)
	return area >= leastArea && area <= mostArea && length >= leastLength*box.Size()
}
