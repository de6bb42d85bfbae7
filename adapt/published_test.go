package adapt

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"watchd/flow"
	"watchd/internal/testing/testrows"
	"watchd/recognize"
)

func TestWeightIsEquation7(t *testing.T) {
	scores := recognize.Scores{-1, 0.75, 0.25}
	for c, want := range []float64{0.875, 0.25, 0.25} {
		if got := weight(scores, c); got != want {
			t.Errorf("class %d: γ = %v, want %v", c, got, want)
		}
	}
}

// observation is a window as one class's learners were shown it.
type observation struct {
	window flow.Window
	y      float64
	weight float64
	model  *recognize.Model // gave its residuals
}

// batchRefit solves one learner from all of its data at once, by weighted least squares on the raw values.
func batchRefit(t *testing.T, data []observation, class, round, channel int) *mat.VecDense {
	x, u := mat.NewDense(len(data), recognize.Inputs, nil), mat.NewVecDense(len(data), nil)
	for i, o := range data {
		earlier := *o.model
		earlier.Learners = [][]recognize.Learner{o.model.Learners[class][:round]}
		root := math.Sqrt(o.weight)
		for k, row := range o.window {
			x.Set(i, k, root*float64(row[channel]))
		}
		x.Set(i, flow.T, root)
		u.SetVec(i, root*(o.y-float64(earlier.Score(nil, &o.window)[0])))
	}
	var beta mat.VecDense
	if err := beta.SolveVec(x, u); err != nil {
		t.Fatal(err)
	}
	return &beta
}

func sign(positive bool) float64 {
	if positive {
		return 1
	}
	return -1
}

func TestUpdatesEqualABatchRefit(t *testing.T) {
	camera := testrows.New(12, 1)
	training := camera.Tracks(8, 5, "a", "b", "c")
	trained, err := recognize.Fit(t.Context(), training, recognize.Options{Descriptor: camera.Descriptor(), Rounds: 6, Shrink: 1, Ridge: 1e-9})
	if err != nil {
		t.Fatal(err)
	}
	observe := func(data [][]observation, examples []recognize.Example, m *recognize.Model) [][]observation {
		data = slices.Clone(data)
		for c, action := range m.Classes {
			for _, e := range examples {
				data[c] = append(slices.Clip(data[c]), observation{e.Window, sign(e.Label == action), 1, m})
			}
		}
		return data
	}
	check := func(name string, m *recognize.Model, data [][]observation) {
		for c, learners := range m.Learners {
			for round, l := range learners {
				want := batchRefit(t, data[c], c, round, l.Channel)
				for k, got := range l.Weights {
					if math.Abs(float64(got)-want.AtVec(k)) > 1e-4 {
						t.Fatalf("%s: class %d, round %d: β = %v, want %v", name, c, round, l.Weights, want.RawVector().Data)
					}
				}
			}
		}
	}
	old := observe(make([][]observation, 3), training, trained)
	camera.Offset = testrows.Mean("offset", 12)
	unseen := camera.Tracks(10, 3, "a", "b", "c")

	p, data, skipped := NewPublished(trained), slices.Clone(old), 0
	for _, e := range unseen {
		scores := p.Model().Score(nil, &e.Window)
		p.Add(&e.Window)
		for c := range data {
			if gamma := weight(scores, c); gamma >= 0.5 {
				data[c] = append(slices.Clip(data[c]), observation{e.Window, sign(c == scores.Best()), gamma, p.Model()})
			} else {
				skipped++
			}
		}
	}
	if skipped == 0 || skipped > 2*len(unseen) {
		t.Fatalf("%d of %d updates were under the threshold; the test needs some of each", skipped, 3*len(unseen))
	}
	check("window by window", p.Model(), data)

	for i := range unseen {
		unseen[i].Weight = 1 / float32(len(training))
	}
	updated := trained.Update(unseen)
	check("all at once", updated, observe(old, unseen, updated))
	check("the model that both started from", trained, old)
}
