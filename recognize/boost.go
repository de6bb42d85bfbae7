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
	grams   []Sums   // by channel: the same in every round and class,
	factors []factor // so factored once
	classes []progress
}

// progress is one class's state between rounds.
type progress struct {
	f, residual []float32 // by position; the residual is weighted
	total       float32   // of the residual
	products    [][Inputs]float32
	gain        []float64 // by channel, when last measured
	shortlist   []int
}

// boostAll gives the model its learners. Measuring every channel in every round is what
// makes L2Boost slow, so a full scan picks each class's shortlist for the next few rounds.
func boostAll(ctx context.Context, m *Model, t *table, o Options) error {
	b := &booster{table: t, model: m, options: o, factors: make([]factor, len(t.series))}
	m.Mean, m.Scale, m.Learners = t.mean, t.scale, make([][]Learner, len(m.Classes))
	scratch := make([]float32, len(t.weight))
	for j := range t.series {
		b.grams = append(b.grams, t.gram(j, scratch))
		b.factors[j].set(&b.grams[j], m.Ridge)
	}
	b.classes = make([]progress, len(m.Classes))
	for c := range b.classes {
		b.classes[c] = progress{
			f: make([]float32, len(t.weight)), residual: make([]float32, len(t.weight)),
			products: make([][Inputs]float32, len(t.series)), gain: make([]float64, len(t.series)),
		}
		b.updateResidual(c)
	}
	for round := 0; round < o.Rounds && ctx.Err() == nil; {
		b.scan()
		// The first rounds change the residual most, so their shortlists go stale soonest.
		rounds := min(1+round/2, o.Rescan, o.Rounds-round)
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
		clear(b.classes[c].products)
	}
	for start := 0; start < len(b.weight); start += block {
		for j := range b.series {
			for c := range b.classes {
				b.addProducts(&b.classes[c].products[j], j, b.classes[c].residual, start)
			}
		}
	}
	for c := range b.classes {
		p := &b.classes[c]
		p.shortlist = p.shortlist[:0]
		for j := range b.series {
			b.rate(p, j)
			p.shortlist = append(p.shortlist, j)
		}
		p.rank()
		p.shortlist = p.shortlist[:min(len(p.shortlist), 3*b.options.Rescan)]
	}
}

// rate sets a channel's gain, sᵀP⁻¹s: the fall in squared error that its learner would bring.
func (b *booster) rate(p *progress, j int) {
	p.products[j][flow.T], p.gain[j] = p.total, 0
	for i, beta := range b.factors[j].solve(&p.products[j]) {
		p.gain[j] += beta * float64(p.products[j][i])
	}
	if b.options.Prior != nil {
		p.gain[j] *= b.options.Prior[j]
	}
}

func (p *progress) rank() {
	slices.SortStableFunc(p.shortlist, func(i, j int) int { return cmp.Compare(p.gain[j], p.gain[i]) })
}

// round adds the best learner on a class's shortlist.
func (b *booster) round(c int) {
	p := &b.classes[c]
	for _, j := range p.shortlist {
		clear(p.products[j][:])
		for start := 0; start < len(b.weight); start += block {
			b.addProducts(&p.products[j], j, p.residual, start)
		}
		b.rate(p, j)
	}
	p.rank()
	j := p.shortlist[0]
	sums := &Sums{P: b.grams[j].P, S: p.products[j]}
	beta := b.factors[j].solve(&sums.S)
	b.model.Learners[c] = append(b.model.Learners[c], b.model.learner(j, sums, beta))

	var shrunk [Inputs]float32
	for i, v := range beta {
		shrunk[i] = float32(b.model.Shrink * v)
	}
	boost(p.f, b.series[j], &shrunk)
	b.updateResidual(c)
}

func (b *booster) updateResidual(c int) {
	p := &b.classes[c]
	f, residual, class := p.f[:len(b.weight)], p.residual[:len(b.weight)], b.class[:len(b.weight)]
	var total float64
	for i, w := range b.weight {
		y := float32(-1)
		if class[i] == int32(c) {
			y = 1
		}
		residual[i] = w * (y - f[i])
		total += float64(residual[i])
	}
	p.total = float32(total)
}
