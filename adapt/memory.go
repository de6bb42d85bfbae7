package adapt

import (
	"math/rand/v2"
	"os"
	"slices"

	"watchd/flow"
	"watchd/recognize"
)

const (
	// shelfSize is how many stretches are kept of each action, at about 60 kB each.
	shelfSize = 16
	// perVisit of them may come from one track, so that a sleeper or a coat stand cannot fill a shelf.
	perVisit = 4
	// One in turnover further stretches replaces one on a full shelf. The shelf then spans
	// many visits, by day and night, and still follows a camera that is moved.
	turnover = 8
	// twinDistance is the mean squared difference, in variances, under which two stretches
	// show the same thing. A looping screen or a swinging blind is then one piece of evidence.
	twinDistance = 0.01
)

// memory is what a learner keeps of a camera: descriptors, never pictures.
type memory struct {
	Stretches []stretch
	// Rows and Visits count what has been seen. The next candidate is due at Due rows.
	Rows, Visits, Due int64
	// Changed is set while the last candidate does not reflect Stretches.
	Changed bool

	store *os.File // has a place for each of Stretches; nil until one is stowed
}

type stretch struct {
	// Shelf is the action that it is kept for. It is only filed by that: each candidate labels it anew.
	Shelf string
	Visit int64
	Rows  recognize.Packed // nil while it is stowed

	centre []float32 // the mean row, standardised; worked out when needed
	stowed int       // the length of its copy in the store, if there is one
	place  int64     // of that copy
}

// offer considers a stretch for the shelf, among the actions in it, that has most room.
func (m *memory) offer(base *recognize.Model, rows [][]float32, visit int64) {
	const stride = 9 // rows between the windows looked at: filing needs only a glance
	var shelf []int
	var scores recognize.Scores
	s := stretch{Visit: visit}
	for end := len(rows); end >= flow.T; end -= stride {
		scores = base.Score(scores, (*flow.Window)(rows[end-flow.T:]))
		action := base.Classes[scores.Best()]
		if slots := m.slots(action); s.Shelf == "" || len(slots) < len(shelf) {
			s.Shelf, shelf = action, slots
		}
	}
	dice := rand.New(rand.NewPCG(uint64(m.Rows), uint64(m.Visits)))
	slot := len(m.Stretches)
	if own := slices.DeleteFunc(slices.Clone(shelf), func(i int) bool { return m.Stretches[i].Visit != visit }); len(own) >= perVisit {
		slot = own[dice.IntN(len(own))]
	} else if len(shelf) >= shelfSize {
		slot = shelf[dice.IntN(len(shelf))]
	}
	if slot < len(m.Stretches) && dice.IntN(turnover) != 0 {
		return
	}
	if s.centre = centreOf(base, rows); m.hasTwin(base, s.centre) {
		return
	}
	s.Rows, m.Changed = base.Pack(rows), true
	m.Stretches = slices.Replace(m.Stretches, slot, min(slot+1, len(m.Stretches)), s)
}

func (m *memory) slots(shelf string) (slots []int) {
	for i := range m.Stretches {
		if m.Stretches[i].Shelf == shelf {
			slots = append(slots, i)
		}
	}
	return slots
}

func (m *memory) hasTwin(base *recognize.Model, centre []float32) bool {
	limit := twinDistance * float32(len(centre))
	for i := range m.Stretches {
		s := &m.Stretches[i]
		if s.centre == nil {
			s.centre = centreOf(base, base.Unpack(s.Rows))
		}
		var distance float32
		for j := 0; j < len(centre) && distance < limit; j++ {
			distance += (centre[j] - s.centre[j]) * (centre[j] - s.centre[j])
		}
		if distance < limit {
			return true
		}
	}
	return false
}

func centreOf(m *recognize.Model, rows [][]float32) []float32 {
	centre := make([]float32, len(m.Mean))
	addRows(centre, rows, 1)
	for j, mean := range m.Mean {
		centre[j] = (centre[j] - mean) * m.Scale[j]
	}
	return centre
}

// addRows adds the rows' mean, times weight, to sum.
func addRows(sum []float32, rows [][]float32, weight float32) {
	weight /= float32(len(rows))
	for _, row := range rows {
		for j, v := range row[:len(sum)] {
			sum[j] += weight * v
		}
	}
}

// repack restates the stretches for another model, and drops those that it cannot use.
func (m *memory) repack(from, to *recognize.Model) {
	readable := len(to.Descriptor) <= len(from.Descriptor) && slices.Equal(to.Descriptor, from.Descriptor[:len(to.Descriptor)])
	m.recall()
	m.drop(func(s stretch) bool { return !readable || to.Class(s.Shelf) < 0 })
	if !readable || slices.Equal(from.Mean, to.Mean) && slices.Equal(from.Scale, to.Scale) {
		return
	}
	for i, s := range m.Stretches {
		m.Stretches[i] = stretch{Shelf: s.Shelf, Visit: s.Visit, Rows: to.Pack(from.Unpack(s.Rows))}
	}
}
