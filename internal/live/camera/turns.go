package camera

import (
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	// turnLength is the CPU time after which a camera lets others have its core.
	turnLength = 10 * time.Millisecond
	// handicap is how much longer an empty camera waits for a core than one with people in view. It still gets turns, to look for them.
	handicap = 2 * time.Second
	// lease is how long a turn may last by the clock, so that a camera which hangs keeps no core from the others.
	lease = 2 * time.Second
)

// turns lets only as many cameras analyse at once as there are cores. Otherwise an overloaded box would share
// its time evenly among them, and keep receiving, the rules and the alerts waiting behind them all.
// The zero value is ready.
type turns struct {
	mu      sync.Mutex
	cores   int
	taken   int
	waiting []waiter // the first due first
}

type waiter struct {
	due   time.Time
	yours chan struct{}
}

// take waits for a core, and returns the way to give it back.
func (t *turns) take(occupied bool) (giveBack func()) {
	if yours := t.join(occupied); yours != nil {
		<-yours
	}
	pass := sync.OnceFunc(t.pass)
	expiry := time.AfterFunc(lease, pass)
	return func() {
		expiry.Stop()
		pass()
	}
}

// join takes a free core and returns nil, or else a channel that is closed when one is handed over.
func (t *turns) join(occupied bool) <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cores == 0 {
		t.cores = runtime.GOMAXPROCS(0)
	}
	if t.taken < t.cores {
		t.taken++
		return nil
	}
	w := waiter{time.Now(), make(chan struct{})}
	if !occupied {
		w.due = w.due.Add(handicap)
	}
	t.waiting = append(t.waiting, w)
	slices.SortStableFunc(t.waiting, func(a, b waiter) int { return a.due.Compare(b.due) })
	return w.yours
}

func (t *turns) pass() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.waiting) == 0 {
		t.taken--
		return
	}
	close(t.waiting[0].yours)
	t.waiting = slices.Delete(t.waiting, 0, 1)
}
