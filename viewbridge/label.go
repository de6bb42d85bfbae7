package viewbridge

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// vote returns the mean response of one classifier for each source to each of the target's
// samples, as in the paper's section 3. It trains on the target clips that have a class in
// known. Given a guess at each clip's class, it first moves each source onto the target.
func (s *sample) vote(classify classifier, known, guess []int) *mat.Dense {
	queries, target := matrixOf(slices.Concat(s.target...)), s.targetPoints(known)
	var votes []*mat.Dense
	for _, source := range s.sources {
		offset := make([]float64, len(source.x[0]))
		if guess != nil {
			offset = source.offsetFrom(s.targetPoints(guess), s.classes)
		}
		votes = append(votes, classify(problem{s.classes, source.less(offset), target, s.differences(source, offset)}, queries))
	}
	return average(votes...)
}

func average(votes ...*mat.Dense) *mat.Dense {
	rows, columns := votes[0].Dims()
	mean := mat.NewDense(rows, columns, nil)
	for _, v := range votes {
		addScaled(mean, 1/float64(len(votes)), v)
	}
	return mean
}

// offsetFrom returns how far the samples lie from those of another view, class by class.
// Plain means would mistake a different mix of actions for a different view.
func (p points) offsetFrom(other points, classes int) []float64 {
	offset, total := make([]float64, len(p.x[0])), floor
	for c := range classes {
		if mine, theirs := p.of(c), other.of(c); len(mine) > 0 && len(theirs) > 0 {
			weight := float64(len(theirs))
			floats.AddScaled(offset, weight, meanOf(mine))
			floats.AddScaled(offset, -weight, meanOf(theirs))
			total += weight
		}
	}
	floats.Scale(1/total, offset)
	return offset
}

// differences returns each pair's source samples, less offset, less the target's of the same moments.
func (s *sample) differences(source sourceSample, offset []float64) (all [][]float64) {
	for _, pair := range source.pairs {
		mine, theirs := less(pair.x, offset), s.target[pair.target]
		for i, x := range mine {
			all = append(all, floats.SubTo(x, x, theirs[i*len(theirs)/len(mine)]))
		}
	}
	return all
}

// labels returns each target clip's class: the known one, or else that of its highest mean response.
func (s *sample) labels(votes *mat.Dense, known []int) []int {
	class, row := slices.Clone(known), 0
	for i, clip := range s.target {
		sum := make([]float64, s.classes)
		for range clip {
			floats.Add(sum, votes.RawRowView(row))
			row++
		}
		if class[i] == unlabelled {
			class[i] = floats.MaxIdx(sum)
		}
	}
	return class
}

// winners returns the class with the highest response in each row.
func winners(votes *mat.Dense) []int {
	class := make([]int, votes.RawMatrix().Rows)
	for i := range class {
		class[i] = floats.MaxIdx(votes.RawRowView(i))
	}
	return class
}
