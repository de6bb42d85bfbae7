package viewbridge

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// term is weight × ln det(BᵀCB + εI), where B is [A_S, A_T].
//
// The paper takes the determinant over the whole cross-view feature, whose covariance is
// MᵀBᵀCBM and has rank 2d. The product of its top 2d eigenvalues is det(BᵀCB)·det(MMᵀ), and
// the second factor cancels in equation 5, so B alone is enough.
type term struct {
	weight float64
	c      *mat.Dense
}

// objective is J, equations 5 and 7.
type objective []term

// floor is ε. It keeps a determinant from vanishing where A_S and A_T meet.
const floor = 1e-6

// newObjective takes the covariances of all, positive and negative labelled samples, and the
// correlation of paired differences, which may be nil.
func newObjective(all, positive, negative, differences *mat.Dense, gamma float64) objective {
	o := objective{{1, all}, {-0.5, positive}, {-0.5, negative}}
	if differences != nil {
		// Equation 7 alone grows without limit as A_S meets A_T. Measuring the differences'
		// entropy against that of the samples themselves bounds it.
		o = append(o, term{-gamma, differences}, term{gamma, all})
	}
	return o
}

// at returns J, and its gradient with respect to B: the sum of weight × 2CB(BᵀCB + εI)⁻¹.
func (o objective) at(b *mat.Dense) (value float64, gradient *mat.Dense) {
	rows, columns := b.Dims()
	gradient = mat.NewDense(rows, columns, nil)
	for _, t := range o {
		cb := product(t.c, b)
		inner := product(b.T(), cb)
		for i := range columns {
			inner.Set(i, i, inner.At(i, i)+floor)
		}
		var factor mat.Cholesky
		var inverse mat.SymDense
		if !factor.Factorize(mat.NewSymDense(columns, inner.RawMatrix().Data)) || factor.InverseTo(&inverse) != nil {
			return math.Inf(-1), gradient
		}
		value += t.weight * factor.LogDet()
		addScaled(gradient, 2*t.weight, product(cb, mat.DenseCopyOf(&inverse)))
	}
	return value, gradient
}

// ascend is Algorithm 1, with the closed-form gradient in place of D² finite differences: it
// turns both views along the steepest rotation, and halves a step that does not raise J.
func (o objective) ascend(v views, steps int) views {
	rows, d := v.source.Dims()
	value, gradient := o.at(v.ends())
	length := 0.5
	for range steps {
		source, target := tangent(v.source, gradient.Slice(0, rows, 0, d)), tangent(v.target, gradient.Slice(0, rows, d, 2*d))
		norm := math.Hypot(mat.Norm(source, 2), mat.Norm(target, 2))
		if norm < 1e-9 {
			break
		}
		next := views{retract(v.source, length/norm, source), retract(v.target, length/norm, target)}
		if higher, g := o.at(next.ends()); higher > value {
			v, value, gradient = next, higher, g
		} else {
			length /= 2
		}
	}
	return v
}

// tangent returns (GAᵀ − AGᵀ)A: how the steepest rotation of SO(D) moves A.
func tangent(a *mat.Dense, g mat.Matrix) *mat.Dense {
	t := mat.DenseCopyOf(g)
	addScaled(t, -1, product(a, product(g.T(), a)))
	return t
}

func retract(a *mat.Dense, step float64, direction *mat.Dense) *mat.Dense {
	moved := mat.DenseCopyOf(a)
	addScaled(moved, step, direction)
	return orthonormalise(moved)
}
