package camera

import (
	"sync/atomic"
	"time"

	"watchd/flow"
)

// dropCounter counts the frames that analysis should have had: one in each of its steps.
type dropCounter struct {
	total *atomic.Int64
	next  int64 // the first step not counted
}

func (d *dropCounter) add(at time.Duration) {
	if !d.has(at) {
		d.next = flow.Tick(at) + 1
		d.total.Add(1)
	}
}

func (d *dropCounter) has(at time.Duration) bool { return flow.Tick(at) < d.next }
