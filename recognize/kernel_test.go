package recognize

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"watchd/flow"
)

func TestKernelsAgreeWithTheirPlainTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := func(n int) []float32 {
		v := make([]float32, n)
		for i := range v {
			v[i] = random.Float32() - 0.5
		}
		return v
	}
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }
	for _, n := range []int{lanes, 5 * lanes, block} {
		u, x, beta := values(n), values(n+flow.T-1), [Inputs]float32(values(Inputs))
		var got, want [flow.T]float32
		correlate(&got, u, x)
		if correlatePlain(&want, u, x); !slices.EqualFunc(got[:], want[:], near) {
			t.Errorf("correlate of %d = %v, want %v", n, got, want)
		}
		f := slices.Clone(u)
		boost(f, x, &beta)
		if boostPlain(u, x, &beta); !slices.EqualFunc(f, u, near) {
			t.Errorf("boost of %d differs", n)
		}
	}
}
