package viewbridge

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func gaussianRows(random *rand.Rand, n, size int, centre float64) [][]float64 {
	rows := make([][]float64, n)
	for i := range rows {
		for j := range size {
			rows[i] = append(rows[i], random.NormFloat64()*(1+float64(j)/4)+centre*float64(j%3))
		}
	}
	return rows
}

func randomViews(random *rand.Rand, size, d int) views {
	return views{orthonormalise(matrixOf(gaussianRows(random, size, d, 0))), orthonormalise(matrixOf(gaussianRows(random, size, d, 0)))}
}

func randomObjective(random *rand.Rand, size int, paired bool) objective {
	positive, negative := gaussianRows(random, 40, size, 1), gaussianRows(random, 60, size, -1)
	var differences *mat.Dense
	if paired {
		differences = correlation(gaussianRows(random, 30, size, 0.2))
	}
	return newObjective(covariance(slices.Concat(positive, negative)), covariance(positive), covariance(negative), differences, 0.5)
}

func TestThePathFollowsGreatCirclesFromSourceToTarget(t *testing.T) {
	const size, d = 9, 3
	v := randomViews(rand.New(rand.NewPCG(1, 1)), size, d)
	path := v.path()
	for stop := range stops + 2 {
		for i := range d {
			lambda, want := float64(stop)/(stops+1), make([]float64, size)
			floats.AddScaled(want, 1-lambda, mat.Col(nil, i, v.source))
			floats.AddScaled(want, lambda, mat.Col(nil, i, v.target))
			floats.Scale(1/floats.Norm(want, 2), want)
			if got := mat.Col(nil, stop*d+i, path); !floats.EqualApprox(got, want, 1e-12) {
				t.Errorf("stop %d, column %d is %v, want %v", stop, i, got, want)
			}
		}
	}
	embedding := v.embedding()
	if !mat.EqualApprox(product(embedding, embedding.T()), product(path, path.T()), 1e-9) {
		t.Error("the embedding changes the distances between cross-view features")
	}
}

// The paper takes the top eigenvalues of the whole cross-view feature's covariances.
func TestTheObjectiveIsThePapersOnTheWholeFeature(t *testing.T) {
	const size, d = 9, 3
	random := rand.New(rand.NewPCG(2, 1))
	o, v := randomObjective(random, size, true), randomViews(random, size, d)
	var want float64
	for _, term := range o {
		var svd mat.SVD
		svd.Factorize(product(v.path().T(), product(term.c, v.path())), mat.SVDNone)
		want += term.weight * math.Log(floats.Prod(svd.Values(nil)[:2*d]))
	}
	if got, _ := o.at(v.ends()); math.Abs(got-want) > 1e-4 {
		t.Errorf("J = %v, want %v", got, want)
	}
}

func TestTheGradientMatchesFiniteDifferences(t *testing.T) {
	const size, d = 8, 2
	for _, paired := range []bool{false, true} {
		random := rand.New(rand.NewPCG(3, 1))
		o, b := randomObjective(random, size, paired), randomViews(random, size, d).ends()
		want := fd.Gradient(nil, func(x []float64) float64 {
			value, _ := o.at(mat.NewDense(size, 2*d, x))
			return value
		}, b.RawMatrix().Data, &fd.Settings{Formula: fd.Central})
		if _, got := o.at(b); !floats.EqualApprox(got.RawMatrix().Data, want, 1e-6) {
			t.Errorf("paired %v: the gradient is %v, want %v", paired, got.RawMatrix().Data, want)
		}
	}
}

