package alerts

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"watchd/internal/alerting/store"
)

const (
	// maxUnsaved bounds the events that wait in memory while the disk takes no writes.
	maxUnsaved = 10_000
	// diskPatience is the longest that an alert waits for its event to reach the disk, or its snapshot.
	diskPatience = time.Second
)

var errStalled = errors.New("the disk is slow to answer")

func noChanges() store.Changes {
	return store.Changes{Events: map[int64]store.Event{}, Incidents: map[int64]store.Incident{}, Settings: map[string]string{}}
}

// change locks the hub. The function that it returns saves what has changed, tells of it, and unlocks.
// What cannot be saved at once is told all the same, and saved with a later change.
func (h *Hub) change() (finish func()) {
	h.mu.Lock()
	return func() {
		defer h.mu.Unlock()
		h.save()
		for _, tell := range h.outgoing {
			tell()
		}
		h.outgoing = nil
	}
}

// batch is changes on their way to the disk. Their events, incidents and settings stay among the unsaved ones until they are there.
type batch struct {
	store.Changes
	done chan struct{}
	err  error
}

// save starts a write, unless one is under way. It waits for it only while the disk has been in order. The caller holds h.mu.
func (h *Hub) save() {
	if h.awaitWrite(0); h.writing != nil || h.unsaved.Empty() && !h.diskFails {
		return
	}
	w := &batch{Changes: h.unsaved, done: make(chan struct{})}
	h.writing, h.unsaved = w, store.Changes{Events: maps.Clone(w.Events), Incidents: maps.Clone(w.Incidents), Settings: maps.Clone(w.Settings)}
	go func() {
		defer close(w.done)
		w.err = h.store.Save(w.Changes)
	}()
	if h.diskFails {
		return
	}
	if h.awaitWrite(diskPatience); h.writing != nil {
		h.noteSaving(errStalled)
	}
}

// awaitWrite takes in the outcome of the write under way, if it comes in time. The caller holds h.mu.
func (h *Hub) awaitWrite(patience time.Duration) {
	w, u := h.writing, &h.unsaved
	if w == nil || !closesWithin(w.done, patience) {
		return
	}
	h.writing = nil
	if h.noteSaving(w.err); w.err == nil {
		maps.DeleteFunc(u.Events, func(id int64, e store.Event) bool { return reflect.DeepEqual(e, w.Events[id]) })
		maps.DeleteFunc(u.Incidents, func(id int64, i store.Incident) bool { return reflect.DeepEqual(i, w.Incidents[id]) })
		maps.DeleteFunc(u.Settings, func(key, value string) bool {
			saved, was := w.Settings[key]
			return was && saved == value
		})
		return
	}
	delivered := slices.Concat(w.Delivered, u.Delivered)
	u.Posted, u.Delivered = slices.Concat(w.Posted, u.Posted), nil
	for _, l := range delivered {
		h.forget(l.Receiver, l.ID)
	}
	u.Days = newestDays(slices.Concat(w.Days, u.Days))
	u.Activity, u.Coverage, u.Log = latest(w.Activity, u.Activity), latest(w.Coverage, u.Coverage), latest(w.Log, u.Log)
}

// latest joins what a write has failed to save and what has come since, up to the limit.
func latest[T any](failed, since []T) []T {
	all := slices.Concat(failed, since)
	return all[max(len(all)-maxUnsaved, 0):]
}

func (h *Hub) noteSaving(err error) {
	if h.diskFails = err != nil; h.diskFails {
		err = fmt.Errorf("%w; alerts go on, and events wait in memory", err)
	}
	h.reporter("saving events")(err)
}

// setting returns a remembered value, saved or not. The caller holds h.mu.
func (h *Hub) setting(key string) (string, error) {
	if value, waits := h.unsaved.Settings[key]; waits {
		return value, nil
	}
	return h.store.Setting(key)
}

// saveSnapshot waits for the disk only while it has been in order, and leaves a stalled one few pictures to catch up on.
func (h *Hub) saveSnapshot(event int64, jpeg []byte) {
	report, ahead := h.reporter("saving snapshots"), h.snapshots.Add(1)-1
	if ahead >= maxFramesWaiting {
		h.snapshots.Add(-1)
		report(errStalled)
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer h.snapshots.Add(-1)
		report(h.store.Put(event, store.Snapshot, jpeg))
	}()
	if ahead == 0 {
		closesWithin(done, diskPatience)
	}
}

func closesWithin(done <-chan struct{}, patience time.Duration) bool {
	select {
	case <-done:
		return true
	default:
	}
	select {
	case <-done:
		return true
	case <-time.After(patience):
		return false
	}
}

// put is part of a change.
func (h *Hub) put(e store.Event) {
	if _, waits := h.unsaved.Events[e.ID]; waits || e.Urgent || len(h.unsaved.Events) < maxUnsaved {
		h.unsaved.Events[e.ID] = e
	}
	if o := h.open[e.ID]; o != nil {
		o.Event = e
	}
	if !e.Open {
		delete(h.open, e.ID)
	}
	h.outgoing = append(h.outgoing, func() { h.push(e) })
}

// newID is no less than the time in milliseconds, so that ids do not repeat even if the last ones were never saved.
func (h *Hub) newID() int64 {
	h.lastID = max(h.lastID+1, time.Now().UnixMilli())
	return h.lastID
}
