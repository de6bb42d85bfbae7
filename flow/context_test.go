package flow

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"watchd/detect"
)

func TestContextFollowsTheEquationsOfAGRU(t *testing.T) {
	affine := func(layer int, x []float64) []float64 {
		d := contextLayers()[layer]
		weights, out := mat.NewDense(d.weights.Rows, d.weights.Cols, nil), mat.NewVecDense(d.weights.Rows, nil)
		weights.Apply(func(i, j int, _ float64) float64 { return float64(d.weights.Data[i*d.weights.Cols+j]) }, weights)
		out.MulVec(weights, mat.NewVecDense(len(x), x))
		for i, b := range d.bias {
			out.SetVec(i, out.AtVec(i)+float64(b))
		}
		return out.RawVector().Data
	}
	logistic := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	random, memory := rand.New(rand.NewPCG(1, 1)), make([]float64, contextMemory)
	var c context
	var window Window
	for range 20 {
		row := make([]float32, Channels())
		for i := range row {
			row[i] = 0.2 * random.Float32()
		}
		window[T-1] = row
		var input []float64
		for _, v := range slices.Concat(channelsOf(&window, "motion/1")[:summaryChannels], channelsOf(&window, "limbs/1"), channelsOf(&window, "body/1")) {
			input = append(input, float64(v))
		}
		now := affine(0, input)
		for i, v := range now {
			now[i] = max(v, 0)
		}
		x, h := affine(1, now), affine(2, memory)
		for i := range memory {
			r, z := logistic(x[i]+h[i]), logistic(x[contextMemory+i]+h[contextMemory+i])
			memory[i] = (1-z)*math.Tanh(x[2*contextMemory+i]+r*h[2*contextMemory+i]) + z*memory[i]
		}
		out := affine(3, slices.Concat(now, memory))

		got := channelsOf(&window, "context/1")
		c.describe(got, &sighting{row: row})
		var total float64
		for _, v := range out[:contextStates] {
			total += math.Exp(v)
		}
		for i, v := range out[:contextStates] {
			out[i] = math.Exp(v) / total
		}
		if out[contextStates] = logistic(out[contextStates]); math.Abs(window.Raised()-out[contextStates]) > 1e-3 {
			t.Fatalf("Raised is %g, want %g", window.Raised(), out[contextStates])
		}
		for i, want := range slices.Concat(out, memory) {
			if math.Abs(float64(got[i])-want) > 1e-3 {
				t.Fatalf("channel %d is %g, want %g", i, got[i], want)
			}
		}
	}
}

func TestBodyChannelsOweNothingToScaleOrSide(t *testing.T) {
	describe := func(scale float64, mirrored bool) []float32 {
		var b body
		row := make([]float32, bodyChannels)
		for n := range 36 {
			k := float64(n)
			box := detect.Box{X: 100 + 3*k, Y: 40 + 2*k, W: 40 + 2*k, H: 120 - 2*k}
			if mirrored {
				box.X = 320 - box.X - box.W
			}
			box = detect.Box{X: box.X * scale, Y: box.Y * scale, W: box.W * scale, H: box.H * scale}
			b.describe(row, &sighting{track: detect.Track{Box: box}, frame: detect.Box{W: 320 * scale, H: 240 * scale}, first: n == 0})
		}
		return row
	}
	want, got := describe(1, false), describe(4, true)
	if !slices.EqualFunc(got, want, func(a, b float32) bool { return abs(a-b) < 1e-5 }) || slices.Max(want) < 0.5 {
		t.Errorf("got %v, want %v", got, want)
	}
}
