package watch

import (
	"sync/atomic"
	"time"
)

// Stage counts the runs of one piece of work, and the time that they took.
type Stage struct{ runs, nanoseconds atomic.Int64 }

// Add counts one run.
func (s *Stage) Add(took time.Duration) {
	s.runs.Add(1)
	s.nanoseconds.Add(int64(took))
}

// Since counts a run that ends now.
func (s *Stage) Since(began time.Time) { s.Add(time.Since(began)) }

// Read returns the totals.
func (s *Stage) Read() (runs int64, took time.Duration) {
	return s.runs.Load(), time.Duration(s.nanoseconds.Load())
}

// Stages are one camera's, in the order of a frame's way.
type Stages struct {
	Receive, Decode     Stage // a run is a packet
	Detect              Stage // an analysed frame
	Describe, Recognize Stage // a person in such a frame
	Look                Stage // a second look, with its wait behind other cameras
	Rules               Stage // an analysed frame
}
