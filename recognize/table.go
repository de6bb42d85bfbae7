package recognize

import (
	"math"

	"watchd/flow"
)

// block is how many positions are summed in float32, and held in cache, at a time.
const block = 2048

// table lays examples out for fitting. Each channel is one series in time, and an example
// is the T values from its position on. Windows that share rows overlap there too, so a
// track costs one row for each window, and Xᵀu is a correlation.
type table struct {
	series  [][]float32 // T−1 longer than weight
	weight  []float32   // by position; 0 where no example starts
	class   []int32     // by position
	scratch []float32   // by position
	total   float32     // of weight
	// fill stands in for series where each channel is needed only once or twice: it makes one on demand.
	fill   func(series []float32, channel int)
	loaded []float32
	holds  int // the channel in loaded
}

// channel returns a channel's series, which lasts until the next call.
func (t *table) channel(j int) []float32 {
	if t.fill == nil {
		return t.series[j]
	}
	if t.loaded == nil {
		t.loaded, t.holds = make([]float32, len(t.weight)+flow.T-1), -1
	}
	if t.holds != j {
		t.holds = j
		t.fill(t.loaded, j)
	}
	return t.loaded
}

// layOut places the examples, given each one's class and final weight, and returns the row at each position.
func layOut(examples []Example, class []int32, weight []float32) (t *table, rows [][]float32) {
	t = &table{}
	var total float64
	for i := range examples {
		w := &examples[i].Window
		rows = append(rows, w[overlap(rows, w):]...)
		t.extend(len(rows) - flow.T + 1)
		t.weight[len(t.weight)-1], t.class[len(t.class)-1] = weight[i], class[i]
		total += float64(weight[i])
	}
	t.finish(total)
	return t, rows
}

func (t *table) finish(total float64) {
	t.extend((len(t.weight) + lanes - 1) / lanes * lanes)
	t.scratch, t.total = make([]float32, len(t.weight)), float32(total)
}

// newTable returns a table that holds every channel.
func newTable(examples []Example, class []int32, weight []float32, channels int) *table {
	t, rows := layOut(examples, class, weight)
	t.series = make([][]float32, channels)
	for j := range t.series {
		t.series[j] = make([]float32, len(t.weight)+flow.T-1)
	}
	const tile = 64 // rows transposed at a time, to stay in cache
	for start := 0; start < len(rows); start += tile {
		for j, series := range t.series {
			for i, row := range rows[start:min(start+tile, len(rows))] {
				series[start+i] = row[j]
			}
		}
	}
	return t
}

func (t *table) extend(positions int) {
	for len(t.weight) < positions {
		t.weight, t.class = append(t.weight, 0), append(t.class, -1)
	}
}

// overlap returns how many of a window's first rows are, in memory, the last of rows.
func overlap(rows [][]float32, w *flow.Window) int {
search:
	for n := min(flow.T-1, len(rows)); n > 0; n-- {
		for i, row := range rows[len(rows)-n:] {
			if &row[0] != &w[i][0] {
				continue search
			}
		}
		return n
	}
	return 0
}

// moments returns each channel's weighted mean, and the scale that gives it a variance of 1.
func (t *table) moments() (mean, scale []float32) {
	// A channel that barely varied in training must not be amplified without limit later.
	const leastVariance = 1e-5
	for _, series := range t.series {
		var sum, squares float64
		for i, v := range series[flow.T/2:][:len(t.weight)] {
			weighted := float64(t.weight[i] * v)
			sum, squares = sum+weighted, squares+weighted*float64(v)
		}
		mean, scale = append(mean, float32(sum)), append(scale, float32(1/math.Sqrt(max(squares-sum*sum, 0)+leastVariance)))
	}
	return mean, scale
}

func (t *table) standardise(mean, scale []float32) {
	for j, series := range t.series {
		for i, v := range series {
			series[i] = (v - mean[j]) * scale[j]
		}
	}
}

// addProducts adds Xᵀu, less its constant term, for the block of positions from start.
func (t *table) addProducts(dst *[Inputs]float32, channel int, u []float32, start int) {
	var part [flow.T]float32
	correlate(&part, u[start:min(start+block, len(u))], t.channel(channel)[start:])
	for i, v := range part {
		dst[i] += v
	}
}

// gram returns a channel's sums with P filled in.
func (t *table) gram(channel int) *Sums {
	sums, u := &Sums{}, t.scratch
	var rows [Inputs][Inputs]float32
	for start := 0; start < len(u); start += block {
		weight := t.weight[start:min(start+block, len(u))]
		for lag := range flow.T {
			x, weighted := t.channel(channel)[start+lag:][:len(weight)], u[start:][:len(weight)]
			for i, w := range weight {
				weighted[i] = w * x[i]
			}
			t.addProducts(&rows[lag], channel, u, start)
		}
		t.addProducts(&rows[flow.T], channel, t.weight, start)
	}
	p := sums.P[:0]
	for lag := range flow.T {
		p = append(append(p, rows[lag][lag:flow.T]...), rows[flow.T][lag])
	}
	sums.P[len(p)] = t.total
	return sums
}
