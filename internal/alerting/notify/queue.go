package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"watchd/watch"
)

const (
	sendPatience = 15 * time.Second
	// longestHold is how old an alert may grow while its receiver holds it back. Its event stays on the page.
	longestHold = time.Hour
	// maxWaiting bounds one receiver's alerts. Past it the oldest go, urgent ones last.
	maxWaiting = 10_000
	// maxRefusals is about a day of tries at an alert that the receiver is up to refuse.
	maxRefusals = 6000
)

// Delivery counts the work of one receiver.
type Delivery struct {
	Tries    watch.Stage
	Failures atomic.Int64
}

// Queue holds one receiver's alerts and tries each until it is taken. Every receiver has
// its own, so that a slow one delays no other. It is safe for concurrent use.
type Queue struct {
	// Delivery counts the tries.
	Delivery Delivery

	done   func(Alert)
	report func(error)
	wake   chan struct{}

	mu        sync.Mutex
	receiver  Receiver
	waiting   []*waiting
	heldUntil [ranks]time.Time
}

type waiting struct {
	Alert
	refusals int
	tried    bool
	// deferred says that it has reached all but Home Assistant, so the alerts behind it may do the same.
	deferred bool
}

// NewQueue returns a queue that tells done of each alert that has left it, and report of each try's outcome.
func NewQueue(receiver Receiver, done func(Alert), report func(error)) *Queue {
	return &Queue{receiver: receiver, done: done, report: report, wake: make(chan struct{}, 1)}
}

// Redirect has what waits go to another receiver. Run must not be running.
func (q *Queue) Redirect(receiver Receiver) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.receiver, q.heldUntil = receiver, [ranks]time.Time{}
	for _, w := range q.waiting {
		w.refusals = 0
	}
}

// NeedsConnection reports whether trouble between alerts keeps them from the receiver too.
func (q *Queue) NeedsConnection() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch q.receiver.(type) {
	case connected, unusable:
		return true
	}
	return false
}

// Waiting returns the alerts that wait, oldest first.
func (q *Queue) Waiting() (alerts []Alert) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, w := range q.waiting {
		alerts = append(alerts, w.Alert)
	}
	return alerts
}

// Add never waits. It returns the alert that had to make room, if any.
func (q *Queue) Add(alert Alert) (dropped *Alert) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) >= maxWaiting {
		i := max(0, slices.IndexFunc(q.waiting, func(w *waiting) bool { return !w.Event.Urgent }))
		dropped = &q.waiting[i].Alert
		q.waiting = slices.Delete(q.waiting, i, i+1)
	}
	q.push(&waiting{Alert: alert})
	return dropped
}

// push needs the queue locked.
func (q *Queue) push(w *waiting) {
	q.waiting = append(q.waiting, w)
	signal(q.wake)
}

// Len returns how many alerts wait.
func (q *Queue) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting)
}

// Holds reports whether an alert about an event waits.
func (q *Queue) Holds(event int64) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.ContainsFunc(q.waiting, func(w *waiting) bool { return w.Event.ID == event })
}

// Test sends a test alert at once, past those that wait. One that fails waits behind them, in place of any
// earlier test, since only a delivery can show that the receiver is back.
func (q *Queue) Test(ctx context.Context, alert Alert) error {
	err := q.try(ctx, alert)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = slices.DeleteFunc(q.waiting, func(w *waiting) bool { return w.Kind == Test })
	if err != nil && ctx.Err() == nil {
		q.push(&waiting{Alert: alert, refusals: 1, tried: true})
	}
	return err
}

func (q *Queue) try(ctx context.Context, alert Alert) error {
	q.mu.Lock()
	receiver := q.receiver
	q.mu.Unlock()
	patience, cancel := context.WithTimeout(ctx, sendPatience)
	defer cancel()
	began := time.Now()
	err := receiver.Send(patience, alert)
	if errors.As(err, new(heldError)) {
		return err
	}
	if q.Delivery.Tries.Since(began); err != nil {
		q.Delivery.Failures.Add(1)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("gave no answer in %v", sendPatience)
	}
	if ctx.Err() == nil {
		q.report(err)
	}
	return err
}

