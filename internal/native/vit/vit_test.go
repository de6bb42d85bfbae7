package vit

import (
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func published(t testing.TB) *Model {
	m, err := Load("../../../share/watchd/dinov2-small/model.safetensors")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("scripts/fetch-backbone has not run")
	}
	require.NoError(t, err)
	return m
}

func chirp(patches int) []float32 {
	values := make([]float32, patches*PatchValues)
	for i := range values {
		values[i] = float32(math.Sin(float64(i) * float64(i) * 1e-4))
	}
	return values
}

func TestFeaturesAreThoseOfTheMakersCode(t *testing.T) {
	// Every 769th value of last_hidden_state, from Dinov2Model in Hugging Face's transformers.
	want := []float64{-0.456, 0.213, -0.244, -4.284, 0.732, 0.56, -1.546, 5.949, 3.328, 2.295, 0.021, 1.848}
	m, w := published(t), &Workspace{}
	m.Features(w, chirp(35), 7, 5) // nothing of an earlier size may stay
	features := m.Features(w, chirp(24), 6, 4)
	for i, value := range want {
		assert.InDelta(t, value, features[769*i], 0.03)
	}
}

func TestAMatrixMultipliesAnyNumberOfRows(t *testing.T) {
	const inputs, outputs = 10, 96
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n int) (values []float32) {
		for range n {
			values = append(values, float32(random.NormFloat64()))
		}
		return values
	}
	for rows := 1; rows < 14; rows++ {
		weights, bias, src := draw(inputs*outputs), draw(outputs), draw(rows*inputs)
		want, got := make([]float32, rows*outputs), make([]float32, rows*outputs)
		for i := range want {
			want[i] = 2 * bias[i%outputs]
			for k := range inputs {
				want[i] += 2 * weights[i%outputs*inputs+k] * src[i/outputs*inputs+k]
			}
		}
		m := newMatrix(weights, bias, func(int) float32 { return 2 })
		new(Workspace).multiply(got, src, &m)
		assert.InDeltaSlice(t, want, got, 0.005)
	}
}

func TestAnotherFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model.safetensors")
	require.NoError(t, os.WriteFile(path, []byte("<html>"), 0o600))
	_, err := Load(path)
	assert.ErrorContains(t, err, path+" is damaged, or is not DINOv2-small")
}

func BenchmarkFeatures(b *testing.B) {
	m, w, patches := published(b), &Workspace{}, chirp(24*18)
	for b.Loop() {
		m.Features(w, patches, 24, 18)
	}
}
