package recognize

import "watchd/flow"

// lanes is the vector kernels' width. Their inputs' lengths are multiples of it.
const lanes = 8

// correlatePlain sets dst[t] to the sum over i of u[i]·x[i+t].
func correlatePlain(dst *[flow.T]float32, u, x []float32) {
	var s0, s1, s2, s3, s4, s5, s6, s7, s8, s9 float32
	for i, v := range u {
		w := (*[flow.T]float32)(x[i:])
		s0, s1, s2, s3, s4 = s0+v*w[0], s1+v*w[1], s2+v*w[2], s3+v*w[3], s4+v*w[4]
		s5, s6, s7, s8, s9 = s5+v*w[5], s6+v*w[6], s7+v*w[7], s8+v*w[8], s9+v*w[9]
	}
	*dst = [...]float32{s0, s1, s2, s3, s4, s5, s6, s7, s8, s9}
}

// boostPlain adds a learner's output on x[i:i+T] to f[i], and clips it.
func boostPlain(f, x []float32, beta *[Inputs]float32) {
	for i := range f {
		sum := f[i] + beta[flow.T]
		for t, v := range (*[flow.T]float32)(x[i:]) {
			sum += beta[t] * v
		}
		f[i] = clip(sum)
	}
}
