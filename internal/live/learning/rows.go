package learning

import (
	"slices"

	"watchd/flow"
	"watchd/recognize"
)

// rows is a run of one track's descriptor rows. Any T in a row are a window.
type rows [][]float32

// rowsOf joins windows that are in order, and share their common rows.
func rowsOf(windows []flow.Window) (r rows) {
	for _, w := range windows {
		shared := 0
		if len(r) > 0 {
			shared = 1 + slices.IndexFunc(w[:], func(row []float32) bool { return &row[0] == &r[len(r)-1][0] })
		}
		r = append(r, w[shared:]...)
	}
	return r
}

func (r rows) windows() (windows []flow.Window) {
	for i := 0; i+flow.T <= len(r); i++ {
		windows = append(windows, flow.Window(r[i:]))
	}
	return windows
}

// unpackMiddle returns the rows of one of a number of runs. The more there are, the less of
// each is unpacked, so that together they take about 18 MB.
func unpackMiddle(r recognize.Run, runs int) rows {
	const allRows, leastRows = 3000, flow.T + 5
	length := min(max(allRows/runs, leastRows), r.To-r.From)
	r.From = (r.From + r.To - length) / 2
	r.To = r.From + length
	return r.Unpack()
}

// examplesOf returns windows that together have a weight.
func examplesOf(windows []flow.Window, label string, weight float64) []recognize.Example {
	examples := make([]recognize.Example, len(windows))
	for i, w := range windows {
		examples[i] = recognize.Example{Window: w, Label: label, Weight: float32(weight / float64(len(windows)))}
	}
	return examples
}

// opinion returns the action that a model finds likeliest over some windows, and its mean probability.
func opinion(m *recognize.Model, windows []flow.Window) (action string, probability float64) {
	const stride = 3 // neighbours say much the same
	mean, n := make([]float64, len(m.Classes)), float64((len(windows)+stride-1)/stride)
	var scores recognize.Scores
	for i := len(windows) - 1; i >= 0; i -= stride {
		scores = m.Score(scores, (*flow.Window)(m.Widen(windows[i][:])))
		for c := range mean {
			mean[c] += m.Probability(scores, c) / n
		}
	}
	probability = slices.Max(mean)
	return m.Classes[slices.Index(mean, probability)], probability
}

func answer(m *recognize.Model, w *flow.Window) string { return m.Classes[m.Score(nil, w).Best()] }

// accuracy returns the share of the examples that a model gets right.
func accuracy(m *recognize.Model, examples []recognize.Example) float64 {
	right := 0.0
	for i := range examples {
		if answer(m, &examples[i].Window) == recognize.ActionOf(examples[i].Label) {
			right++
		}
	}
	return right / float64(max(len(examples), 1))
}

// updated returns a model in which only some classes have learned from the examples.
func updated(m *recognize.Model, examples []recognize.Example, learns func(action string) bool) *recognize.Model {
	part := m.Clone()
	for c, action := range m.Classes {
		if !learns(action) {
			part.Learners[c] = nil
		}
	}
	part = part.Update(examples)
	for c, action := range m.Classes {
		if !learns(action) {
			part.Learners[c] = m.Learners[c]
		}
	}
	return part
}
