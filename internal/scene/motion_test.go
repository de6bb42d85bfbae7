package scene

import (
	"testing"

	"gonum.org/v1/gonum/spatial/r3"
)

// A body that jumps between frames, or sinks into the floor, would teach a model nonsense.
func TestRandomFiguresMoveWithoutJumping(t *testing.T) {
	const step, fastest = 0.04, 10 // seconds; metres a second, above a toppling head's speed
	seen := map[string]bool{}
	for index := range 5 * len(stories) {
		f := Random(7, index).figures[0]
		var before [3]r3.Vec
		for at := 0.0; at < f.Seconds(); at += step {
			stance, action := f.at(at)
			seen[action] = true
			s := f.body.settle(stance)
			now := [3]r3.Vec{s.head.at, s.pelvis.at, s.hip[0]}
			for i, p := range now {
				if speed := r3.Norm(r3.Sub(p, before[i])) / step; at > 0 && !(speed < fastest && p.Y > 0) {
					t.Fatalf("scene %d, %s at %.2f s: joint %d is at %v, moving at %.1f m/s", index, action, at, i, p, speed)
				}
			}
			before = now
		}
	}
	for _, action := range []string{"stand", "walk", "run", "bend", "sit_down", "sit", "get_up", "wave", "jump", "fall", "lie", "lie_down", "other"} {
		if !seen[action] {
			t.Errorf("nobody does %s", action)
		}
	}
}
