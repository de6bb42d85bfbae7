package flow

import (
	"slices"
	"time"
)

const (
	// T is the number of rows in a window.
	T = 10
	// Step is the time between rows: 12.5 Hz, so that a window spans 0.8 s on any camera.
	Step = 80 * time.Millisecond
)

// Tick returns the row of the video's clock that a moment belongs to.
// A frame up to an eighth of a step early counts as on time, as camera clocks jitter.
func Tick(at time.Duration) int64 { return int64((at + Step/8) / Step) }

// Window is a track's last T rows, oldest first. A row has one value for each channel.
// Windows may share rows, so treat them as read-only.
type Window [T][]float32

// Clone returns a copy that shares nothing with w.
func (w *Window) Clone() Window { return w.CloneAfter(&Window{}, T) }

// CloneAfter returns a copy of w that shares its older rows with previous, a copy of the
// same track's window from fresh rows ago. A run of such copies costs one row each.
func (w *Window) CloneAfter(previous *Window, fresh int) Window {
	var kept Window
	if previous[0] == nil {
		fresh = T
	}
	for t := copy(kept[:], previous[min(fresh, T):]); t < T; t++ {
		kept[t] = slices.Clone(w[t])
	}
	return kept
}
