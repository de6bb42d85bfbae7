package flow

const (
	// meanRate is each row's share of a running mean: a time constant near 3 s.
	meanRate = 0.025
	// peakFade is what remains of a peak after each row: a time constant near 5 s.
	peakFade = 0.985
	// tiny keeps a fading value from becoming denormal, which would slow every sum it is in.
	tiny = 1e-12
)

// remember moves running means toward the values of a track's nth row. While the track is
// young they are plain means, so they owe nothing to their starting value.
func remember(means, values []float32, rate float32, n int) {
	rate = max(rate, 1/float32(n))
	for j, v := range values {
		means[j] += rate * (v + tiny - means[j])
	}
}

// fade returns a peak after one more row.
func fade(peak, value float32) float32 { return larger(peak*peakFade, value+tiny) }

// larger is max for values that are not negative, without a branch or a test for NaN.
func larger(a, b float32) float32 { return (a + b + abs(a-b)) / 2 }

// positive is max(x, 0). The conversion rounds x: without it, arm64 fuses a caller's product
// into the sum, a negative x gives slightly less than 0, and the root of that is NaN.
func positive(x float32) float32 { return (float32(x) + abs(x)) / 2 }
