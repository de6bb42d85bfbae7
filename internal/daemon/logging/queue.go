package logging

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// writePatience is how long a line waits to be written, so that it is there before what it tells of.
	writePatience = 100 * time.Millisecond
	// maxQueued, in bytes, is what waits for a reader that has stopped. Later lines are only counted.
	maxQueued = 1 << 20
	// stalledAfter is how long one write takes before the log counts as stalled.
	stalledAfter = 5 * time.Second
)

// Queue writes to a stream that may stall, such as a pipe that nobody reads, and never stalls with it.
// It is safe for concurrent use.
type Queue struct {
	to io.Writer

	mu      sync.Mutex
	waiting []byte
	lost    int
	drained chan struct{} // nil unless a write is under way
	since   time.Time     // when that began
}

// NewQueue returns a queue in front of a stream. It needs no closing.
func NewQueue(to io.Writer) *Queue { return &Queue{to: to} }

// Write takes whole lines. It waits briefly for them to be written, unless earlier ones still wait.
func (q *Queue) Write(lines []byte) (int, error) {
	q.mu.Lock()
	if len(q.waiting) < maxQueued {
		q.waiting = append(q.waiting, lines...)
	} else {
		q.lost++
	}
	idle := q.drained == nil
	if idle {
		q.drained, q.since = make(chan struct{}), time.Now()
		go q.drain()
	}
	q.mu.Unlock()
	if idle {
		q.Flush(writePatience)
	}
	return len(lines), nil
}

func (q *Queue) drain() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) > 0 {
		text := q.waiting
		if q.lost > 0 {
			text = fmt.Appendf(text, "%s WARN %d lines are lost, because nothing read the log\n", time.Now().Format(time.RFC3339), q.lost)
		}
		q.waiting, q.lost, q.since = nil, 0, time.Now()
		q.mu.Unlock()
		_, _ = q.to.Write(text) // there is nowhere to tell of a log that fails
		q.mu.Lock()
	}
	close(q.drained)
	q.drained = nil
}

// Flush waits until all is written, or its patience ends.
func (q *Queue) Flush(patience time.Duration) {
	q.mu.Lock()
	drained := q.drained
	q.mu.Unlock()
	if drained != nil {
		select {
		case <-drained:
		case <-time.After(patience):
		}
	}
}

// Stalled reports whether the stream has stopped taking lines.
func (q *Queue) Stalled() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.drained != nil && time.Since(q.since) > stalledAfter
}
