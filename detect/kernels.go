package detect

// The hot loops in plain Go. Where the processor allows, kernels_amd64.go puts vector twins in their place.
var (
	halve    = halvePlain
	subtract = subtractPlain
	convolve = convolvePlain
)

// halvePlain writes the mean of each 2×2 block of two rows.
func halvePlain(dst, above, below []byte) {
	for x := range dst {
		dst[x] = byte((int(above[2*x]) + int(above[2*x+1]) + int(below[2*x]) + int(below[2*x+1]) + 2) >> 2)
	}
}

// subtraction is one row of the background's work. Its length is a multiple of rowAlign.
type subtraction struct {
	current, previous, held []byte   // read; held is 255 under a person and 0 elsewhere
	mean, noise             []byte   // moved one step toward what is seen
	foreground              []byte   // written
	cells                   []uint64 // added to: for each 8 pixels, foreground in the low half and movement in the high
	noiseStep               byte     // 1 to learn the noise on this frame, or 0
}

// subtractPlain is a sigma-delta filter: steps of one level make mean and noise running medians.
func subtractPlain(r *subtraction) {
	for x, value := range r.current {
		difference, limit := distance(value, r.mean[x]), max(r.noise[x], leastNoise)
		r.foreground[x] = difference - min(difference, limit)
		if r.foreground[x] > clearChange {
			r.cells[x/cellSide]++
		}
		if distance(value, r.previous[x]) > limit+clearChange {
			r.cells[x/cellSide] += 1 << 32
		}
		if r.held[x] == 0 || r.foreground[x] == 0 {
			r.mean[x] = toward(r.mean[x], value, 1)
			r.noise[x] = toward(r.noise[x], byte(min(3*int(difference), mostNoise)), r.noiseStep)
		}
	}
}

func distance(a, b byte) byte { return max(a, b) - min(a, b) }

func toward(from, to, step byte) byte {
	if to > from {
		return from + step
	}
	return from - min(from-to, step)
}

const (
	lanes = 16 // outputs that convolve computes together
	batch = 6  // pixels that it computes together
)

// convolution is one group of lanes outputs of a layer, over all of its pixels.
type convolution struct {
	dst, src      []float32
	weights, bias []float32
	to, from      []int32 // where each pixel starts in dst and src; the length is a multiple of batch
	rows, run     int     // a pixel reads rows runs of consecutive values; run is even
	stride        int     // values between those runs
	floor         float32 // 0 for ReLU
}

func convolvePlain(c *convolution) {
	for pixel, to := range c.to {
		sum, weights := [lanes]float32(c.bias), c.weights
		for row := range c.rows {
			for _, value := range c.src[int(c.from[pixel])+row*c.stride:][:c.run] {
				if value != 0 {
					for lane, weight := range (*[lanes]float32)(weights) {
						sum[lane] += value * weight
					}
				}
				weights = weights[lanes:]
			}
		}
		for lane, value := range sum {
			c.dst[int(to)+lane] = max(value, c.floor)
		}
	}
}
