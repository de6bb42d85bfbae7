// Package conv computes one layer of a convolutional network, with the widest vectors that the
// processor has. It is apart from package detect so that it builds without cgo, and so can be
// tested for another processor under emulation.
package conv

const (
	// Lanes is how many outputs make a group.
	Lanes = 16
	// Batch is how many pixels are computed together.
	Batch = 6
)

// Layer is one convolution over all of its pixels. Nothing checks that the offsets are within the slices.
type Layer struct {
	Dst, Src []float32
	// Weights are by group, row, value and lane. Bias has one for each output, in whole groups.
	Weights, Bias []float32
	// To and From say where each pixel starts in Dst and Src. Their length is a multiple of Batch, and not 0.
	To, From []int32
	// A pixel reads Rows runs of Run consecutive values, Stride values apart. Run is even.
	Rows, Run, Stride int
	// Floor is the least output: 0 for ReLU.
	Floor float32
}

// kernel is one way to compute a layer that has at most so many groups.
type kernel struct {
	name   string
	groups int
	run    func(*Layer)
}

// kernels are those that this processor can run, slowest first. All that fuse multiplying and adding round alike.
var kernels = []kernel{{"plain", 1, convolvePlain}}

// Convolve writes the layer's outputs.
func (l *Layer) Convolve() { l.convolveWith(kernels[len(kernels)-1]) }

func (l *Layer) convolveWith(k kernel) {
	dst, weights, bias := l.Dst, l.Weights, l.Bias
	for first := 0; first < len(bias); first += k.groups * Lanes {
		l.Dst, l.Weights, l.Bias = dst[first:], weights[first*l.Rows*l.Run:], bias[first:min(first+k.groups*Lanes, len(bias))]
		k.run(l)
	}
	l.Dst, l.Weights, l.Bias = dst, weights, bias
}

func convolvePlain(l *Layer) {
	for pixel, to := range l.To {
		sum, weights := [Lanes]float32(l.Bias), l.Weights
		for row := range l.Rows {
			for _, value := range l.Src[int(l.From[pixel])+row*l.Stride:][:l.Run] {
				if value != 0 {
					for lane, weight := range (*[Lanes]float32)(weights) {
						sum[lane] += value * weight
					}
				}
				weights = weights[Lanes:]
			}
		}
		for lane, value := range sum {
			l.Dst[int(to)+lane] = max(value, l.Floor)
		}
	}
}