// Run delivers, and runs the receiver, until ctx ends.
func (q *Queue) Run(ctx context.Context) {
	var receiving sync.WaitGroup
	defer receiving.Wait()
	receiving.Go(func() { q.receiver.Run(ctx) })
	var (
		pause     backoff
		quietTill time.Time // by the server's wish
		mended    <-chan struct{}
	)
	if receiver, ok := q.receiver.(connected); ok {
		mended = receiver.mended()
	}
	for ctx.Err() == nil {
		w, due := q.next(quietTill)
		if w != nil {
			wasDeferred, err := w.deferred, q.try(ctx, w.Alert)
			if held, ok := errors.AsType[heldError](err); ok {
				q.hold(w.rank(), held.wait)
				continue
			}
			if q.settle(w, err) {
				pause, quietTill = backoff{}, time.Time{}
				continue
			}
			if w.deferred && !wasDeferred {
				continue
			}
			wait, throttled := pause.after(err, w.Event.Urgent)
			if due, quietTill = time.Now().Add(wait), (time.Time{}); throttled {
				quietTill = due
			}
		}
		var again <-chan time.Time
		if !due.IsZero() {
			again = time.After(time.Until(due))
		}
		select {
		case <-ctx.Done():
		case <-q.wake:
		case <-again:
		case <-mended:
			q.undefer()
		}
	}
}

// next keeps the order of alerts, except that urgent ones go first, and that a refused or held one lets
// others by. Alerts about one event never pass a refused one. Before quietTill, only a new fall is tried.
// If alerts wait but none may go, it returns when one may.
func (q *Queue) next(quietTill time.Time) (best *waiting, due time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	now, blocked := time.Now(), map[int64]bool{}
	for _, w := range q.waiting {
		from := q.heldUntil[w.rank()]
		if (w.tried || w.rank() != vital) && quietTill.After(from) {
			from = quietTill
		}
		switch {
		case from.After(now):
			if due.IsZero() || from.Before(due) {
				due = from
			}
		case blocked[w.Event.ID]:
		case best == nil || w.passes(best):
			best = w
		}
		if w.refusals > 0 {
			blocked[w.Event.ID] = true
		}
	}
	return best, due
}

// passes reports whether an alert goes before an older one.
func (w *waiting) passes(older *waiting) bool {
	switch {
	case w.refusals != older.refusals:
		return w.refusals < older.refusals
	case w.deferred != older.deferred:
		return older.deferred
	}
	return w.Event.Urgent && !older.Event.Urgent
}

// undefer puts the deferred alerts back in their order.
func (q *Queue) undefer() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, w := range q.waiting {
		w.deferred = false
	}
}

// settle notes a try's outcome, and reports whether the alert has left the queue.
func (q *Queue) settle(w *waiting, err error) (left bool) {
	q.mu.Lock()
	if w.tried, w.deferred = true, errors.Is(err, errAssistantOffline); refused(err) {
		w.refusals++
	}
	left = err == nil || w.refusals > maxRefusals
	q.mu.Unlock()
	if left {
		q.remove(func(o *waiting) bool { return o == w })
	}
	return left
}

// hold keeps the alerts of a rank and below from being tried, and gives up the routine ones that have gone stale.
func (q *Queue) hold(from rank, wait time.Duration) {
	q.mu.Lock()
	for r := from; r < ranks; r++ {
		q.heldUntil[r] = time.Now().Add(wait)
	}
	q.mu.Unlock()
	if wait >= recheckAfter {
		q.remove(func(w *waiting) bool { return w.rank() == routine && time.Since(w.Event.Time) > longestHold })
	}
}

func (q *Queue) remove(match func(*waiting) bool) {
	var gone []Alert
	q.mu.Lock()
	q.waiting = slices.DeleteFunc(q.waiting, func(w *waiting) bool {
		if !match(w) {
			return false
		}
		gone = append(gone, w.Alert)
		return true
	})
	q.mu.Unlock()
	for _, alert := range gone {
		q.done(alert)
	}
}
