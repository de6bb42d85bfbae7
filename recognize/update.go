package recognize

// Update returns the model with further examples added to each learner's P and s, as in
// equation 3 of the paper: the channels stay, and each round's residual is what the updated
// rounds before it leave. The training data weighs 1 in all, and Example.Weight is on that
// scale. Examples of classes that the model lacks count against every class.
func (m *Model) Update(examples []Example) *Model {
	if len(examples) == 0 {
		return m
	}
	class, weight := make([]int32, len(examples)), make([]float32, len(examples))
	for i := range examples {
		class[i], weight[i] = int32(m.Class(examples[i].Label)), examples[i].Weight
	}
	t, rows := layOut(examples, class, weight)
	t.fill = func(series []float32, j int) {
		mean, scale := m.Mean[j], m.Scale[j]
		for i, row := range rows {
			series[i] = (row[j] - mean) * scale
		}
	}
	return m.update(t)
}

func (m *Model) update(t *table) *Model {
	updated, grams, added := m.Clone(), map[int]*Sums{}, t.total
	for c, learners := range updated.Learners {
		fit := t.start(c)
		for i, l := range learners {
			if grams[l.Channel] == nil {
				grams[l.Channel] = t.gram(l.Channel)
			}
			sums, s := &Sums{}, fit.products(l.Channel)
			// Dividing by the whole weight keeps the ridge's meaning.
			for k, v := range grams[l.Channel].P {
				sums.P[k] = (l.Sums.P[k] + v) / (1 + added)
			}
			for k, v := range s {
				sums.S[k] = (l.Sums.S[k] + v) / (1 + added)
			}
			learners[i] = updated.Solve(l.Channel, sums)
			fit.add(updated, &learners[i])
		}
	}
	return updated
}

// Shifted returns the model for a camera whose channels read higher by offset.
func (m *Model) Shifted(offset []float32) *Model {
	shifted := m.Clone()
	for j := range shifted.Mean {
		shifted.Mean[j] += offset[j]
	}
	for _, learners := range shifted.Learners {
		for i := range learners {
			w := &learners[i].Weights
			for _, v := range w[:Inputs-1] {
				w[Inputs-1] -= v * offset[learners[i].Channel]
			}
		}
	}
	return shifted
}
