package alerts

import (
	"fmt"
	"time"

	"watchd/internal/notify"
)

func pauseKey(camera string) string { return "pause " + camera }

// Pause stops a camera's events and recording for a time, even across a restart. A length of 0 resumes them.
func (h *Hub) Pause(camera string, length time.Duration) error {
	w := h.Watch(camera)
	switch {
	case w == nil:
		return fmt.Errorf("there is no camera named %q", camera)
	case length < 0 || length > notify.MaxPause:
		return fmt.Errorf("a pause lasts at most %.0f minutes", notify.MaxPause.Minutes())
	}
	defer h.change()()
	now, ends, setting := time.Now(), time.Time{}, ""
	if length > 0 {
		ends = now.Add(length)
		setting = fmt.Sprint(now.UnixMilli(), ends.UnixMilli())
	}
	h.unsaved.Settings[pauseKey(camera)] = setting
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pauseUntil(ends)
	return nil
}

func (w *Watch) pauseUntil(ends time.Time) {
	w.pauseEnds = ends
	w.engine.Pause(!ends.IsZero())
	if ends.IsZero() {
		w.hub.log.Info(w.name + ": watching")
		return
	}
	w.recorder.Forget()
	w.hub.log.Info(w.name + ": paused for " + spoken(time.Until(ends)))
}

// resumePauses drops a pause that seems not to have begun: the clock is wrong, and must not mute a fall.
func (h *Hub) resumePauses(watches []*Watch) error {
	for _, w := range watches {
		setting, err := h.store.Setting(pauseKey(w.name))
		if err != nil {
			return err
		}
		var from, until int64
		_, _ = fmt.Sscan(setting, &from, &until) // without a pause both stay 0
		if now := time.Now(); from <= now.UnixMilli() && now.UnixMilli() < until {
			w.mu.Lock()
			w.pauseUntil(now.Add(time.UnixMilli(until).Sub(now)))
			w.mu.Unlock()
		} else if setting != "" {
			h.unsaved.Settings[pauseKey(w.name)] = ""
		}
	}
	return nil
}
