package adapt

import (
	"errors"
	"slices"

	"watchd/recognize"
)

// ErrTooLittle says that too few people or actions have been seen to learn from.
var ErrTooLittle = errors.New("too little has been seen to learn from")

const (
	// leastStretches is the smallest sample worth a candidate.
	leastStretches = 4
	// passes of labelling and estimating the offset: they settle in three or four.
	passes = 4
	// offsetPrior and updatePrior are how many stretches of an action earn it half of its full say.
	offsetPrior, updatePrior = 1, 2
	// cameraWeight is the most that the camera's windows weigh, beside 1 for the training data.
	cameraWeight = 1
)

// lesson is what a sample says about a camera.
type lesson struct {
	base *recognize.Model
	runs []run
	// offset is how much higher the channels read than in training, for the same action.
	offset []float32
	// evidence is how much was seen of each class, in stretches.
	evidence []float32
}

// study labels a sample and estimates the camera's offset, by turns. It returns nil if there is too little.
func study(base *recognize.Model, sample []recognize.Run) *lesson {
	if len(sample) < leastStretches {
		return nil
	}
	centres := make([][]float32, len(base.Classes))
	for c, windows := range base.Bank {
		centres[c] = make([]float32, len(base.Mean))
		for _, packed := range windows {
			reference := base.Whole(packed)
			reference.AddMean(centres[c], 1/float32(len(windows)))
		}
	}
	l := &lesson{base: base, offset: make([]float32, len(base.Mean)), evidence: make([]float32, len(base.Classes))}
	for range passes {
		model := l.shifted(1)
		l.runs = l.runs[:0]
		for i, scores := range model.ScoreRuns(sample) {
			l.runs = appendRuns(l.runs, model, sample[i], scores)
		}
		l.estimateOffset(centres)
	}
	if len(l.runs) == 0 {
		return nil
	}
	return l
}

// estimateOffset compares each action with the same action in training, as a plain difference
// of means would mistake the camera's mix of actions for its offset. Each class has an equal
// say, and one that was not seen says that there is no offset.
func (l *lesson) estimateOffset(centres [][]float32) {
	clear(l.evidence)
	clear(l.offset)
	for _, r := range l.runs {
		l.evidence[r.class] += r.weight
	}
	classes := float32(len(centres))
	for _, r := range l.runs {
		if len(l.base.Bank[r.class]) > 0 {
			share := r.weight / (l.evidence[r.class] + offsetPrior) / classes
			r.AddMean(l.offset, share)
			addRows(l.offset, centres[r.class:r.class+1], -share)
		}
	}
}

func (l *lesson) shifted(step float32) *recognize.Model {
	offset := slices.Clone(l.offset)
	for j := range offset {
		offset[j] *= step
	}
	return l.protect(l.base.Shifted(offset))
}

// protect gives a new model the base model's own learners for falling and lying. Stretches with
// a fall are left out, so the sample says little of lying, which would then show later after one.
func (l *lesson) protect(m *recognize.Model) *recognize.Model {
	for _, action := range []string{recognize.Fall, recognize.Lie} {
		if c := m.Class(action); c >= 0 {
			m.Learners[c] = l.base.Learners[c]
		}
	}
	return m
}

// apply returns the base model moved by a share of the lesson: shifted, then given the
// paper's update with every class at the same weight. Reference windows make up what the
// camera lacks of a class, which would otherwise be shown nothing but negatives.
func (l *lesson) apply(step float32) *recognize.Model {
	model := l.shifted(step)
	each := step * cameraWeight / float32(len(model.Classes))
	runs := model.ReferenceRuns()
	for i := range runs {
		c := model.Class(runs[i].Label)
		runs[i].Weight = each * updatePrior / (l.evidence[c] + updatePrior) / float32(len(model.Bank[c]))
	}
	for _, r := range l.runs {
		r.Label, r.Weight = model.Classes[r.class], each*r.weight/(l.evidence[r.class]+updatePrior)/float32(r.Windows())
		runs = append(runs, r.Run)
	}
	model = l.protect(model.UpdateRuns(runs))
	model.Anchor = anchorOf(l.base)
	return model
}

// anchorOf returns the learners that a model's alerts go by.
func anchorOf(m *recognize.Model) [][]recognize.Learner {
	if m.Anchor != nil {
		return m.Anchor
	}
	anchor := m.Clone().Learners
	for _, learners := range anchor {
		for i := range learners {
			learners[i].Sums = nil
		}
	}
	return anchor
}
