package alerts

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"watchd/internal/alerting/store"
)

const (
	maxSubscribers = 64
	// subscriberQueue is how many changes a page may fall behind before it is dropped.
	subscriberQueue = 256
)

// ErrBusy says that too many pages follow the events.
var ErrBusy = errors.New("too many clients follow the events")

// event returns an event's newest state. The hub must be locked.
func (h *Hub) event(id int64) (store.Event, error) {
	if e, waits := h.unsaved.Events[id]; waits {
		return e, nil
	}
	if o := h.open[id]; o != nil {
		return o.Event, nil
	}
	return h.store.Event(id)
}

// withFiles needs the hub locked.
func (h *Hub) withFiles(e store.Event) store.Event {
	_, e.Snapshot = h.store.Path(e.ID, store.Snapshot)
	_, e.Clip = h.store.Path(e.ID, store.Clip)
	e.Recording = h.filming[e.ID] != nil
	e.Clip = e.Clip && !e.Recording
	return e
}

// Event returns one event.
func (h *Hub) Event(id int64) (store.Event, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	e, err := h.event(id)
	return h.withFiles(e), err
}

// Events returns the events that match, newest first, with those that a full disk has not taken.
func (h *Hub) Events(f store.Filter) ([]store.Event, error) {
	h.mu.Lock()
	unsaved := maps.Clone(h.unsaved.Events)
	h.mu.Unlock()
	events, err := h.store.Events(f)
	if err != nil {
		return nil, err
	}
	events = slices.DeleteFunc(events, func(e store.Event) bool { return unsaved[e.ID].ID != 0 })
	for _, e := range unsaved {
		if f.Matches(e) {
			events = append(events, e)
		}
	}
	slices.SortFunc(events, func(a, b store.Event) int { return b.Cursor().Compare(a.Cursor()) })
	events = events[:min(len(events), cmp.Or(f.Limit, len(events)))]
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, e := range events {
		events[i] = h.withFiles(e)
	}
	return events, nil
}

// Choices returns the values that events can be filtered by.
func (h *Hub) Choices() (store.Choices, error) { return h.store.Choices() }

// Mark records whether an event was right or wrong. An empty verdict takes that back.
func (h *Hub) Mark(id int64, verdict string) error {
	done := h.change()
	e, err := h.event(id)
	if err == nil {
		e.Verdict = verdict
		h.put(e)
	}
	if done(); err == nil && e.Urgent {
		h.TellMistakes(e.Camera)
	}
	return err
}

// Subscribe returns each event as it is raised or changed, until stop is called.
// The channel is closed on a reader that falls behind.
func (h *Hub) Subscribe() (events <-chan store.Event, stop func(), err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.subscribers) >= maxSubscribers {
		return nil, nil, ErrBusy
	}
	c := make(chan store.Event, subscriberQueue)
	h.subscribers[c] = struct{}{}
	return c, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.subscribers, c)
	}, nil
}

func (h *Hub) isConfirmed(incident int64) bool {
	i, err := h.incident(incident)
	return err == nil && i.Confirmed()
}

// IsConfirmed reports whether an event belongs to a fall that someone has said was real.
func (h *Hub) IsConfirmed(e store.Event) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return e.Urgent && h.isConfirmed(e.Incident)
}

// tellChanged needs the hub locked.
func (h *Hub) tellChanged(e store.Event) {
	if h.Changed != nil {
		h.Changed(e, e.Urgent && h.isConfirmed(e.Incident))
	}
}

// push needs the hub locked.
func (h *Hub) push(e store.Event) {
	h.tellChanged(e)
	e = h.withFiles(e)
	for c := range h.subscribers {
		select {
		case c <- e:
		default:
			delete(h.subscribers, c)
			close(c)
		}
	}
}
