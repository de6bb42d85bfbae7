package people

import (
	"math"

	"watchd/detect"
)

const (
	stirColumns, stirRows = 48, 36
	// A cell has moved when it differs from its last value by stirFloor grey levels and stirShare of the picture's deviation.
	stirFloor, stirShare = 3.5, 0.12
)

type thumbnail [stirColumns * stirRows]float32

// stir notes when each part of the picture last changed. Unlike the tracker's background it never
// absorbs a change, so it notices one across a gap, at any frame rate, and however slow.
type stir struct {
	current, held thumbnail
	movedAt       [len(thumbnail{})]float64
	threshold     float32
	// The picture at the last look at all of it, and the same without the people who were in it.
	surveyed, empty thumbnail
}

func (s *stir) observe(pic *detect.Picture, now float64) {
	pic.Crop(s.current[:], stirColumns, stirRows, pic.Bounds())
	var sum, squares float64
	for _, v := range s.current {
		sum, squares = sum+float64(v), squares+float64(v*v)
	}
	n := float64(len(s.current))
	s.threshold = float32(stirFloor + stirShare*math.Sqrt(max(squares/n-sum*sum/n/n, 0)))
	for i, v := range s.current {
		if s.differs(v, s.held[i]) {
			s.held[i], s.movedAt[i] = v, now
		}
	}
}

func (s *stir) differs(a, b float32) bool { return (a-b)*(a-b) > s.threshold*s.threshold }

// moved returns how many cells under a box have changed after a time, and how many there are.
func (s *stir) moved(fractions detect.Box, after float64) (moved, cells int) {
	r := fractions.Cells(stirColumns, stirRows)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for _, at := range s.movedAt[y*stirColumns:][r.Min.X:r.Max.X] {
			if at > after {
				moved++
			}
		}
	}
	return moved, r.Dx() * r.Dy()
}

// cellsOf marks the cells under and about the people for whom a condition holds.
func (m *Monitor) cellsOf(which func(*person) bool) (marks [len(thumbnail{})]bool) {
	for _, p := range m.people {
		if which(p) {
			for _, i := range m.cellsUnder(p.box.Grown(2 * m.frame.W / stirColumns)) {
				marks[i] = true
			}
		}
	}
	return marks
}

// cameToRest reports whether something that is nobody's has changed since the last look, and now keeps still.
func (m *Monitor) cameToRest() bool {
	const leastCells = 6
	s, settled := &m.stir, 0
	taken := m.cellsOf(func(p *person) bool { return p.tracked() })
	for i, v := range s.held {
		if s.movedAt[i] > m.looks.wholeAt && m.now-s.movedAt[i] >= restTime && !taken[i] && s.differs(v, s.surveyed[i]) && s.differs(v, s.empty[i]) {
			cell := detect.BoxAround((float64(i%stirColumns)+0.5)/stirColumns, (float64(i/stirColumns)+0.5)/stirRows, 1.0/stirColumns, 1.0/stirRows)
			if m.room.Share(cell, detect.Screen) < 0.5 {
				settled++
			}
		}
	}
	return settled >= leastCells
}

// cellsUnder returns the indexes of the cells under a box.
func (m *Monitor) cellsUnder(box detect.Box) (cells []int) {
	r := m.fractions(box).Cells(stirColumns, stirRows)
	for n := range r.Dx() * r.Dy() {
		cells = append(cells, (r.Min.Y+n/r.Dx())*stirColumns+r.Min.X+n%r.Dx())
	}
	return cells
}

// isFixture reports whether a doubtful figure is where nothing has changed since the room was seen empty.
func (m *Monitor) isFixture(f *detect.Figure, picture *thumbnail) bool {
	const undoubted = 0.85
	cells, changed := m.cellsUnder(f.Box), 0
	for _, i := range cells {
		if m.stir.differs(picture[i], m.stir.empty[i]) {
			changed++
		}
	}
	return f.Score < undoubted && float64(changed) < staleShare/2*float64(len(cells))
}

// changedSince returns the share of a box that has changed after a time.
func (m *Monitor) changedSince(box detect.Box, at float64) float64 {
	moved, cells := m.stir.moved(m.fractions(box), at)
	return float64(moved) / float64(max(cells, 1))
}
