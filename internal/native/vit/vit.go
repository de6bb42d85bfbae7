// Package vit runs DINOv2-small (Oquab et al., 2023), a published vision transformer, on the
// kernels of package conv. It turns each patch of a picture into features.
package vit

import (
	"math"
	"slices"

	"watchd/internal/native/conv"
)

// The sizes are those of the published model.
const (
	// Patch is the side of the square of pixels that gives one row of features.
	Patch = 14
	// PatchValues is the length of a patch: its red plane, then its green and its blue, each row by row.
	PatchValues = 3 * Patch * Patch
	// Width is the number of features for each patch.
	Width = 384

	depth, heads = 12, 6
	headWidth    = Width / heads
	hiddenWidth  = 4 * Width
	trainedSide  = 37 // patches along each side of the pictures that it was trained on
)

// Model holds the weights, in 45 MB. It never changes, and may be shared.
type Model struct {
	embedding matrix
	class     []float32
	positions []float32 // the class token's, then trainedSide² patches'
	blocks    [depth]block
	final     norm
}

type block struct {
	beforeAttention, beforeMLP             norm
	query, key, value, mix, expand, reduce matrix
}

type norm struct{ gain, bias []float32 }

// Workspace is the memory that one run needs, about 8 MB. The zero value is ready.
type Workspace struct {
	tokens                       int // the patches and the class token
	stream, normed, change       []float32
	queries, keys, values, wider []float32
	packed, zeros                []float32
	layer                        conv.Layer
}

// Features returns Width values for each of the patches, which come row by row. They are valid until w's next use.
func (m *Model) Features(w *Workspace, patches []float32, columns, rows int) []float32 {
	w.tokens = 1 + columns*rows
	for _, buffer := range []*[]float32{&w.stream, &w.normed, &w.change, &w.queries, &w.keys, &w.values} {
		*buffer = sized(*buffer, w.tokens*Width)
	}
	copy(w.stream, m.class)
	w.multiply(w.stream[Width:], patches, &m.embedding)
	add(w.stream[:Width], m.positions, 1)
	m.addPositions(w.stream[Width:], columns, rows)
	for i := range m.blocks {
		b := &m.blocks[i]
		b.beforeAttention.apply(w.normed, w.stream)
		w.multiply(w.queries, w.normed, &b.query)
		w.multiply(w.keys, w.normed, &b.key)
		w.multiply(w.values, w.normed, &b.value)
		for head := range heads {
			w.attend(w.normed, head*headWidth)
		}
		w.multiply(w.change, w.normed, &b.mix)
		add(w.stream, w.change, 1)

		b.beforeMLP.apply(w.normed, w.stream)
		w.wider = sized(w.wider, w.tokens*hiddenWidth)
		w.multiply(w.wider, w.normed, &b.expand)
		gelu(w.wider)
		w.multiply(w.change, w.wider, &b.reduce)
		add(w.stream, w.change, 1)
	}
	m.final.apply(w.normed, w.stream)
	return w.normed[Width:]
}

// attend writes one head's part of each token, which starts at first.
func (w *Workspace) attend(dst []float32, first int) {
	padded := (w.tokens + conv.Lanes - 1) / conv.Lanes * conv.Lanes
	w.wider, w.packed = sized(w.wider, w.tokens*padded), sized(w.packed, padded*headWidth)
	w.zeros = sized(w.zeros, max(padded, headWidth))
	clear(w.packed)
	for token := range w.tokens {
		lane := w.packed[token/conv.Lanes*conv.Lanes*headWidth+token%conv.Lanes:]
		for i, key := range w.keys[token*Width+first:][:headWidth] {
			lane[i*conv.Lanes] = key
		}
	}
	w.aim(w.tokens, padded, Width, headWidth)
	w.run(w.wider, w.queries[first:], w.zeros[:padded])
	for row := range slices.Chunk(w.wider, padded) {
		softmax(row[:w.tokens]) // the rest are zero, as their keys are
	}
	for token := range w.tokens {
		for group := range headWidth / conv.Lanes {
			copy(w.packed[(group*padded+token)*conv.Lanes:][:conv.Lanes], w.values[token*Width+first+group*conv.Lanes:])
		}
	}
	w.aim(w.tokens, Width, padded, padded)
	w.run(dst[first:], w.wider, w.zeros[:headWidth])
}

// addPositions adds the position embeddings, resampled to the picture's grid as the model's makers do.
func (m *Model) addPositions(dst []float32, columns, rows int) {
	for i := range columns * rows {
		xs, across := bicubic(i%columns, columns)
		ys, down := bicubic(i/columns, rows)
		for n := range 16 {
			add(dst[i*Width:][:Width], m.positions[(1+ys[n/4]*trainedSide+xs[n%4])*Width:], down[n/4]*across[n%4])
		}
	}
}

// bicubic returns the four of trainedSide samples, and their weights, for the ith of n. It is Keys's kernel.
func bicubic(i, n int) (samples [4]int, weights [4]float32) {
	const a = -0.75
	at := (float64(i)+0.5)*trainedSide/float64(n) - 0.5
	for k := range samples {
		sample := int(math.Floor(at)) + k - 1
		d := math.Abs(at - float64(sample))
		weight := ((a+2)*d-(a+3))*d*d + 1
		if d > 1 {
			weight = a * (((d-5)*d+8)*d - 4)
		}
		samples[k], weights[k] = min(max(sample, 0), trainedSide-1), float32(weight)
	}
	return samples, weights
}

func sized(buffer []float32, n int) []float32 { return slices.Grow(buffer[:0], n)[:n] }
