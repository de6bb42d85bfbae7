package learning

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"watchd/flow"
	"watchd/internal/config"
	"watchd/recognize"
	"watchd/watch"
)

const (
	shortestTake, longestTake = time.Second, 10 * time.Second
	// mostTakes wait in memory for a lesson. A further one pushes the oldest out.
	mostTakes = 20
	// leastWindows is the least that shows an action.
	leastWindows = 5
)

// Take is one performance of an action, recorded for a lesson.
type Take struct {
	ID      int `json:"id"`
	Windows int `json:"windows"`
	// Recorded tells it from a take with the same ID before a restart.
	Recorded time.Time `json:"recorded"`
}

type takes struct {
	mu   sync.Mutex
	last int
	byID map[int]rows
	held []Take // oldest first
}

// Record keeps the most prominent person's windows, from now and for a number of seconds.
func (c *Camera) Record(ctx context.Context, seconds float64) (Take, error) {
	if !(seconds >= shortestTake.Seconds() && seconds <= longestTake.Seconds()) {
		return Take{}, because(ErrInvalid, "a take lasts from %.0f to %.0f seconds", shortestTake.Seconds(), longestTake.Seconds())
	}
	c.trails.countTake(1)
	defer c.trails.countTake(-1)
	began := time.Since(c.all.epoch)
	select {
	case <-ctx.Done():
		return Take{}, context.Cause(ctx)
	case <-time.After(time.Duration(seconds * float64(time.Second))):
	}
	// Earlier windows are mostly of what came before.
	windows := c.trails.prominent(began + flow.T/2*flow.Step)
	if len(windows) < leastWindows {
		return Take{}, because(ErrRefused, "%s saw nobody for long enough; stand in full view, and try again", c.name())
	}
	return c.takes.add(rowsOf(windows)), nil
}

func (t *takes) add(r rows) Take {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last++; t.byID == nil {
		t.byID = map[int]rows{}
	}
	t.byID[t.last] = r
	delete(t.byID, t.last-mostTakes)
	take := Take{t.last, len(r) - flow.T + 1, time.Now()}
	t.held = append(t.held[max(0, len(t.held)+1-mostTakes):], take)
	return take
}

// Takes returns those that a lesson can still be made of, oldest first.
func (c *Camera) Takes() []Take {
	c.takes.mu.Lock()
	defer c.takes.mu.Unlock()
	return append([]Take{}, c.takes.held...)
}

func (t *takes) get(ids []int) (all []rows, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if all = append(all, t.byID[id]); t.byID[id] == nil {
			return nil, because(ErrInvalid, "there is no take %d: a camera holds its last %d, until a restart; record it again", id, mostTakes)
		}
	}
	if len(all) == 0 {
		return nil, because(ErrInvalid, "a lesson needs takes; record about five")
	}
	return all, nil
}

// Teach makes a lesson of some takes. The action may be new, or one that the model has.
func (c *Camera) Teach(ctx context.Context, action string, takeIDs []int) (Lesson, error) {
	action = strings.TrimSpace(action)
	if err := config.CheckName(action); err != nil {
		return Lesson{}, because(ErrInvalid, "action: %v", err)
	}
	for _, known := range append([]string{recognize.Other, recognize.Unknown, watch.Up}, c.Model().Classes...) {
		if strings.EqualFold(known, action) {
			action = recognize.ActionOf(known)
		}
	}
	if action == watch.Up || action != watch.Fall && config.IsTrigger(action) {
		return Lesson{}, because(ErrInvalid, "action: %q is the name of an event; choose another", action)
	}
	takes, err := c.takes.get(takeIDs)
	if err != nil {
		return Lesson{}, err
	}
	return c.add(ctx, &lesson{Lesson: Lesson{Kind: kindAction, Action: action}, Takes: takes})
}
