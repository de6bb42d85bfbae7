package viewbridge

import "math"

// svm is a support vector machine's dual solution: f(x) = Σ coefficient[i]·k(xᵢ, x) + bias.
type svm struct {
	coefficient []float64 // αᵢyᵢ
	bias        float64
	dual        float64 // Σα − ½αᵀQα
}

// solveSVM maximises the dual by sequential minimal optimisation, choosing each pair by its
// second-order gain (Fan, Chen and Lin 2005). kernel is n×n. limit[i] is yᵢ times αᵢ's upper
// bound. It starts from the coefficients of from, which may be nil.
func solveSVM(kernel []float32, limit, from []float64, tolerance float64) svm {
	n := len(limit)
	s := svm{coefficient: make([]float64, n)}
	copy(s.coefficient, from)
	a, row := s.coefficient, func(i int) []float32 { return kernel[i*n:][:n] }
	low, high, gradient := make([]float64, n), make([]float64, n), make([]float64, n) // yᵢ − Σⱼ aⱼKᵢⱼ
	for i, l := range limit {
		low[i], high[i], gradient[i] = min(l, 0), max(l, 0), math.Copysign(1, l)
	}
	for i, v := range a {
		if v != 0 {
			for t, k := range row(i) {
				gradient[t] -= v * float64(k)
			}
		}
	}
	for range 100 * n {
		i, most := 0, math.Inf(-1)
		for t, g := range gradient {
			if g > most && a[t] < high[t] {
				i, most = t, g
			}
		}
		j, least, gain, step, ki := 0, most, 0.0, 0.0, row(i)
		for t, g := range gradient {
			if g < most && a[t] > low[t] {
				least = min(least, g)
				// Each kernel here is 1 on its diagonal.
				if curvature := max(2-2*float64(ki[t]), 1e-9); (most-g)*(most-g) > gain*curvature {
					j, gain, step = t, (most-g)*(most-g)/curvature, (most-g)/curvature
				}
			}
		}
		if s.bias = (most + least) / 2; most-least < tolerance {
			break
		}
		step = min(step, high[i]-a[i], a[j]-low[j])
		a[i], a[j] = min(a[i]+step, high[i]), max(a[j]-step, low[j])
		for t, k := range row(j) {
			gradient[t] -= step * float64(ki[t]-k)
		}
	}
	for i, v := range a {
		s.dual += (math.Abs(v) + v*gradient[i]) / 2
	}
	return s
}
