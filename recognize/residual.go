package recognize

import "watchd/flow"

// residual is what one class's learners so far leave unexplained in a table.
type residual struct {
	table          *table
	y, f, weighted []float32 // by position: the target, F, and weight × (y − F)
	total          float32   // of weighted
}

// start returns a class's residual before its first round.
func (t *table) start(class int) *residual {
	n := len(t.weight)
	r := &residual{table: t, y: make([]float32, n), f: make([]float32, n), weighted: make([]float32, n)}
	for i, c := range t.class {
		if r.y[i] = -1; int(c) == class {
			r.y[i] = 1
		}
	}
	r.weigh()
	return r
}

// add takes one more learner into F.
func (r *residual) add(m *Model, l *Learner) {
	beta := m.standardised(l)
	boost(r.f, r.table.channel(l.Channel), &beta)
	r.weigh()
}

// standardised returns a learner's weights, restated for the standardised series.
func (m *Model) standardised(l *Learner) [Inputs]float32 {
	beta := l.Weights
	for t := range flow.T {
		beta[flow.T] += beta[t] * m.Mean[l.Channel]
		beta[t] /= m.Scale[l.Channel]
	}
	return beta
}

func (r *residual) weigh() {
	weight := r.table.weight
	y, f, weighted := r.y[:len(weight)], r.f[:len(weight)], r.weighted[:len(weight)]
	var total float64
	for i, w := range weight {
		weighted[i] = w * (y[i] - f[i])
		total += float64(weighted[i])
	}
	r.total = float32(total)
}

// products returns s = XᵀU for a channel.
func (r *residual) products(channel int) (s [Inputs]float32) {
	for start := 0; start < len(r.weighted); start += block {
		r.table.addProducts(&s, channel, r.weighted, start)
	}
	s[flow.T] = r.total
	return s
}
