package viewbridge

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// stops is L, the number of virtual views between the source and the target.
const stops = 10

// views holds A_S and A_T, each D×d with orthonormal columns.
type views struct{ source, target *mat.Dense }

// mixing returns the 2d × d(L+2) matrix M for which [A_S, A_T]·M = [A_S, A_λ1, …, A_λL, A_T].
// It is equation 1, with the square root that the paper's denominator lacks.
func (v views) mixing() *mat.Dense {
	_, d := v.source.Dims()
	m := mat.NewDense(2*d, d*(stops+2), nil)
	for i := range d {
		cosine := mat.Dot(v.source.ColView(i), v.target.ColView(i))
		for stop := range stops + 2 {
			lambda := float64(stop) / (stops + 1)
			norm := math.Sqrt(lambda*lambda + (1-lambda)*(1-lambda) + 2*lambda*(1-lambda)*cosine)
			m.Set(i, stop*d+i, (1-lambda)/norm)
			m.Set(d+i, stop*d+i, lambda/norm)
		}
	}
	return m
}

// ends returns B = [A_S, A_T].
func (v views) ends() *mat.Dense {
	var b mat.Dense
	b.Augment(v.source, v.target)
	return &b
}

// path returns the D × d(L+2) matrix that makes equation 2's cross-view feature of a row.
func (v views) path() *mat.Dense { return product(v.ends(), v.mixing()) }

// embedding returns a D×2d matrix whose features are as far apart as the path's, whose rank
// is 2d at most. A Gaussian kernel sees only distances, and costs a sixth as much on these.
func (v views) embedding() *mat.Dense {
	var svd mat.SVD
	svd.Factorize(v.path(), mat.SVDThinU)
	var u mat.Dense
	svd.UTo(&u)
	rows, rank := u.Dims()
	_, d := v.source.Dims()
	rank = min(rank, 2*d)
	return product(u.Slice(0, rows, 0, rank), mat.NewDiagDense(rank, svd.Values(nil)[:rank]))
}

// orthonormalise makes a's columns orthonormal in place, by Gram and Schmidt. That is the QR
// retraction with R's diagonal positive, so no column turns round. A column that depends on
// those before it becomes zero.
func orthonormalise(a *mat.Dense) *mat.Dense {
	columns := mat.DenseCopyOf(a.T())
	for j := range columns.RawMatrix().Rows {
		column := columns.RawRowView(j)
		length := floats.Norm(column, 2)
		for k := range j {
			floats.AddScaled(column, -floats.Dot(column, columns.RawRowView(k)), columns.RawRowView(k))
		}
		if left := floats.Norm(column, 2); left > 1e-8*length {
			floats.Scale(1/left, column)
		} else {
			clear(column)
		}
	}
	a.Copy(columns.T())
	return a
}

func product(a, b mat.Matrix) *mat.Dense {
	var c mat.Dense
	c.Mul(a, b)
	return &c
}

// addScaled sets a to a + k·b.
func addScaled(a *mat.Dense, k float64, b *mat.Dense) {
	for i := range a.RawMatrix().Rows {
		floats.AddScaled(a.RawRowView(i), k, b.RawRowView(i))
	}
}
