package flow

import (
	"math"

	"watchd/detect"
)

// bodyLags are the rows back that a box is compared with: from 0.16 to 2.6 s.
var bodyLags = [...]int{2, 4, 8, 16, bodyMemory}

const (
	bodyMemory   = 32
	bodyChannels = int(detect.Postures) + 10 + 8*len(bodyLags)
	// tallestFade is the share of a track's greatest height that is forgotten in each row: half in 28 s.
	tallestFade = 0.002
)

// body describes a track's box and posture, and how they have changed. Lengths are in body
// sizes, and nothing depends on left or right.
type body struct {
	past    [bodyMemory + 1]detect.Box // newest first
	tallest float64
}

func (b *body) stretch(x, y float64) {
	for i, box := range b.past {
		b.past[i] = box.Stretched(x, y)
	}
	b.tallest *= y
}

func (b *body) describe(dst []float32, s *sighting) {
	box := s.track.Box
	box.W, box.H = max(box.W, 1), max(box.H, 1)
	copy(b.past[1:], b.past[:])
	b.past[0] = box
	if s.first {
		for i := range b.past {
			b.past[i] = box
		}
	}
	b.tallest = max(b.tallest*(1-tallestFade), box.H)

	n := copy(dst, s.track.Posture[:])
	put := func(values ...float64) {
		for _, v := range values {
			dst[n] = float32(v)
			n++
		}
	}
	// near is 1 for a box that touches an edge of the frame, and so may be cut by it.
	near := func(gap float64) float64 { return min(max(1-gap/(0.06*box.Size()), 0), 1) }
	shape := math.Tanh(math.Log(box.W / box.H))
	put(shape, max(shape, 0), max(-shape-0.5, 0), box.H/b.tallest, min(box.W/b.tallest, 1.5), s.track.Score)
	put(near(box.Y), near(s.frame.H-box.Y-box.H), near(min(box.X, s.frame.W-box.X-box.W)), min(box.Size()/s.frame.H, 1))
	x, _ := box.Centre()
	for _, lag := range bodyLags {
		old := b.past[lag]
		oldX, _ := old.Centre()
		// Dividing by the root of the time keeps each lag's values in much the same range.
		gain := 2 / math.Sqrt(float64(lag)*Step.Seconds())
		change := func(pixels float64) float64 { return math.Tanh(gain * pixels / max(box.Size(), old.Size())) }
		top, bottom := change(box.Y-old.Y), change(box.Y+box.H-old.Y-old.H)
		put(max(top, 0), max(-top, 0), max(bottom, 0), max(-bottom, 0))
		put(change(box.H-old.H), change(box.W-old.W), math.Abs(change(x-oldX)), shape-math.Tanh(math.Log(old.W/old.H)))
	}
}
