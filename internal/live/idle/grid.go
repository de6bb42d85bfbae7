package idle

import (
	"image"
	"slices"

	"watchd/detect"
)

const (
	// A cell has cellSamples×cellSamples samples, and a grid up to mostColumns cells across.
	// Up to 720p a cell is 16 pixels wide, like the smallest person whom the detector finds.
	leastStride = 2
	cellSamples = 8
	mostColumns = 80

	// A well-lit view spans fullContrast grey levels or more.
	fullContrast, leastContrast = 128, 0.25
)

// grid holds one value for each square cell of a picture.
type grid struct {
	values        []float32
	columns, rows int
	side          int // pixels
}

// measure sets each cell to the mean distance of its luma from a level.
func (g *grid) measure(img *image.YCbCr, level int) {
	size := img.Rect.Size()
	stride := max((max(size.X, size.Y)-1)/(mostColumns*cellSamples)+1, leastStride)
	g.side = stride * cellSamples
	g.columns, g.rows = size.X/g.side, size.Y/g.side
	g.values = append(g.values[:0], make([]float32, g.columns*g.rows)...)
	var away [256]uint8
	for luma := range away {
		away[luma] = uint8(max(luma-level, level-luma))
	}
	for y := range g.rows * cellSamples {
		row, cells := img.Y[y*stride*img.YStride:], g.values[y/cellSamples*g.columns:][:g.columns]
		for c := range cells {
			s := row[c*g.side:][:7*stride+1]
			sum := int(away[s[0]]) + int(away[s[stride]]) + int(away[s[2*stride]]) + int(away[s[3*stride]]) +
				int(away[s[4*stride]]) + int(away[s[5*stride]]) + int(away[s[6*stride]]) + int(away[s[7*stride]])
			cells[c] += float32(sum) / (cellSamples * cellSamples)
		}
	}
}

// contrast returns how much of a well-lit view's range the cells span, up to 1. In a dim or hazy view
// a person differs from the room by that much less, and leaves as faint a trace.
func (g *grid) contrast() float32 {
	if len(g.values) == 0 {
		return 1
	}
	sorted := slices.Clone(g.values)
	slices.Sort(sorted)
	tail := len(sorted) / 20 // such as a lamp or a window
	return min(max((sorted[len(sorted)-1-tail]-sorted[tail])/fullContrast, leastContrast), 1)
}

// near reports whether two cells touch, or have one cell between them.
func (g *grid) near(a, b int) bool {
	across, down := a%g.columns-b%g.columns, a/g.columns-b/g.columns
	return max(across, -across, down, -down) <= 2
}

// under reports whether any of some boxes meets a cell.
func (g *grid) under(cell int, boxes []detect.Box) bool {
	side := float64(g.side)
	area := detect.Box{X: float64(cell%g.columns) * side, Y: float64(cell/g.columns) * side, W: side, H: side}
	return slices.ContainsFunc(boxes, func(box detect.Box) bool { return box.Intersect(area).Area() > 0 })
}
