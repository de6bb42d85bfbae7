package watch

import (
	"slices"

	"watchd/recognize"
)

const (
	// smoothing is each new row's share of the running mean: a time constant near 0.25 s.
	smoothing = 0.28
	// switchLead is the lead in score, out of 2, that another class needs to take the label over.
	switchLead = 0.12
	// An action is named once its probability reaches sureEnough, and until it drops under tooUnsure.
	sureEnough, tooUnsure = 0.25, 0.18
)

// smoother turns a track's scores into a label that does not flicker.
type smoother struct {
	classes []string
	mean    recognize.Scores
	class   int
	named   bool
}

// add takes scores that stand for some rows of time, and returns the action with its
// confidence, which is 0 for an unknown action.
func (s *smoother) add(model *recognize.Model, scores recognize.Scores, rows int) (string, float64) {
	if !slices.Equal(s.classes, model.Classes) {
		*s = smoother{classes: model.Classes, mean: append(s.mean[:0], scores...), class: scores.Best()}
	}
	for range rows {
		for c, f := range scores {
			s.mean[c] += smoothing * (f - s.mean[c])
		}
	}
	if best := s.mean.Best(); s.mean[best] > s.mean[s.class]+switchLead {
		s.class = best
	}
	confidence := model.Probability(s.mean, s.class)
	s.named = confidence >= sureEnough || s.named && confidence >= tooUnsure
	if !s.named || s.classes[s.class] == recognize.Unknown {
		return recognize.Unknown, 0
	}
	return s.classes[s.class], confidence
}