// Steps 2 and 4 of Algorithm 1 try a small rotation in each plane.
func TestTheAscentTurnsAsAlgorithm1Does(t *testing.T) {
	const size, d, epsilon = 7, 2, 1e-6
	random := rand.New(rand.NewPCG(4, 1))
	o, v := randomObjective(random, size, true), randomViews(random, size, d)
	before, gradient := o.at(v.ends())
	steepest := mat.NewDense(size, size, nil)
	for i := range size {
		for j := i + 1; j < size; j++ {
			plane, rotation := mat.NewDense(size, size, nil), &mat.Dense{}
			plane.Set(i, j, epsilon)
			plane.Set(j, i, -epsilon)
			rotation.Exp(plane)
			turned, _ := o.at(views{product(rotation, v.source), v.target}.ends())
			addScaled(steepest, (turned-before)/epsilon/epsilon, plane)
		}
	}
	if got, want := tangent(v.source, gradient.Slice(0, size, 0, d)), product(steepest, v.source); !mat.EqualApprox(got, want, 1e-4) {
		t.Errorf("A_S moves by %v, want %v", got.RawMatrix().Data, want.RawMatrix().Data)
	}

	end := o.ascend(v, 30)
	if after, _ := o.at(end.ends()); after < before+0.1 {
		t.Errorf("J went from %v to %v", before, after)
	}
	for _, a := range []*mat.Dense{end.source, end.target} {
		if !mat.EqualApprox(product(a.T(), a), mat.NewDiagDense(d, []float64{1, 1}), 1e-9) {
			t.Error("a view is no longer orthonormal")
		}
	}
}

// projectedGradient solves the same dual by another method, slowly.
func projectedGradient(kernel []float32, limit []float64) []float64 {
	n := len(limit)
	a, step := make([]float64, n), make([]float64, n)
	for range 4000 {
		for i := range step {
			gradient := math.Copysign(1, limit[i])
			for j, v := range a {
				gradient -= v * float64(kernel[i*n+j])
			}
			step[i] = a[i] + 2*gradient/float64(n)
		}
		for low, high := -100.0, 100.0; high-low > 1e-10; { // the shift at which the coefficients add up to 0
			middle := (low + high) / 2
			for i := range a {
				a[i] = min(max(step[i]-middle, min(limit[i], 0)), max(limit[i], 0))
			}
			if floats.Sum(a) > 0 {
				low = middle
			} else {
				high = middle
			}
		}
	}
	return a
}

func TestTheSVMMatchesAnIndependentSolution(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 1))
	x := slices.Concat(gaussianRows(random, 8, 3, 0.4), gaussianRows(random, 12, 3, -0.4))
	limit := slices.Concat(slices.Repeat([]float64{3}, 8), slices.Repeat([]float64{-2}, 12))
	var kernel []float32
	for _, a := range x {
		for _, b := range x {
			kernel = append(kernel, float32(math.Exp(-math.Pow(floats.Distance(a, b, 2), 2)/4)))
		}
	}
	got, want := solveSVM(kernel, limit, nil, 1e-6), projectedGradient(kernel, limit)
	if !floats.EqualApprox(got.coefficient, want, 1e-3) {
		t.Errorf("the coefficients are %.3f, want %.3f", got.coefficient, want)
	}
	for i, a := range want {
		f := got.bias
		for j, b := range want {
			f += b * float64(kernel[i*len(x)+j])
		}
		if share := a / limit[i]; share > 0.01 && share < 0.99 && math.Abs(f-math.Copysign(1, a)) > 1e-3 {
			t.Errorf("support vector %d is at %v, off its margin", i, f)
		}
	}
}

func TestKernelWeightsDoAsWellAsAnySingleKernel(t *testing.T) {
	// Stripes a tenth of the data's width apart need a narrow kernel.
	var p points
	for i := range 120 {
		p.add([]float64{float64(i)}, i/12%2)
	}
	x := matrixOf(p.x)
	s, last := newSpace(x, x), math.Inf(1)
	var m *machine
	for _, rounds := range []int{0, 3, 40} {
		if m = fitMachine(s.among, p.class, 1, rounds); m.dual >= last {
			t.Errorf("after %d rounds the dual is %v, up from %v", rounds, m.dual, last)
		}
		last = m.dual
	}
	var limit []float64
	for _, c := range p.class {
		limit = append(limit, penalty*float64(2*c-1))
	}
	for k := range kernels {
		var kernel []float32
		for _, bin := range s.among {
			kernel = append(kernel, gaussians[bin][k])
		}
		if single := solveSVM(kernel, limit, nil, tolerance); m.dual > 1.01*single.dual {
			t.Errorf("kernel %d alone reaches %v, and the weights %.2f only %v", k, single.dual, m.weights, m.dual)
		}
	}
	responses := mat.NewDense(len(p.x), 2, nil)
	if m.respond(responses, 1, s.from); !slices.Equal(winners(responses), p.class) {
		t.Error("the machine gets its own samples wrong")
	}
}
