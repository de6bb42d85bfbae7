package alerts

import (
	"time"

	"watchd/internal/alerting/store"
)

// count adds the time since the last call to the actions last seen.
func (cam *Camera) count(now time.Time) {
	if passed := now.Sub(cam.counted); passed > 0 {
		for _, label := range cam.labels {
			if cam.pauseEnds.IsZero() {
				cam.activity[label.Action] += passed.Seconds()
			}
		}
		cam.counted = now
	}
}

func (h *Hub) saveActivity() {
	defer h.change()()
	for _, cam := range h.setup.Load().cameras {
		cam.mu.Lock()
		cam.count(time.Now())
		for action, seconds := range cam.activity {
			h.unsaved.Activity = append(h.unsaved.Activity, store.Activity{Start: time.Now(), Camera: cam.id, Action: action, Seconds: seconds})
		}
		clear(cam.activity)
		cam.mu.Unlock()
	}
}

// Activity returns what was seen on the day that starts at a time, by one camera or, with "", by all.
func (h *Hub) Activity(camera string, summed bool, day time.Time) ([]store.Activity, error) {
	h.saveActivity()
	return h.store.Activity(camera, summed, day, day.AddDate(0, 0, 1))
}
