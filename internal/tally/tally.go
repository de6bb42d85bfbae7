// Package tally holds the plain counters that the metrics read. Counting is an atomic
// addition, so it is cheap enough for the frame loop, and safe from any goroutine.
package tally

import (
	"sync/atomic"
	"time"
)

// What is open in C memory, which Go's own statistics do not see.
var (
	Decoders atomic.Int64
	Encoders atomic.Int64
	// Buffers are the pictures that scaling and conversion write into.
	Buffers atomic.Int64
	// Containers are the videos and devices being read, and the MP4 files being written.
	Containers atomic.Int64
	// Networks are the user's own detectors.
	Networks atomic.Int64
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
	Rules               Stage // an analysed frame
}

// Delivery is one receiver's.
type Delivery struct {
	Tries    Stage
	Failures atomic.Int64
}
