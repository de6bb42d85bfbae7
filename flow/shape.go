package flow

// faintEdge is the squared gradient at which an edge counts half. Above it, contrast matters little.
const faintEdge = 40

// shape gives each zone's share of upright, level and slanting edges, moving or not.
// It is what tells of a person who keeps still.
type shape struct{}

func (shape) describe(dst []float32, s *sighting) {
	var z zoneSums
	for y := range grid {
		for x := range grid {
			c, zone := &s.field[y*grid+x], &z[zoneOf[y*grid+x]]
			weight := 1 / (c.xx + c.yy + faintEdge)
			straight, slant := weight*(c.xx-c.yy), weight*2*c.xy
			if x < grid/2 {
				slant = -slant
			}
			zone[0] += positive(straight)
			zone[1] += positive(-straight)
			zone[2] += positive(slant)
			zone[3] += positive(-slant)
		}
	}
	z.pool()
	total := 1 + z.whole()[0] + z.whole()[1] + z.whole()[2] + z.whole()[3]
	for i, sums := range z {
		for k, v := range sums {
			dst[4*i+k] = sqrt(v / total)
		}
	}
}
