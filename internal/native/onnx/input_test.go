package onnx

import "testing"

func FuzzInputSize(f *testing.F) {
	// A model with nothing but an input of 1 × 3 × 32 × 64.
	model := []byte("\x3a\x18\x5a\x16\x12\x14\x0a\x12\x12\x10\x0a\x02\x08\x01\x0a\x02\x08\x03\x0a\x02\x08\x20\x0a\x02\x08\x40")
	if width, height, err := inputSize(model); width != 64 || height != 32 || err != nil {
		f.Fatalf("got %d × %d, %v", width, height, err)
	}
	f.Add(model)
	f.Fuzz(func(t *testing.T, data []byte) {
		if width, height, err := inputSize(data); err == nil && (min(width, height) < leastSide || max(width, height) > maxSide) {
			t.Errorf("accepted %d × %d", width, height)
		}
	})
}
