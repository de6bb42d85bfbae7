package recognize

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"watchd/flow"
)

// Inputs is the length of a learner's input: a channel's T values and a constant 1.
const Inputs = flow.T + 1

// Learner is one round's linear model of one channel over time.
type Learner struct {
	_       struct{} `cbor:",toarray"`
	Channel int
	// Weights is β, restated for the channel's raw values. Model.Solve sets it.
	Weights [Inputs]float32
	// Sums is behind a pointer so that scoring reads only what it needs. Clones share it.
	Sums *Sums
}

// Sums is all that a learner needs of its data, whose weights add up to 1 after training.
type Sums struct {
	_ struct{} `cbor:",toarray"`
	// P is the upper triangle of XᵀX, row by row.
	P [Inputs * (Inputs + 1) / 2]float32
	// S is XᵀU, where U is the residual that the earlier rounds left.
	S [Inputs]float32
}

// Solve returns the learner for a channel with β = Shrink × (P + Ridge)⁻¹s.
func (m *Model) Solve(channel int, sums *Sums) Learner {
	var f factor
	f.set(sums, m.Ridge)
	return m.learner(channel, sums, f.solve(&sums.S))
}

func (m *Model) learner(channel int, sums *Sums, beta [Inputs]float64) Learner {
	l := Learner{Channel: channel, Sums: sums}
	bias := m.Shrink * beta[flow.T]
	for t := range flow.T {
		l.Weights[t] = float32(m.Shrink*beta[t]) * m.Scale[channel]
		bias -= float64(l.Weights[t]) * float64(m.Mean[channel])
	}
	l.Weights[flow.T] = float32(bias)
	return l
}

// factor is the Cholesky factor of a Gram matrix and its ridge.
type factor struct {
	upper [Inputs * Inputs]float64
	ok    bool
}

func (f *factor) set(sums *Sums, ridge float64) {
	p := sums.P[:]
	for i := range Inputs {
		for k := i; k < Inputs; k++ {
			f.upper[i*Inputs+k], p = float64(p[0]), p[1:]
		}
		if i < flow.T { // the constant needs none
			f.upper[i*Inputs+i] += ridge
		}
	}
	_, f.ok = lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: Inputs, Stride: Inputs, Data: f.upper[:]})
}

// solve returns P⁻¹s, or zeros if P could not be factored.
func (f *factor) solve(s *[Inputs]float32) (beta [Inputs]float64) {
	if !f.ok {
		return beta
	}
	for i, v := range s {
		beta[i] = float64(v)
	}
	u := blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: Inputs, Stride: Inputs, Data: f.upper[:]}
	x := blas64.Vector{N: Inputs, Inc: 1, Data: beta[:]}
	blas64.Trsv(blas.Trans, u, x)
	blas64.Trsv(blas.NoTrans, u, x)
	return beta
}
