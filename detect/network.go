package detect

import (
	_ "embed"
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"watchd/internal/native/conv"
)

// weights is written by training/detector/network.py, which describes the layout.
//
//go:embed person.weights
var weights []byte

type layer struct {
	inputs, outputs, side, stride int
	bias, weights                 []float32
}

// layers are read once, and shared by all cameras.
var layers = sync.OnceValue(func() []layer { return readLayers(weights) })

func readLayers(rest []byte) (all []layer) {
	read := func(dst any) {
		n, err := binary.Decode(rest, binary.LittleEndian, dst)
		if err != nil {
			panic("detect: the embedded weights are cut short") // a fault of the build, which the tests catch
		}
		rest = rest[n:]
	}
	for len(rest) > 0 {
		var shape [4]int32
		read(shape[:])
		l := layer{inputs: int(shape[0]), outputs: int(shape[1]), side: int(shape[2]), stride: int(shape[3])}
		l.bias, l.weights = make([]float32, l.outputs), make([]float32, l.outputs*l.side*l.side*l.inputs)
		read(l.bias)
		read(l.weights)
		all = append(all, l)
	}
	return all
}

// tensor holds values by row, column and channel, within a border of zeros one pixel wide.
type tensor struct {
	w, h, channels int
	values         []float32
}

// reshape leaves the border zero and the rest undefined.
func (t *tensor) reshape(w, h, channels int) {
	size, row := (w+2)*(h+2)*channels, (w+2)*channels
	*t = tensor{w, h, channels, slices.Grow(t.values[:0], size)[:size]}
	clear(t.values[:row])
	clear(t.values[size-row:])
	for y := range h + 1 {
		clear(t.values[t.offset(w, y-1):][:2*channels])
	}
}

func (t *tensor) offset(x, y int) int { return ((y+1)*(t.w+2) + x + 1) * t.channels }

func (t *tensor) at(x, y int) []float32 { return t.values[t.offset(x, y):][:t.channels] }

// network runs embedded layers on an input whose sides are multiples of their whole stride.
type network struct {
	// The layers come in this order: those at full detail, those at half of it, and those after their sum.
	layers       []layer
	fine, coarse int

	input   tensor
	outputs []tensor // one for each layer
	work    conv.Layer
}

// forward returns the last layer's output, which is valid until the next call.
func (n *network) forward() *tensor {
	all := n.layers
	if n.outputs == nil {
		n.outputs = make([]tensor, len(all))
	}
	src := &n.input
	for i := range all {
		if i == n.fine+n.coarse {
			addDoubled(&n.outputs[n.fine-1], src)
			src = &n.outputs[n.fine-1]
		}
		n.work.Floor = 0
		if i == len(all)-1 {
			n.work.Floor = -math.MaxFloat32
		}
		n.apply(&all[i], &n.outputs[i], src)
		src = &n.outputs[i]
	}
	return src
}

func (n *network) apply(l *layer, dst, src *tensor) {
	dst.reshape(src.w/l.stride, src.h/l.stride, l.outputs)
	c := &n.work
	c.Src, c.Rows, c.Run, c.Stride = src.values, l.side, l.side*l.inputs, (src.w+2)*l.inputs
	to, from := c.To[:0], c.From[:0]
	for y := range dst.h {
		out, in := dst.offset(0, y), src.offset(-l.side/2, y*l.stride-l.side/2)
		for x := range dst.w {
			to, from = append(to, int32(out+x*l.outputs)), append(from, int32(in+x*l.stride*l.inputs))
		}
	}
	for len(to)%conv.Batch != 0 { // computing the first pixel again fills the last batch
		to, from = append(to, to[0]), append(from, from[0])
	}
	c.To, c.From, c.Dst, c.Bias, c.Weights = to, from, dst.values, l.bias, l.weights
	c.Convolve()
}

// addDoubled adds coarse, at twice its size, to fine.
func addDoubled(fine, coarse *tensor) {
	for y := range fine.h {
		for x := range fine.w {
			sum := fine.at(x, y)
			for i, value := range coarse.at(x/2, y/2) {
				sum[i] += value
			}
		}
	}
}
