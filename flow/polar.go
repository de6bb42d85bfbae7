package flow

import "math"

const (
	sectors       = 8
	regions       = 2 * sectors // an inner and an outer ring
	bins          = 16
	polarChannels = regions * bins
)

// PaperChannels start each row: the polar histograms of the gradient and the flow.
const PaperChannels = 2 * polarChannels

// stillEdge is the weight of an edge that does not move, beside 1 for one that does. Most such edges are the room's.
const stillEdge = 0.1

// polarGradient is half of the paper's descriptor: in each of 16 polar regions, a histogram
// of the gradient's direction, weighted by magnitude.
type polarGradient struct{}

func (polarGradient) describe(dst []float32, s *sighting) {
	total := float32(1)
	for i := range s.field {
		c := &s.field[i]
		edge := sqrt(c.xx+c.yy) * (stillEdge + c.moving)
		// The tensor doubles the angle, so dark on light and light on dark are the same edge.
		dst[int(regionOf[i])*bins+direction(c.xx-c.yy, 2*c.xy)] += edge
		total += edge
	}
	takeRoots(dst, 1/total)
}

// polarFlow is the other half: the same histograms of the flow.
type polarFlow struct{}

func (polarFlow) describe(dst []float32, s *sighting) {
	for i := range s.field {
		c := &s.field[i]
		dst[int(regionOf[i])*bins+direction(c.u, c.v)] += c.moving * c.speed
	}
	takeRoots(dst, 1.0/cells)
}

// takeRoots evens a histogram out, so that least squares is not ruled by its largest values.
func takeRoots(histogram []float32, scale float32) {
	for i, v := range histogram {
		histogram[i] = sqrt(v * scale)
	}
}

// regionOf gives each cell's polar region.
var regionOf = func() (table [cells]uint8) {
	for i := range table {
		x, y := float64(i%grid)-(grid-1)/2.0, float64(i/grid)-(grid-1)/2.0
		table[i] = uint8(turn(2*x, y, sectors))
		if math.Hypot(2*x, y) > grid/4 {
			table[i] += sectors
		}
	}
	return table
}()

// turn returns which of n equal sectors holds a vector. The first is centred on the x axis.
func turn(x, y float64, n int) int {
	return (int(math.Round(math.Atan2(y, x)/(2*math.Pi)*float64(n))) + n) % n
}

// slopes is the resolution of binOf: about a degree.
const slopes = 128

// binOf maps the sign of x, and y/(|x|+|y|), to a bin. It spares an arctangent for each cell.
var binOf = func() (table [2][2 * slopes]uint8) {
	for i := range table[0] {
		y := (float64(i)+0.5)/slopes - 1
		x := 1 - math.Abs(y)
		table[0][i], table[1][i] = uint8(turn(x, y, bins)), uint8(turn(-x, y, bins))
	}
	return table
}()

func direction(x, y float32) int {
	slope := y / (abs(x) + abs(y) + 1e-12)
	return int(binOf[math.Float32bits(x)>>31][uint8((slope+1)*(slopes-0.01))])
}
