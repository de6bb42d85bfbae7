package vit

import (
	"math"
	"sync"

	"watchd/internal/native/conv"
)

// matrix is a linear layer. Its weights take half the memory as 16-bit multiples of a step, in conv.Layer's order.
type matrix struct {
	inputs  int
	weights []int16
	steps   []float32 // one for each group of outputs
	bias    []float32
}

// newMatrix takes weights by output and input, and multiplies each output by its gain.
func newMatrix(weights, bias []float32, gain func(output int) float32) matrix {
	m := matrix{inputs: len(weights) / len(bias), weights: make([]int16, len(weights)), bias: bias}
	for first := 0; first < len(bias); first += conv.Lanes {
		group, largest := weights[first*m.inputs:][:conv.Lanes*m.inputs], float32(math.SmallestNonzeroFloat32*(1<<40))
		for lane := range conv.Lanes {
			g, row := gain(first+lane), group[lane*m.inputs:][:m.inputs]
			m.bias[first+lane] *= g
			for i := range row {
				if row[i] *= g; row[i]*row[i] > largest*largest {
					largest = max(row[i], -row[i])
				}
			}
		}
		m.steps = append(m.steps, largest/math.MaxInt16)
		per := (math.MaxInt16 - 0.001) / largest
		for lane := range conv.Lanes {
			packed := m.weights[first*m.inputs+lane:]
			for i, weight := range group[lane*m.inputs:][:m.inputs] {
				packed[i*conv.Lanes] = int16(int32(weight*per+32768.5) - 32768)
			}
		}
	}
	return m
}

// multiply applies a layer to each row of src.
func (w *Workspace) multiply(dst, src []float32, m *matrix) {
	const groups = 3 // at a time, which is what the widest kernel takes
	size := conv.Lanes * m.inputs
	w.aim(len(src)/m.inputs, len(m.bias), m.inputs, m.inputs)
	w.packed = sized(w.packed, groups*size)
	for first := 0; first < len(m.steps); first += groups {
		for g := range groups {
			step, packed := m.steps[first+g], w.packed[g*size:][:size]
			for i, weight := range m.weights[(first+g)*size:][:size] {
				packed[i] = step * float32(weight)
			}
		}
		w.run(dst[first*conv.Lanes:], src, m.bias[first*conv.Lanes:][:groups*conv.Lanes])
	}
}

// aim sets how many rows the next products have, how far apart they are in dst and src, and how many values each reads.
func (w *Workspace) aim(rows, dstStride, srcStride, run int) {
	l := &w.layer
	l.To, l.From, l.Rows, l.Run, l.Floor = l.To[:0], l.From[:0], 1, run, -math.MaxFloat32
	for i := 0; i < rows || i%conv.Batch != 0; i++ { // computing the last row again fills the last batch
		l.To, l.From = append(l.To, int32(min(i, rows-1)*dstStride)), append(l.From, int32(min(i, rows-1)*srcStride))
	}
}

func (w *Workspace) run(dst, src, bias []float32) {
	w.layer.Dst, w.layer.Src, w.layer.Weights, w.layer.Bias = dst, src, w.packed, bias
	w.layer.Convolve()
}

func (n *norm) apply(dst, src []float32) {
	const epsilon = 1e-6
	gain, bias := n.gain[:Width], n.bias[:Width]
	for first := 0; first < len(src); first += Width {
		var sum, squares float64
		row, out := src[first:][:Width], dst[first:][:Width]
		for _, v := range row {
			sum, squares = sum+float64(v), squares+float64(v)*float64(v)
		}
		mean := sum / Width
		centre, scale := float32(mean), float32(1/math.Sqrt(max(squares/Width-mean*mean, 0)+epsilon))
		for i, v := range row {
			out[i] = (v-centre)*scale*gain[i] + bias[i]
		}
	}
}

func add(dst, src []float32, times float32) {
	for i, v := range src[:len(dst)] {
		dst[i] += times * v
	}
}

// Tables stand in for the exponential and the normal distribution, which would cost as much as
// all the products. Each covers a range of 16, and is right to 0.2%.
const entries, perUnit = 4096, entries / 16

var tables = sync.OnceValue(func() (t *struct{ decay, normal [entries]float32 }) {
	t = &struct{ decay, normal [entries]float32 }{}
	for i := range entries - 1 {
		x := (float64(i) + 0.5) / perUnit
		t.decay[i], t.normal[i] = float32(math.Exp(-x)), float32(math.Erfc((8-x)/math.Sqrt2)/2)
	}
	t.normal[entries-1] = 1
	return t
})

func gelu(values []float32) {
	normal := &tables().normal
	for i, v := range values {
		values[i] = v * normal[min(max(int32(v*perUnit+entries/2), 0), entries-1)]
	}
}

func softmax(row []float32) {
	decay, top, sum := &tables().decay, row[0], float32(0)
	for _, v := range row {
		if v > top {
			top = v
		}
	}
	for i, v := range row {
		row[i] = decay[min(uint32((top-v)*perUnit), entries-1)]
		sum += row[i]
	}
	per := 1 / sum
	for i := range row {
		row[i] *= per
	}
}
