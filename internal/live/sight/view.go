package sight

import (
	"image"
	"time"
)

const (
	// From sameView up, a correlation of edges needs no search for a shift.
	sameView = 0.75
	// A change of light weakens the correlation, but leaves it best without any shift, and over faintMatch.
	// A nudge of one cell, which is 1.6% of the width, is let pass from fairMatch up.
	faintMatch, fairMatch = 0.1, 0.4
	// searchEvery spares the search, which takes about a millisecond.
	searchEvery = 3 * time.Second
	// clearContrast, in grey levels, is the least at which edges say where the camera points.
	clearContrast = 30
	// viewMemory is over how many looks the usual view is averaged, so that furniture and shadows may move.
	viewMemory = 3600
	// settleTime is how long a new view must keep still before it can become the usual one by itself.
	settleTime = 10 * time.Minute
)

// searchReach is in cells. A camera that has turned further shows a view that has little in common with the usual one.
var searchReach = image.Pt(12, 8)

// view tells whether a camera still points where it did.
type view struct {
	usual    edges
	learned  int // how many looks have gone into usual
	moved    bool
	searched time.Duration

	present edges
	resting edges // the new view, as it was when it last changed
	rested  time.Duration
}

// look judges a picture with enough contrast.
func (v *view) look(g *grid, hidden *mask, now time.Duration) {
	v.present.measure(g, hidden)
	switch {
	case v.learned == 0 || v.usual.match(&v.present, image.Point{}) >= sameView:
		v.moved = false
	case now-v.searched >= searchEvery:
		shift, best := v.usual.bestShift(&v.present, searchReach)
		cells := max(shift.X, -shift.X, shift.Y, -shift.Y)
		v.moved, v.searched = cells > 1 || cells == 1 && best < fairMatch || best < faintMatch, now
	default:
		return
	}
	if !v.moved {
		v.learned++
		v.usual.blend(&v.present, 1/float32(min(v.learned, viewMemory)))
	}
	if !v.moved || v.resting.match(&v.present, image.Point{}) < sameView {
		v.resting, v.rested = v.present, now
	}
}

// settled reports whether the camera has kept still in a new view.
func (v *view) settled(now time.Duration) bool { return v.moved && now-v.rested >= settleTime }
