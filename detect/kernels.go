package detect

// The hot loops in plain Go. Where the processor allows, kernels_amd64.go puts vector twins in their place.
var (
	halve       = halvePlain
	interpolate = interpolatePlain
	moments     = momentsPlain
	interleave  = interleavePlain
	subtract    = subtractPlain
)

// halvePlain writes the mean of each 2×2 block of two rows.
func halvePlain(dst, above, below []byte) {
	for x := range dst {
		dst[x] = byte((int(above[2*x]) + int(above[2*x+1]) + int(below[2*x]) + int(below[2*x+1]) + 2) >> 2)
	}
}

// tap is an output column or row of a bilinear crop: the two that it lies between, and the second's share.
type tap struct {
	first, second int32
	weight        float32
}

// blending is the work of one bilinear crop.
type blending struct {
	dst           []float32
	src           []byte
	stride, width int // of src
	columns, rows []tap
}

func interpolatePlain(b *blending) { interpolateFrom(b, 0) }

// interpolateFrom leaves out the columns before the given one.
func interpolateFrom(b *blending, column int) {
	columns := b.columns[column:]
	for y, row := range b.rows {
		above, below := b.src[int(row.first)*b.stride:], b.src[int(row.second)*b.stride:]
		out := b.dst[y*len(b.columns)+column:][:len(columns)]
		for x, t := range columns {
			upper, lower := float32(above[t.first]), float32(below[t.first])
			upper += (float32(above[t.second]) - upper) * t.weight
			lower += (float32(below[t.second]) - lower) * t.weight
			out[x] = upper + (lower-upper)*row.weight
		}
	}
}

func momentsPlain(values []float32) (sum, squares float64) {
	for _, value := range values {
		sum, squares = sum+float64(value), squares+float64(value*value)
	}
	return sum, squares
}

// interleavePlain writes a row of the network's input: by turns, luma less shift times gain, and foreground from 0 to 1.
func interleavePlain(dst, luma, foreground []float32, shift, gain float32) {
	for x, value := range luma {
		dst[2*x], dst[2*x+1] = (value-shift)*gain, min(foreground[x]*(1.0/fullForeground), 1)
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
