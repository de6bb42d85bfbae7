package adapt

import (
	"math"

	"watchd/flow"
	"watchd/recognize"
)

// threshold is the least margin weight at which the paper learns from a window.
const threshold = 0.5

// Published is UAL2Boost as its paper gives it: each window is labelled by the model and
// added to every learner's P and s. It is the baseline. On a real change of camera its
// confident classes take over, so cameras use a Learner.
type Published struct {
	model   *recognize.Model // private: it changes with each window
	classes []classTotals
	scores  recognize.Scores
}

// classTotals holds one class's sums undivided, and in float64, so that they can grow for ever.
type classTotals struct {
	weight   float64
	learners []totals
}

type totals struct {
	p [len(recognize.Sums{}.P)]float64
	s [recognize.Inputs]float64
}

// NewPublished starts from a model's P and s, in which each training window weighs 1 on average.
func NewPublished(start *recognize.Model) *Published {
	p := &Published{model: start.Clone(), classes: make([]classTotals, len(start.Classes))}
	weight := float64(max(start.Windows, 1))
	for c, learners := range start.Learners {
		p.classes[c] = classTotals{weight, make([]totals, len(learners))}
		for m, l := range learners {
			convert(p.classes[c].learners[m].p[:], l.Sums.P[:], weight)
			convert(p.classes[c].learners[m].s[:], l.Sums.S[:], weight)
		}
	}
	return p
}

// Add learns from one window.
func (p *Published) Add(w *flow.Window) {
	p.scores = p.model.Score(p.scores, w)
	for c := range p.classes {
		if gamma := weight(p.scores, c); gamma >= threshold {
			y := -1.0
			if c == p.scores.Best() {
				y = 1
			}
			p.update(c, w, y, gamma)
		}
	}
}

// weight is γ in equation 7: half the winner's lead over class c, or over the runner-up when c is the winner.
func weight(scores recognize.Scores, c int) float64 {
	winner := scores.Best()
	rival := scores[c]
	if c == winner {
		rival = -1
		for other, f := range scores {
			if other != winner {
				rival = max(rival, f)
			}
		}
	}
	return float64(scores[winner]-rival) / 2
}

// update is steps 2 to 4 of section III-A, with X and U scaled by √γ as in equation 5.
func (p *Published) update(c int, w *flow.Window, y, gamma float64) {
	class := &p.classes[c]
	class.weight += gamma
	var f float64
	for m, old := range p.model.Learners[c] {
		j, t := old.Channel, &class.learners[m]
		x := [recognize.Inputs]float64{flow.T: 1}
		for i, row := range w {
			x[i] = float64((row[j] - p.model.Mean[j]) * p.model.Scale[j])
		}
		upper := t.p[:0]
		for i := range x {
			for _, other := range x[i:] {
				upper = append(upper, t.p[len(upper)]+gamma*x[i]*other)
			}
			t.s[i] += gamma * x[i] * (y - f)
		}
		sums := &recognize.Sums{}
		convert(sums.P[:], t.p[:], 1/class.weight)
		convert(sums.S[:], t.s[:], 1/class.weight)
		l := p.model.Solve(j, sums)
		p.model.Learners[c][m] = l

		f += float64(l.Weights[flow.T])
		for i, row := range w {
			f += float64(l.Weights[i] * row[j])
		}
		f = math.Max(-1, math.Min(f, 1))
	}
}

// Model returns what has been learnt so far.
func (p *Published) Model() *recognize.Model { return p.model.Clone() }

func convert[To, From float32 | float64](dst []To, src []From, factor float64) {
	for i, v := range src {
		dst[i] = To(float64(v) * factor)
	}
}
