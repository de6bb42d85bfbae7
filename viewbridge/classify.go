package viewbridge

import (
	"slices"

	"gonum.org/v1/gonum/mat"
)

const (
	// viewSize is d, the number of columns in a view.
	viewSize = 20
	// ascentSteps bounds Algorithm 1. Further steps fit the training people, not the action.
	ascentSteps = 8
	// pairWeight is γ in equation 7.
	pairWeight = 0.5
)

// problem is one source and the target, in one space.
type problem struct {
	classes        int
	source, target points      // the target's may be unlabelled
	differences    [][]float64 // source less target, for each pair
}

// classifier returns each query's response to each class, one against all. The response to
// a class without samples is −1.
type classifier func(p problem, queries *mat.Dense) *mat.Dense

// plainSVM is the paper's classifier without its virtual views.
func plainSVM(p problem, queries *mat.Dense) *mat.Dense {
	train := p.source.and(p.target.labelled())
	s := newSpace(matrixOf(train.x), queries)
	return p.oneAgainstAll(train, queries, func(int) space { return s })
}

// virtualViews is the paper's method: each class has its own path and machine.
func virtualViews(p problem, queries *mat.Dense) *mat.Dense {
	train := p.source.and(p.target.labelled())
	x, all := matrixOf(train.x), covariance(train.x)
	d := max(min(viewSize, len(train.x[0])/2), 1)
	start := views{p.source.start(p.classes, d), p.target.start(p.classes, d)}.align()
	var differences *mat.Dense
	if len(p.differences) > 0 {
		differences = correlation(p.differences)
	}
	return p.oneAgainstAll(train, queries, func(class int) space {
		positive, negative := train.where(func(c int) bool { return c == class }), train.where(func(c int) bool { return c != class })
		embedding := newObjective(all, covariance(positive.x), covariance(negative.x), differences, pairWeight).ascend(start, ascentSteps).embedding()
		return newSpace(product(x, embedding), product(queries, embedding))
	})
}

func (p problem) oneAgainstAll(train points, queries *mat.Dense, spaceOf func(class int) space) *mat.Dense {
	n, _ := queries.Dims()
	responses := mat.NewDense(n, p.classes, nil)
	for c := range p.classes {
		switch {
		case !slices.Contains(train.class, c):
			responses.SetCol(c, slices.Repeat([]float64{-1}, n))
		case slices.Min(train.class) != slices.Max(train.class):
			s := spaceOf(c)
			fitMachine(s.among, train.class, c, mklRounds).respond(responses, c, s.from)
		}
	}
	return responses
}
