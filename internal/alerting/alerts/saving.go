package alerts

import (
	"errors"
	"time"

	"watchd/internal/alerting/store"
)

const (
	// maxUnsaved bounds the events that wait in memory while the disk takes no writes.
	maxUnsaved = 10_000
	// diskLow is the action of the event that says the disk is short of room, at most once in diskLowEvery.
	diskLow      = "disk_low"
	diskLowEvery = 24 * time.Hour
)

func noChanges() store.Changes {
	return store.Changes{Events: map[int64]store.Event{}, Settings: map[string]string{}}
}

// change locks the hub. The function that it returns saves what has changed, tells of it, and unlocks.
// What cannot be saved is told all the same, and saved with a later change.
func (h *Hub) change() (finish func()) {
	h.mu.Lock()
	return func() {
		defer h.mu.Unlock()
		if !h.unsaved.Empty() {
			err := h.store.Save(h.unsaved)
			if h.reporter("saving events")(err); err == nil {
				h.unsaved = noChanges()
			}
			h.unsaved.Activity = nil // not worth keeping in memory
		}
		for _, tell := range h.outgoing {
			tell()
		}
		h.outgoing = nil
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

func (h *Hub) checkDisk() {
	var trouble error
	usage := h.store.Usage()
	if usage.Low {
		trouble = errors.New("it is nearly full, so the oldest clips are being deleted; alerts go on")
	}
	h.reporter("disk")(trouble)
	defer h.change()()
	if usage.Low && time.Since(h.diskTold) > diskLowEvery {
		h.diskTold = time.Now()
		h.announce(store.Event{ID: h.newID(), Time: h.now(), Action: diskLow, Message: "The disk is nearly full, so the oldest clips are being deleted"})
	}
}
