package conv

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomLayer(r *rand.Rand, pixels, groups, rows, run int) *Layer {
	values := func(n int) []float32 {
		all := make([]float32, n)
		for i := range all {
			all[i] = float32(r.NormFloat64())
		}
		return all
	}
	l := &Layer{Rows: rows, Run: run, Stride: run + r.IntN(9), Floor: -float32(r.IntN(3)), Bias: values(groups * Lanes)}
	l.Src, l.Weights, l.Dst = values(rows*l.Stride+pixels), values(len(l.Bias)*rows*run), values(pixels*(len(l.Bias)+1))
	for i, place := range r.Perm(pixels) {
		l.To, l.From = append(l.To, int32(place*(len(l.Bias)+1))), append(l.From, int32(i))
	}
	return l
}

func TestEachKernelMatchesThePlainOne(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		want := randomLayer(r, Batch*(1+r.IntN(3)), 1+r.IntN(7), 1+r.IntN(3), 2+2*r.IntN(9))
		before := slices.Clone(want.Dst)
		want.convolveWith(kernels[0])
		for _, k := range kernels[1:] {
			got := *want
			got.Dst = slices.Clone(before)
			got.convolveWith(k)
			if !slices.EqualFunc(got.Dst, want.Dst, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
				t.Fatalf("%s:\ngot  %v\nwant %v", k.name, got.Dst, want.Dst)
			}
		}
	}
}

// BenchmarkConvolve is one of the detector's middle layers, on a standing person.
func BenchmarkConvolve(b *testing.B) {
	l := randomLayer(rand.New(rand.NewPCG(2, 2)), 60, 3, 3, 3*48)
	for i, value := range l.Src {
		l.Src[i] = max(value, 0)
	}
	for _, k := range kernels {
		b.Run(k.name, func(b *testing.B) {
			for b.Loop() {
				l.convolveWith(k)
			}
		})
	}
}
