package detect

import "image"

const (
	// OutlineCells is the side of an Outline. A cell is about 5 cm of a whole body: enough for a limb, and too little for a face.
	OutlineCells = 40

	outlineSide    = 1.25 // of the box's Size, so that the cells at the edge stay empty
	outlineMargin  = 0.05 // of the box's Size: how far beyond the box foreground still counts
	outlineSamples = 3    // along each side of a cell
	outlineShare   = 0.3  // of the samples about a cell that must be foreground
)

// Outline says which cells of a square about a person they cover, by row and column.
// It is one piece, with no shades and no holes, so it shows nothing of what is inside.
type Outline [OutlineCells][OutlineCells]bool

// OutlineArea returns the square that the Outline of a box covers.
func OutlineArea(box Box) Box {
	x, y := box.Centre()
	return BoxAround(x, y, outlineSide*box.Size(), outlineSide*box.Size())
}

// Outline returns the foreground at a box in the last frame. It is empty or partial for
// someone who looks like the background, or has kept still since the first frame.
func (t *Tracker) Outline(box Box) (o Outline) {
	var counts [OutlineCells][OutlineCells]int
	b, area := &t.background, OutlineArea(box)
	near := b.pixels(box.Grown(outlineMargin * box.Size()))
	pixel := func(origin float64, sample int) int {
		return int(origin+(float64(sample)+0.5)*area.W/(OutlineCells*outlineSamples)) >> b.level
	}
	for row := range OutlineCells * outlineSamples {
		y := pixel(area.Y, row)
		for column := range OutlineCells * outlineSamples {
			if x := pixel(area.X, column); image.Pt(x, y).In(near) && b.foreground.Pix[b.foreground.PixOffset(x, y)] > clearChange {
				counts[row/outlineSamples][column/outlineSamples]++
			}
		}
	}
	for y := 1; y < OutlineCells-1; y++ {
		for x := 1; x < OutlineCells-1; x++ {
			around := 4*counts[y][x] + counts[y-1][x] + counts[y+1][x] + counts[y][x-1] + counts[y][x+1]
			o[y][x] = float64(around) > outlineShare*8*outlineSamples*outlineSamples
		}
	}
	o = o.largestPiece()
	var outside Outline
	o.flood(&outside, 0, 0, false)
	return outside.inverse()
}

// largestPiece leaves out the specks about a body.
func (o *Outline) largestPiece() (piece Outline) {
	var seen Outline
	var start image.Point
	most := 0
	for y := range o {
		for x := range o[y] {
			if size := o.flood(&seen, x, y, true); size > most {
				most, start = size, image.Pt(x, y)
			}
		}
	}
	o.flood(&piece, start.X, start.Y, true)
	return piece
}

// flood marks the cells that can be reached from one through cells of a value, and counts them.
func (o *Outline) flood(marks *Outline, x, y int, value bool) int {
	if min(x, y) < 0 || max(x, y) >= OutlineCells || o[y][x] != value || marks[y][x] {
		return 0
	}
	marks[y][x] = true
	return 1 + o.flood(marks, x-1, y, value) + o.flood(marks, x+1, y, value) + o.flood(marks, x, y-1, value) + o.flood(marks, x, y+1, value)
}

func (o *Outline) inverse() (inverse Outline) {
	for y := range o {
		for x := range o[y] {
			inverse[y][x] = !o[y][x]
		}
	}
	return inverse
}

// Scaled returns the box in a picture that is so many times as large.
func (b Box) Scaled(by float64) Box { return Box{b.X * by, b.Y * by, b.W * by, b.H * by} }
