package adapt

import (
	"slices"

	"watchd/flow"
	"watchd/recognize"
)

const (
	// A stretch is a run of one track's rows: long enough to outvote a wrong window.
	longestStretch, shortestStretch = 45, flow.T + 5
	// maxOpen is how many tracks are followed at once. In a crowd, the rest wait.
	maxOpen = 16
	// idleWindows of other tracks end a track's stretch: some seconds in a crowd.
	idleWindows = 4 * maxOpen * flow.T
	// Candidates fall due after a minute of a person in view, then each time that growth times
	// as much has been seen, but at least every four hours' worth. Less changes the sample little.
	firstInterval, growth, longestInterval = 750, 4, 180_000
)

// Learner adapts a model to one camera, in constant memory. It keeps a small sample of each
// action as the camera sees it, and makes every candidate afresh from the base model and that
// sample. So mistakes do not compound, a common action weighs no more than a rare one, and
// an action that goes unseen is left as it was. It is not safe for concurrent use.
type Learner struct {
	base   *recognize.Model
	memory memory
	open   map[int]*openStretch // by track
	spare  [][]float32
	added  int64 // calls of Add
}

type openStretch struct {
	rows  [][]float32
	visit int64 // tells tracks apart for ever, as their ids do not
	last  int64 // Learner.added at its last row
}

// New returns a learner that starts from base.
func New(base *recognize.Model) *Learner {
	return &Learner{base: base, open: map[int]*openStretch{}, memory: memory{Due: firstInterval}}
}

// Add takes a track's next window, of which the last fresh rows are new, and copies what it
// keeps. After dropping any of a track's windows, call End before the next.
func (l *Learner) Add(track int, w *flow.Window, fresh int) {
	if l.added++; l.added%flow.T == 0 {
		l.endWhere(func(s *openStretch) bool { return l.added-s.last > idleWindows })
	}
	s := l.open[track]
	if s == nil {
		if len(l.open) == maxOpen {
			l.endWhere(func(s *openStretch) bool { return l.added-s.last > 4*maxOpen })
		}
		if len(l.open) == maxOpen {
			return
		}
		l.memory.Visits++
		s, fresh = &openStretch{visit: l.memory.Visits}, flow.T
		l.open[track] = s
	}
	s.last = l.added
	for _, row := range w[flow.T-min(fresh, flow.T):] {
		var kept []float32
		if n := len(l.spare); n > 0 {
			kept, l.spare = l.spare[n-1], l.spare[:n-1]
		}
		s.rows = append(s.rows, append(kept[:0], row[:len(l.base.Mean)]...))
		l.memory.Rows++
		if len(s.rows) == longestStretch {
			l.shelve(s)
		}
	}
}

// End says that a track is over, or has a gap. Tracks that just stop are ended in time too.
func (l *Learner) End(track int) {
	if s := l.open[track]; s != nil {
		l.shelve(s)
		delete(l.open, track)
	}
}

// EndAll ends every track, as at the end of a video.
func (l *Learner) EndAll() { l.endWhere(func(*openStretch) bool { return true }) }

func (l *Learner) endWhere(over func(*openStretch) bool) {
	var tracks []int
	for track, s := range l.open {
		if over(s) {
			tracks = append(tracks, track)
		}
	}
	slices.Sort(tracks) // the same windows must give the same model
	for _, track := range tracks {
		l.End(track)
	}
}

func (l *Learner) shelve(s *openStretch) {
	if len(s.rows) >= shortestStretch {
		l.memory.offer(l.base, s.rows, s.visit)
	}
	l.spare, s.rows = append(l.spare, s.rows...), s.rows[:0]
}

// Sample returns the kept stretches, which must not be changed. Each is at least a window long.
func (l *Learner) Sample() []recognize.Run {
	l.memory.recall()
	sample := make([]recognize.Run, len(l.memory.Stretches))
	for i, s := range l.memory.Stretches {
		sample[i] = l.base.Whole(s.Rows)
	}
	return sample
}

// Due reports whether enough is new to be worth the cost of Candidate.
func (l *Learner) Due() bool { return l.memory.Changed && l.memory.Rows >= l.memory.Due }

// Candidate returns the base model adapted to all that is kept, as far as the guard allows.
// The guard's Reference defaults to the base model, and its Recent to the kept windows.
// The error is ErrTooLittle, or the guard's reason for refusing even a small step.
func (l *Learner) Candidate(guard Guard) (*recognize.Model, error) {
	l.memory.Changed = false
	l.memory.Due = l.memory.Rows + min(max((growth-1)*l.memory.Rows, firstInterval), longestInterval)
	sample := l.Sample()
	lesson := study(l.base, sample)
	if lesson == nil {
		return nil, ErrTooLittle
	}
	if guard.Reference == nil {
		guard.Reference = l.base
	}
	if guard.Recent == nil {
		guard.Recent = func(yield func(flow.Window) bool) {
			for _, rows := range recognize.UnpackEach(sample) {
				for end := len(rows); end >= flow.T; end -= flow.T / 2 {
					if !yield(flow.Window(rows[end-flow.T:])) {
						return
					}
				}
			}
		}
	}
	var err error
	for _, step := range []float32{1, 0.5, 0.25} {
		candidate := lesson.apply(step)
		if err = guard.Check(candidate); err == nil {
			return candidate, nil
		}
	}
	return nil, err
}

// Rebase makes later candidates start from another model, such as one that was taught an
// action or came with a new release. What the camera showed is kept, unless the new model
// reads channels that the old one did not.
func (l *Learner) Rebase(base *recognize.Model) {
	l.EndAll()
	l.memory.repack(l.base, base)
	l.base = base
}
