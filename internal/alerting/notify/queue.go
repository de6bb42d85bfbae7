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
	// The wait after a failure doubles from firstRetry to lastRetry. A new alert is tried at once.
	firstRetry, lastRetry = 500 * time.Millisecond, 15 * time.Second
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

	mu       sync.Mutex
	receiver Receiver
	waiting  []*waiting
}

type waiting struct {
	Alert
	refusals int
}

// NewQueue returns a queue that tells done of each alert that has left it, and report of each try's outcome.
func NewQueue(receiver Receiver, done func(Alert), report func(error)) *Queue {
	return &Queue{receiver: receiver, done: done, report: report, wake: make(chan struct{}, 1)}
}

// Redirect has what waits go to another receiver. Run must not be running.
func (q *Queue) Redirect(receiver Receiver) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.receiver = receiver
	for _, w := range q.waiting {
		w.refusals = 0
	}
}

// NeedsConnection reports whether trouble between alerts keeps them from the receiver too.
func (q *Queue) NeedsConnection() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	_, needs := q.receiver.(connected)
	return needs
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
	q.waiting = append(q.waiting, &waiting{Alert: alert})
	select {
	case q.wake <- struct{}{}:
	default:
	}
	return dropped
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

// Try sends an alert once, past those that wait.
func (q *Queue) Try(ctx context.Context, alert Alert) error {
	q.mu.Lock()
	receiver := q.receiver
	q.mu.Unlock()
	patience, cancel := context.WithTimeout(ctx, sendPatience)
	defer cancel()
	began := time.Now()
	err := receiver.Send(patience, alert)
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
	for retry := firstRetry; ctx.Err() == nil; {
		var again <-chan time.Time
		if w := q.next(); w != nil {
			err := q.Try(ctx, w.Alert)
			if refused(err) {
				w.refusals++
			}
			if err == nil || w.refusals > maxRefusals {
				q.remove(w)
				retry = firstRetry
				continue
			}
			again, retry = time.After(retry), min(2*retry, lastRetry)
		}
		select {
		case <-ctx.Done():
		case <-q.wake:
		case <-again:
		}
	}
}

// next keeps the order of alerts, except that urgent ones go first and a refused one lets others
// by. Alerts about one event never pass each other.
func (q *Queue) next() (best *waiting) {
	q.mu.Lock()
	defer q.mu.Unlock()
	held := map[int64]bool{}
	for _, w := range q.waiting {
		if !held[w.Event.ID] && (best == nil || w.refusals < best.refusals || w.refusals == best.refusals && w.Event.Urgent && !best.Event.Urgent) {
			best = w
		}
		if w.refusals > 0 {
			held[w.Event.ID] = true
		}
	}
	return best
}

func (q *Queue) remove(w *waiting) {
	q.mu.Lock()
	q.waiting = slices.DeleteFunc(q.waiting, func(o *waiting) bool { return o == w })
	q.mu.Unlock()
	q.done(w.Alert)
}
