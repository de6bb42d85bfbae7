package viewbridge

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// shrinkage is the share of a covariance that is replaced by a sphere of the same size.
// Windows of one clip are nearly the same sample, so there are fewer samples than it seems.
const shrinkage = 0.3

// points holds samples as rows, with their classes. A class of unlabelled is not known.
type points struct {
	x     [][]float64
	class []int
}

const unlabelled = -1

func (p *points) add(x []float64, class int) { p.x, p.class = append(p.x, x), append(p.class, class) }

// where returns the samples whose class passes a test.
func (p points) where(test func(class int) bool) (some points) {
	for i, c := range p.class {
		if test(c) {
			some.add(p.x[i], c)
		}
	}
	return some
}

func (p points) of(class int) [][]float64 { return p.where(func(c int) bool { return c == class }).x }

func (p points) labelled() points { return p.where(func(c int) bool { return c != unlabelled }) }

func (p points) less(offset []float64) points { return points{less(p.x, offset), p.class} }

func (p points) and(q points) points {
	return points{append(p.x[:len(p.x):len(p.x)], q.x...), append(p.class[:len(p.class):len(p.class)], q.class...)}
}

func matrixOf(rows [][]float64) *mat.Dense {
	m := mat.NewDense(len(rows), len(rows[0]), nil)
	for i, row := range rows {
		m.SetRow(i, row)
	}
	return m
}

func meanOf(rows [][]float64) []float64 {
	mean := make([]float64, len(rows[0]))
	for _, row := range rows {
		floats.AddScaled(mean, 1/float64(len(rows)), row)
	}
	return mean
}

// less returns each row minus an offset.
func less(rows [][]float64, offset []float64) [][]float64 {
	out := make([][]float64, len(rows))
	for i, row := range rows {
		out[i] = floats.SubTo(make([]float64, len(row)), row, offset)
	}
	return out
}

// correlation returns the rows' second moment about zero, shrunk toward a sphere.
func correlation(rows [][]float64) *mat.Dense {
	x := matrixOf(rows)
	c := product(x.T(), x)
	c.Scale((1-shrinkage)/float64(len(rows)), c)
	sphere := floor + shrinkage/(1-shrinkage)*mat.Trace(c)/float64(len(rows[0]))
	for i := range rows[0] {
		c.Set(i, i, c.At(i, i)+sphere)
	}
	return c
}

func covariance(rows [][]float64) *mat.Dense { return correlation(less(rows, meanOf(rows))) }

// principal returns an orthonormal basis near the k directions in which the rows vary most,
// by subspace iteration: a full decomposition of a thousand channels would take seconds.
func principal(rows [][]float64, k int) *mat.Dense {
	x, random := matrixOf(less(rows, meanOf(rows))), rand.New(rand.NewPCG(1, 1))
	mix := mat.NewDense(len(rows), k, nil)
	mix.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, mix)
	basis := orthonormalise(product(x.T(), mix))
	return orthonormalise(product(x.T(), product(x, basis)))
}

// eigenvectors returns those of a symmetric matrix as rows, the largest first.
func eigenvectors(c *mat.Dense) [][]float64 {
	n, _ := c.Dims()
	var eigen mat.EigenSym
	eigen.Factorize(mat.NewSymDense(n, c.RawMatrix().Data), true)
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = mat.Col(nil, n-1-i, &vectors)
	}
	return rows
}

// start returns a view's first A: Fisher's directions for its labelled samples, of which
// there is one fewer than there are classes, and then principal ones.
func (p points) start(classes, d int) *mat.Dense {
	var within, means [][]float64
	for c := range classes {
		if x := p.of(c); len(x) > 0 {
			means = append(means, meanOf(x))
			within = append(within, less(x, means[len(means)-1])...)
		}
	}
	var directions [][]float64
	if len(means) > 1 {
		// The discriminant subspace is spanned by S_W⁻¹(μ_c − μ).
		var fisher mat.Dense
		if fisher.Solve(correlation(within), matrixOf(less(means, meanOf(means))[1:]).T()) == nil {
			for c := range min(len(means)-1, d) {
				directions = append(directions, mat.Col(nil, c, &fisher))
			}
		}
	}
	basis := orthonormalise(mat.DenseCopyOf(matrixOf(append(directions, eigenvectors(covariance(p.x))...)).T()))
	a := mat.NewDense(len(p.x[0]), d, nil)
	for from, to := 0, 0; to < d; from++ {
		if column := mat.Col(nil, from, basis); floats.Norm(column, 2) > 0 {
			a.SetCol(to, column)
			to++
		}
	}
	return a
}

// align turns the target's basis within its own span to lie as near the source's as it can.
// The paper leaves the order and signs of the columns open; this gives the shortest path.
func (v views) align() views {
	var svd mat.SVD
	svd.Factorize(product(v.target.T(), v.source), mat.SVDThin)
	var left, right mat.Dense
	svd.UTo(&left)
	svd.VTo(&right)
	return views{v.source, product(v.target, product(&left, right.T()))}
}
