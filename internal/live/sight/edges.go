package sight

import (
	"image"
	"math"
)

// faintEdge is the slope, as a share of the luma around it, at which an edge counts half.
const faintEdge = 0.06

// edges holds each cell's edge as a vector of up to unit length, at twice the edge's angle. That leaves
// out which side is brighter and by how much, so a room has much the same edges by day, lamp and infrared.
type edges [gridHeight][gridWidth][2]float32

func (e *edges) measure(g *grid, hidden *mask) {
	*e = edges{}
	for y := 1; y < gridHeight-1; y++ {
		above, row, below := &g[y-1], &g[y], &g[y+1]
		for x := 1; x < gridWidth-1; x++ {
			if hidden[y][x] {
				continue
			}
			across := (above[x+1] + 2*row[x+1] + below[x+1] - above[x-1] - 2*row[x-1] - below[x-1]) / 4
			down := (below[x-1] + 2*below[x] + below[x+1] - above[x-1] - 2*above[x] - above[x+1]) / 4
			faint := faintEdge * max(row[x], dim)
			scale := across*across + down*down + faint*faint
			e[y][x] = [2]float32{(across*across - down*down) / scale, 2 * across * down / scale}
		}
	}
}

// match returns the correlation of the edges with others that are shifted by some cells, where they overlap.
func (e *edges) match(other *edges, shift image.Point) float64 {
	all := image.Rect(0, 0, gridWidth, gridHeight)
	both := all.Intersect(all.Sub(shift))
	var product, squares, otherSquares, u, v, otherU, otherV float32
	for y := both.Min.Y; y < both.Max.Y; y++ {
		others := other[y+shift.Y][both.Min.X+shift.X:]
		for x, a := range e[y][both.Min.X:both.Max.X] {
			b := others[x]
			product, squares, otherSquares = product+a[0]*b[0]+a[1]*b[1], squares+a[0]*a[0]+a[1]*a[1], otherSquares+b[0]*b[0]+b[1]*b[1]
			u, v, otherU, otherV = u+a[0], v+a[1], otherU+b[0], otherV+b[1]
		}
	}
	n := float32(both.Dx() * both.Dy())
	spread := float64(squares-(u*u+v*v)/n) * float64(otherSquares-(otherU*otherU+otherV*otherV)/n)
	if spread <= 0 {
		return 0
	}
	return float64(product-(u*otherU+v*otherV)/n) / math.Sqrt(spread)
}

// bestShift returns the shift, up to reach cells each way, at which other edges match best.
func (e *edges) bestShift(other *edges, reach image.Point) (best image.Point, score float64) {
	for y := -reach.Y; y <= reach.Y; y++ {
		for x := -reach.X; x <= reach.X; x++ {
			if s := e.match(other, image.Pt(x, y)); s > score {
				best, score = image.Pt(x, y), s
			}
		}
	}
	return best, score
}

// blend moves the edges a share of the way towards others.
func (e *edges) blend(other *edges, share float32) {
	for y := range e {
		for x := range e[y] {
			a, b := &e[y][x], other[y][x]
			a[0], a[1] = a[0]+share*(b[0]-a[0]), a[1]+share*(b[1]-a[1])
		}
	}
}

const packedEdges = gridWidth * gridHeight * 2

func (e *edges) pack() []byte {
	packed := make([]byte, 0, packedEdges)
	for y := range e {
		for _, a := range e[y] {
			packed = append(packed, byte(int8(a[0]*math.MaxInt8)), byte(int8(a[1]*math.MaxInt8)))
		}
	}
	return packed
}

// unpack takes packedEdges bytes.
func (e *edges) unpack(packed []byte) {
	for i, b := range packed {
		e[i/2/gridWidth][i/2%gridWidth][i%2] = float32(int8(b)) / math.MaxInt8
	}
}
