package testhome

import (
	"math"
	"math/rand/v2"
	"time"

	"watchd/detect"
	"watchd/flow"
	"watchd/watch"
)

// The picture's size.
const (
	Width  = 160
	Height = 90
)

// Lens is a camera over a floor. Focal is in picture heights, the angles in degrees, and Above in metres.
type Lens struct{ Focal, Tilt, Pan, Above float64 }

// box returns that of someone who stands at a place on the floor, in metres to the right and ahead.
func (l Lens) box(x, z, stature float64) detect.Box {
	const radius = 0.2
	panSin, panCos := math.Sincos(l.Pan * math.Pi / 180)
	sin, cos := math.Sincos(l.Tilt * math.Pi / 180)
	left, top, right, bottom := math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)
	for _, ring := range [...][2]float64{{0, radius / 2}, {0.8 * stature, radius}, {stature, radius / 3}} {
		for _, side := range [...][2]float64{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
			across, ahead, drop := x*panCos-z*panSin+side[0]*ring[1], x*panSin+z*panCos+side[1]*ring[1], l.Above-ring[0]
			depth := ahead*cos + drop*sin
			u, v := Width/2+Height*l.Focal*across/depth, Height/2+Height*l.Focal*(drop*cos-ahead*sin)/depth
			left, top, right, bottom = min(left, u), min(top, v), max(right, u), max(bottom, v)
		}
	}
	return detect.Box{X: left, Y: top, W: right - left, H: bottom - top}
}

// Walk returns each frame of a straight walk of four seconds, at any place and angle, with a detector's jitter.
func (l Lens) Walk(dice *rand.Rand, id int, speed, stature float64) (frames []watch.Person) {
	const length, jitter = 4 * time.Second, 0.015
	x, z := 3*dice.Float64()-1.5, 3.2+2*dice.Float64()
	dx, dz := math.Sincos(2 * math.Pi * dice.Float64())
	for at := -length / 2; at < length/2; at += flow.Step {
		b := l.box(x+dx*speed*at.Seconds(), z+dz*speed*at.Seconds(), stature)
		shake := func() float64 { return jitter * b.H * dice.NormFloat64() }
		b = detect.Box{X: b.X + shake(), Y: b.Y + shake(), W: b.W, H: b.H + shake()}
		cut := b.Within(detect.Box{W: Width, H: Height}) < 0.999
		frames = append(frames, watch.Person{Track: detect.Track{ID: id, Box: b, AtEdge: cut}, Action: "walk"})
	}
	return frames
}
