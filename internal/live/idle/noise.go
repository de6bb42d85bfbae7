package idle

import "math"

const (
	// A cell stands out when it is over its usual value, with localMargin to spare, by leastResidue grey levels
	// and by spreads standard deviations. Noise is sparse, since an encoder skips most of it, so these are many.
	localMargin, leastResidue, spreads = 1.5, 0.8, 6
	// Over mostResidue it always does, so that no part of the view can become blind.
	mostResidue = 8
	clearFactor = 2
	noiseMemory = 16 // looks
	// The first guess at the variance counts as this many looks. A clean stream soon shows it to be too dull.
	firstLooks = 2

	leastVariance, firstVariance, mostVariance = 0.01, 0.06, 0.12
	// Noise over hidingVariance would hide a small person, so such a stream does not idle.
	hidingVariance = 0.1
)

// noise learns what an encoder adds to each cell of a still view.
type noise struct {
	usual    []float32
	variance float32 // about the usual, over all cells
	looks    float32 // that the variance is a mean of
}

func newNoise(cells int, contrast float32) noise {
	return noise{usual: make([]float32, cells), variance: firstVariance * contrast * contrast, looks: firstLooks}
}

// clean reports whether the encoder skips nearly all noise, so that any mark is rare.
func (n *noise) clean() bool { return n.variance < leastVariance }

// mark is a cell that stood out.
type mark struct {
	cell  int
	clear bool // by a factor that noise seldom reaches
}

// standOut appends the cells whose values are beyond the noise, and learns from them all. Contrast is the view's.
func (n *noise) standOut(cells []mark, values []float32, contrast float32) []mark {
	margin := leastResidue*contrast + spreads*float32(math.Sqrt(float64(n.variance)))
	var squares float32
	for cell, value := range values {
		limit := min(localMargin*n.usual[cell]+margin, mostResidue)
		if value > limit {
			cells = append(cells, mark{cell, value > clearFactor*limit})
		}
		off := min(value, limit) - n.usual[cell]
		n.usual[cell] += off / noiseMemory
		squares += off * off
	}
	n.looks = min(n.looks+1, noiseMemory)
	// One wild frame must not dull the next looks.
	n.variance += (min(squares/float32(len(values)), 2*n.variance+leastVariance, mostVariance) - n.variance) / n.looks
	return cells
}
