package recognize

import (
	"math"

	"watchd/flow"
)

const (
	// Unknown is the action where the model does not know. It is a class of its own in a
	// model that was shown examples of Other.
	Unknown = "unknown"
	// Other labels examples of none of the actions.
	Other = "other"
)

// The actions that alerts rest on, and that learning must not harm.
const (
	Fall = "fall"
	Lie  = "lie"
)

// Model is a boosted classifier for each class, one against all. A model is never changed
// once it is in use, so any number of goroutines may share one: derive another with Clone.
type Model struct {
	// Descriptor is the layout of the rows that the model was trained on.
	Descriptor []flow.Group
	// Classes holds the actions' names, sorted.
	Classes []string
	// Mean and Scale standardise each channel: a learner's input is (value − Mean) × Scale.
	Mean, Scale []float32
	// Ridge is added to each P's diagonal, and Shrink multiplies each solution.
	Ridge, Shrink float64
	// Windows is how many examples the model was trained on.
	Windows int
	// Sharpness turns scores into calibrated probabilities, by softmax.
	Sharpness float64
	// Learners holds each class's weak learners, in the order of their rounds.
	Learners [][]Learner
	// Anchor is set in a model that was adapted without labels: its learners, without their
	// sums, as labels last left them. Alerts go by these, so that guesses never change one.
	Anchor [][]Learner `cbor:",omitempty"`
	// Taught names the classes that Relearn added, which overrule the others where they fire.
	Taught []string `cbor:",omitempty"`
	// Bank holds a few training windows of each class.
	Bank Bank
}

// Scores holds F for each of a model's classes, from −1 to 1.
type Scores []float32

// Clone returns a model whose Mean and Learners may be changed. It has no Anchor, and shares the rest.
func (m *Model) Clone() *Model {
	clone := *m
	clone.Anchor = nil
	clone.Mean = append([]float32(nil), m.Mean...)
	clone.Learners = make([][]Learner, len(m.Learners))
	for c, learners := range m.Learners {
		clone.Learners[c] = append([]Learner(nil), learners...)
	}
	return &clone
}

// Score returns the window's scores, in dst's memory if there is room.
func (m *Model) Score(dst Scores, w *flow.Window) Scores {
	return m.overrule(m.score(dst, w, m.Learners))
}

// AlertScores returns the scores that alerts go by, in dst's memory if there is room. They
// are the window's own scores, as given, unless the model has an Anchor.
func (m *Model) AlertScores(dst Scores, w *flow.Window, own Scores) Scores {
	if m.Anchor == nil || w == nil {
		return append(dst[:0], own...)
	}
	return m.score(dst, w, m.Anchor)
}

func (m *Model) score(dst Scores, w *flow.Window, classes [][]Learner) Scores {
	dst = dst[:0]
	n := len(m.Mean) // rows of one known length need one bounds check between them
	x0, x1, x2, x3, x4, x5, x6, x7, x8, x9 := w[0][:n], w[1][:n], w[2][:n], w[3][:n], w[4][:n], w[5][:n], w[6][:n], w[7][:n], w[8][:n], w[9][:n]
	for _, learners := range classes {
		var f float32
		for i := range learners {
			j, b := learners[i].Channel, &learners[i].Weights
			f = clip(f + ((b[0]*x0[j] + b[1]*x1[j] + b[2]*x2[j] + b[3]*x3[j] + b[4]*x4[j]) +
				(b[5]*x5[j] + b[6]*x6[j] + b[7]*x7[j] + b[8]*x8[j] + b[9]*x9[j] + b[10])))
		}
		dst = append(dst, f)
	}
	return dst
}

func clip(f float32) float32 {
	if f > 1 {
		return 1
	}
	if f < -1 {
		return -1
	}
	return f
}

// Probability returns the calibrated probability of one class.
func (m *Model) Probability(scores Scores, class int) float64 {
	return probability(scores, class, m.Sharpness)
}

func probability(scores Scores, class int, sharpness float64) float64 {
	var total float64
	for _, f := range scores {
		total += math.Exp(sharpness * float64(f-scores[class]))
	}
	return 1 / total
}

// Best returns the class with the highest score.
func (s Scores) Best() int {
	best := 0
	for c, f := range s {
		if f > s[best] {
			best = c
		}
	}
	return best
}
