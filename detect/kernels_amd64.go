package detect

import "golang.org/x/sys/cpu"

// vector is the number of float32 values in an AVX2 register.
const vector = 8

func init() {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return
	}
	halve, interpolate, moments, interleave, subtract = halveWide, interpolateWide, momentsWide, interleaveWide, subtractAVX2
}

func halveWide(dst, above, below []byte) {
	const step = 32
	whole := len(dst) / step * step
	halveAVX2(dst[:whole], above, below)
	halvePlain(dst[whole:], above[2*whole:], below[2*whole:])
}

// reach is the bytes of a row that one load brings, for half a vector of columns.
const reach = 16

// strip is a vector of a crop's columns, in the form that a byte shuffle takes. That is several times faster than a gather.
type strip struct {
	start  [2]int // of each half's load
	pick   [vector]uint32
	weight [vector]float32
}

// set reports whether each half of the columns lies within reach.
func (s *strip) set(columns []tap, width int) bool {
	const half, zeros = vector / 2, 0x80808000
	for h := range s.start {
		ends := [2]tap{columns[h*half], columns[h*half+half-1]}
		s.start[h] = min(int(min(ends[0].first, ends[1].first)), width-reach)
		if s.start[h] < 0 || int(max(ends[0].second, ends[1].second)) >= s.start[h]+reach {
			return false
		}
	}
	for i, t := range columns {
		s.pick[i], s.weight[i] = zeros|uint32(int(t.first)-s.start[i/half]), t.weight
	}
	return true
}

func interpolateWide(b *blending) {
	var s strip
	done := 0
	for len(b.rows) > 0 && len(b.columns) >= vector && done < len(b.columns) {
		first := min(done, len(b.columns)-vector) // the last strip overlaps the one before
		if !s.set(b.columns[first:][:vector], b.width) {
			break
		}
		interpolateAVX2(b, &s, first)
		done = first + vector
	}
	if done < len(b.columns) {
		interpolateFrom(b, done)
	}
}

func momentsWide(values []float32) (sum, squares float64) {
	whole := len(values) / vector * vector
	var sums [2][4]float64
	momentsAVX2(values[:whole], &sums)
	sum, squares = momentsPlain(values[whole:])
	for i := range sums[0] {
		sum, squares = sum+sums[0][i], squares+sums[1][i]
	}
	return sum, squares
}

func interleaveWide(dst, luma, foreground []float32, shift, gain float32) {
	whole := len(luma) / vector * vector
	interleaveAVX2(dst, luma[:whole], foreground, &[4]float32{shift, gain, 1.0 / fullForeground, 1})
	interleavePlain(dst[2*whole:], luma[whole:], foreground[whole:], shift, gain)
}

//go:noescape
func halveAVX2(dst, above, below []byte)

//go:noescape
func interpolateAVX2(b *blending, s *strip, column int)

//go:noescape
func momentsAVX2(values []float32, sums *[2][4]float64)

//go:noescape
func interleaveAVX2(dst, luma, foreground []float32, terms *[4]float32)

//go:noescape
func subtractAVX2(r *subtraction)
