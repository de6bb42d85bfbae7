package recognize

import (
	"iter"
	"slices"

	"watchd/flow"
)

// Run is some packed rows of one track. Any T in a row are a window. The methods that take
// runs unpack one channel at a time, so a large sample needs no more memory than it has packed.
type Run struct {
	Rows Packed
	// By is the model that packed the rows.
	By *Model
	// The run is the rows from From up to To.
	From, To int
	// Label and Weight are each window's, as in an Example.
	Label  string
	Weight float32
}

// Whole returns all of some rows that the model packed.
func (m *Model) Whole(rows Packed) Run { return Run{Rows: rows, By: m, To: len(rows) / len(m.Mean)} }

// Windows returns how many the run has.
func (r *Run) Windows() int { return r.To - r.From - flow.T + 1 }

// channel returns the run's packed values of one channel.
func (r *Run) channel(j int) []byte { return r.Rows[j*(len(r.Rows)/len(r.By.Mean)):][r.From:r.To] }

// AddMean adds the mean of the run's rows, times weight, to sum.
func (r *Run) AddMean(sum []float32, weight float32) {
	for j, mean := range r.By.Mean {
		steps := 0
		for _, v := range r.channel(j) {
			steps += int(int8(v))
		}
		sum[j] += weight * (mean + float32(steps)/(float32(r.To-r.From)*r.By.Scale[j]*packSteps))
	}
}

// Unpack restores the run's rows.
func (r *Run) Unpack() [][]float32 { return r.unpack(make([]float32, (r.To-r.From)*len(r.By.Mean))) }

func (r *Run) unpack(values []float32) [][]float32 {
	channels := len(r.By.Mean)
	for j, mean := range r.By.Mean {
		step := 1 / (r.By.Scale[j] * packSteps)
		for t, v := range r.channel(j) {
			values[t*channels+j] = mean + signed[v]*step
		}
	}
	return slices.Collect(slices.Chunk(values, channels))
}

// UnpackEach restores the runs' rows in turn, into the same memory.
func UnpackEach(runs []Run) iter.Seq2[*Run, [][]float32] {
	return func(yield func(*Run, [][]float32) bool) {
		var values []float32
		for i := range runs {
			size := (runs[i].To - runs[i].From) * len(runs[i].By.Mean)
			if values = slices.Grow(values, size); !yield(&runs[i], runs[i].unpack(values[:size])) {
				return
			}
		}
	}
}

// tableOf lays runs out one after another, standardised for the model.
func (m *Model) tableOf(runs []Run) *table {
	t := &table{}
	var total float64
	rows := 0
	for i := range runs {
		r := &runs[i]
		t.extend(rows)
		class := int32(m.Class(r.Label))
		for range r.Windows() {
			t.weight, t.class, total = append(t.weight, r.Weight), append(t.class, class), total+float64(r.Weight)
		}
		rows = len(t.weight) + flow.T - 1
	}
	t.finish(total)
	t.fill = func(series []float32, j int) {
		for i := range runs {
			r := &runs[i]
			packed := r.channel(j)
			zero, step := (r.By.Mean[j]-m.Mean[j])*m.Scale[j], m.Scale[j]/(r.By.Scale[j]*packSteps)
			values := series[:len(packed)]
			for k, v := range packed {
				values[k] = zero + step*signed[v]
			}
			series = series[len(packed):]
		}
	}
	return t
}

// signed holds each packed byte's value: looking it up is quicker than converting it.
var signed = func() (values [256]float32) {
	for b := range values {
		values[b] = float32(int8(b))
	}
	return values
}()

// ScoreRuns returns the scores of each window of each run, as Score would but for rounding.
func (m *Model) ScoreRuns(runs []Run) [][]Scores {
	if len(runs) == 0 {
		return nil
	}
	t, classes := m.tableOf(runs), len(m.Classes)
	all, f := make(Scores, len(t.weight)*classes), t.scratch
	for c, learners := range m.Learners {
		clear(f)
		for i := range learners {
			beta := m.standardised(&learners[i])
			boost(f, t.channel(learners[i].Channel), &beta)
		}
		for at, v := range f {
			all[at*classes+c] = v
		}
	}
	scores, at := make([][]Scores, len(runs)), 0
	for i := range runs {
		for range runs[i].Windows() {
			scores[i] = append(scores[i], m.overrule(all[at*classes:][:classes:classes]))
			at++
		}
		at += flow.T - 1
	}
	return scores
}

// UpdateRuns is Update with every window of the runs.
func (m *Model) UpdateRuns(runs []Run) *Model {
	if len(runs) == 0 {
		return m
	}
	return m.update(m.tableOf(runs))
}
