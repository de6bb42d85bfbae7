package alerts

import (
	"time"

	"watchd/internal/store"
)

// count adds the time since the last call to the actions last seen.
func (w *Watch) count(now time.Time) {
	if passed := now.Sub(w.counted); passed > 0 {
		for _, label := range w.labels {
			if w.pauseEnds.IsZero() {
				w.activity[label.Action] += passed.Seconds()
			}
		}
		w.counted = now
	}
}

func (h *Hub) saveActivity() {
	defer h.change()()
	for _, w := range h.setup.Load().watches {
		w.mu.Lock()
		w.count(time.Now())
		for action, seconds := range w.activity {
			h.unsaved.Activity = append(h.unsaved.Activity, store.Activity{Start: time.Now(), Camera: w.name, Action: action, Seconds: seconds})
		}
		clear(w.activity)
		w.mu.Unlock()
	}
}

// Activity returns what was seen on the day that starts at a time, by one camera or, with "", by all.
func (h *Hub) Activity(camera string, summed bool, day time.Time) ([]store.Activity, error) {
	h.saveActivity()
	return h.store.Activity(camera, summed, day, day.AddDate(0, 0, 1))
}
