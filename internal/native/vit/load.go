package vit

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"unsafe"
)

// Checksum is the SHA-256 of model.safetensors in facebook/dinov2-small, at the revision that
// scripts/fetch-backbone names. Heads that are trained on one backbone mean nothing on another.
const Checksum = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"

// Load reads the published weights.
func Load(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	if _, err := io.Copy(sum, io.LimitReader(file, 1<<27)); err != nil {
		return nil, err
	}
	if hex.EncodeToString(sum.Sum(nil)) != Checksum {
		return nil, fmt.Errorf("%s is damaged, or is not DINOv2-small; fetch it again", path)
	}
	t := openTensors(file)
	return t.model(), t.err
}

// tensors reads a safetensors file of little-endian float32 values. It keeps the first error.
type tensors struct {
	file  io.ReaderAt
	start int64
	index map[string]struct {
		Offsets [2]int64 `json:"data_offsets"`
	}
	scratch []float32
	err     error
}

func openTensors(file io.ReaderAt) *tensors {
	var length [8]byte
	_, err := file.ReadAt(length[:], 0)
	size := int64(binary.LittleEndian.Uint64(length[:]))
	t := &tensors{file: file, start: 8 + size}
	t.err = errors.Join(err, json.NewDecoder(io.NewSectionReader(file, 8, size)).Decode(&t.index))
	return t
}

func (t *tensors) read(dst []float32, name string) []float32 {
	at := t.index[name].Offsets
	dst = sized(dst, int(at[1]-at[0])/4)
	if t.err == nil {
		_, t.err = t.file.ReadAt(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(dst))), 4*len(dst)), t.start+at[0])
	}
	return dst
}

func (t *tensors) norm(name string) norm {
	return norm{t.read(nil, name+".weight"), t.read(nil, name+".bias")}
}

func (t *tensors) matrix(name string, gain func(int) float32) matrix {
	if t.scratch = t.read(t.scratch, name+".weight"); t.err != nil {
		return matrix{}
	}
	return newMatrix(t.scratch, t.read(nil, name+".bias"), gain)
}

// model folds each layer scale, and the scaling of attention, into the matrix before it.
func (t *tensors) model() *Model {
	by := func(gain float64) func(int) float32 { return func(int) float32 { return float32(gain) } }
	each := func(name string) func(int) float32 {
		gains := t.read(nil, name+".lambda1")
		return func(i int) float32 { return gains[i] }
	}
	m := &Model{
		embedding: t.matrix("embeddings.patch_embeddings.projection", by(1)), final: t.norm("layernorm"),
		class: t.read(nil, "embeddings.cls_token"), positions: t.read(nil, "embeddings.position_embeddings"),
	}
	for i := range m.blocks {
		in := fmt.Sprintf("encoder.layer.%d.", i)
		m.blocks[i] = block{
			beforeAttention: t.norm(in + "norm1"), beforeMLP: t.norm(in + "norm2"),
			query:  t.matrix(in+"attention.attention.query", by(1/math.Sqrt(headWidth))),
			key:    t.matrix(in+"attention.attention.key", by(1)),
			value:  t.matrix(in+"attention.attention.value", by(1)),
			mix:    t.matrix(in+"attention.output.dense", each(in+"layer_scale1")),
			expand: t.matrix(in+"mlp.fc1", by(1)),
			reduce: t.matrix(in+"mlp.fc2", each(in+"layer_scale2")),
		}
	}
	return m
}
