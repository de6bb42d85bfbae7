package recognize

import (
	"cmp"
	"context"
	"slices"

	"watchd/flow"
)

// booster runs L2Boost for every class over one table.
type booster struct {
	*table
	model   *Model
	options Options
	grams   []*Sums  // by channel: the same in every round and class,
	factors []factor // so factored once
	trust   []float64
	classes []progress
}

// progress is one class's state between rounds. Its slices, but for the shortlist, are by channel.
type progress struct {
	*residual
	s         [][Inputs]float32
	gain      []float64
	uses      []float64
	shortlist []int
}

// boostAll gives the model its learners. Measuring every channel in every round is what
// makes L2Boost slow, so a full scan picks each class's shortlist for the next few rounds.
func boostAll(ctx context.Context, m *Model, t *table, o Options) error {
	channels := len(t.series)
	b := &booster{table: t, model: m, options: o, factors: make([]factor, channels)}
	for j := range channels {
		b.grams = append(b.grams, t.gram(j))
		b.factors[j].set(b.grams[j], m.Ridge)
	}
	for _, g := range o.Descriptor {
		trust, named := o.Trust[g.Name]
		if !named {
			trust = 1
		}
		b.trust = append(b.trust, slices.Repeat([]float64{trust}, g.Channels)...)
	}
	m.Learners = make([][]Learner, len(m.Classes))
	for c := range m.Classes {
		b.classes = append(b.classes, progress{
			residual: t.start(c), s: make([][Inputs]float32, channels), gain: make([]float64, channels), uses: make([]float64, channels),
		})
	}
	for round := 0; round < o.Rounds && ctx.Err() == nil; {
		b.scan()
		// The first rounds change the residual most, so their shortlists go stale soonest.
		rounds := min(2+round/2, o.Rescan, o.Rounds-round)
		for c := range b.classes {
			for range rounds {
				b.round(c)
			}
		}
		round += rounds
		o.Progress(float64(rounds) / float64(o.Rounds))
	}
	return context.Cause(ctx)
}

// scan measures every channel for every class in one pass over the table.
func (b *booster) scan() {
	for c := range b.classes {
		clear(b.classes[c].s)
	}
	for start := 0; start < len(b.weight); start += block {
		for j := range b.series {
			for c := range b.classes {
				b.addProducts(&b.classes[c].s[j], j, b.classes[c].weighted, start)
			}
		}
	}
	for c := range b.classes {
		p := &b.classes[c]
		p.shortlist = p.shortlist[:0]
		for j := range b.series {
			p.s[j][flow.T] = p.total
			b.rate(p, j)
			p.shortlist = append(p.shortlist, j)
		}
		p.rank()
		p.shortlist = p.shortlist[:min(len(p.shortlist), 3*b.options.Rescan)]
	}
}

// rate sets a channel's gain: sᵀP⁻¹s, the fall in squared error that its learner would
// bring, less the options' discounts.
func (b *booster) rate(p *progress, j int) {
	var gain float64
	for i, beta := range b.factors[j].solve(&p.s[j]) {
		gain += beta * float64(p.s[j][i])
	}
	p.gain[j] = gain * b.trust[j] / (1 + b.options.Spread*p.uses[j])
}

func (p *progress) rank() {
	slices.SortFunc(p.shortlist, func(i, j int) int { return cmp.Or(cmp.Compare(p.gain[j], p.gain[i]), i-j) })
}

// round adds the best learner on a class's shortlist.
func (b *booster) round(c int) {
	p := &b.classes[c]
	for _, j := range p.shortlist {
		p.s[j] = p.products(j)
		b.rate(p, j)
	}
	p.rank()
	j := p.shortlist[0]
	p.uses[j]++
	learner := b.model.learner(j, &Sums{P: b.grams[j].P, S: p.s[j]}, b.factors[j].solve(&p.s[j]))
	b.model.Learners[c] = append(b.model.Learners[c], learner)
	p.add(b.model, &learner)
}
