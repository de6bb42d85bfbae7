package idle

import (
	"maps"
	"time"
)

const (
	restlessTime = 2 * time.Minute
	// No more cells than this are excused, or than restlessShare of a large view.
	restlessCells, restlessShare = 4, 0.01
)

// restless holds the few cells that keep changing with nobody there, as under a clock that the
// camera draws, and until when that is excused.
type restless map[int]time.Duration

// note takes the unoccupied cells that differ from the last key frame, and reports whether all were excused.
func (r restless) note(changed []int, cells int, now time.Duration) (excused bool) {
	maps.DeleteFunc(r, func(_ int, until time.Duration) bool { return until < now })
	known := len(r)
	for _, cell := range changed {
		r[cell] = now + restlessTime
	}
	if float64(len(r)) > max(restlessCells, restlessShare*float64(cells)) {
		clear(r)
		return false
	}
	return len(r) == known
}
