package flow

import (
	_ "embed"
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

// These are fixed by training/actions/context.py.
const (
	contextInputs = summaryChannels + limbChannels + bodyChannels
	contextWidth  = 64 // features of one row
	contextMemory = 48 // features kept from row to row
	contextStates = 13 // kinds of movement that the network was taught to tell apart

	contextChannels = contextStates + 1 + contextMemory
)

//go:embed context.weights
var contextWeights []byte

// dense is a matrix and its biases.
type dense struct {
	weights blas32.General
	bias    []float32
}

func (d *dense) apply(dst, x []float32) {
	copy(dst, d.bias)
	blas32.Gemv(blas.NoTrans, 1, d.weights, blas32.Vector{N: len(x), Inc: 1, Data: x}, 1, blas32.Vector{N: len(dst), Inc: 1, Data: dst})
}

// contextLayers are the embedding, the gates' weights for it and for the memory, and the head.
var contextLayers = sync.OnceValue(func() *[4]dense {
	var layers [4]dense
	rest := contextWeights
	for i, shape := range [4][2]int{
		{contextWidth, contextInputs},
		{3 * contextMemory, contextWidth},
		{3 * contextMemory, contextMemory},
		{contextStates + 1, contextWidth + contextMemory},
	} {
		rows, columns := shape[0], shape[1]
		values := make([]float32, rows*columns+rows)
		n, err := binary.Decode(rest, binary.LittleEndian, values)
		if err != nil {
			panic("flow: the embedded weights are cut short") // a fault of the build, which the tests catch
		}
		layers[i] = dense{blas32.General{Rows: rows, Cols: columns, Stride: columns, Data: values[:rows*columns]}, values[rows*columns:]}
		rest = rest[n:]
	}
	return &layers
})

// context is a small recurrent network (a GRU) over the motion, limbs and body channels. L2Boost
// adds its channels up one at a time, so it cannot tell that a drop matters only with a wide box, or
// that someone still is lying because they went down. These learned channels can.
type context struct {
	input    [contextInputs]float32
	features [contextWidth + contextMemory]float32 // this row's, then the memory
	gates    [2][3 * contextMemory]float32         // reset, update and candidate: from the row, and from the memory
}

func (c *context) describe(dst []float32, s *sighting) {
	const motionStart = 2*polarChannels + zoneChannels
	const limbsStart = motionStart + motionChannels + trailChannels
	copy(c.input[:summaryChannels], s.row[motionStart:])
	copy(c.input[summaryChannels:], s.row[limbsStart:])

	layers, now, memory := contextLayers(), c.features[:contextWidth], c.features[contextWidth:]
	layers[0].apply(now, c.input[:])
	for i, v := range now {
		now[i] = positive(v)
	}
	fresh, kept := &c.gates[0], &c.gates[1]
	layers[1].apply(fresh[:], now)
	layers[2].apply(kept[:], memory)
	for i := range memory {
		j, k := contextMemory+i, 2*contextMemory+i
		reset, update := sigmoid(fresh[i]+kept[i]), sigmoid(fresh[j]+kept[j])
		candidate := 2*sigmoid(2*(fresh[k]+reset*kept[k])) - 1
		memory[i] = candidate + update*(memory[i]-candidate)
	}

	layers[3].apply(dst[:contextStates+1], c.features[:])
	states, top, total := dst[:contextStates], slices.Max(dst[:contextStates]), float32(0)
	for i, v := range states {
		states[i] = float32(math.Exp(float64(v-top))) + tiny
		total += states[i]
	}
	blas32.Scal(1/total, blas32.Vector{N: contextStates, Inc: 1, Data: states})
	dst[contextStates] = sigmoid(dst[contextStates])
	copy(dst[contextStates+1:], memory)
}

func sigmoid(x float32) float32 { return float32(1 / (1 + math.Exp(-float64(x)))) }

// Raised returns the probability that someone who lies is on a bed or a sofa and not on the floor,
// by the way that they got there.
func (w *Window) Raised() float64 {
	const contextStart = 2*polarChannels + zoneChannels + motionChannels + trailChannels + limbChannels + bodyChannels
	return float64(w[T-1][contextStart+contextStates])
}
