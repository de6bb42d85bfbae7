package alerts

import (
	"fmt"
	"time"

	"watchd/internal/alerting/notify"
)

func pauseKey(cameraID string) string { return "pause " + cameraID }

// Pause stops a camera's events and recording for a time, even across a restart. A length of 0 resumes them.
func (h *Hub) Pause(camera string, length time.Duration, by string) error {
	cam := h.Camera(camera)
	switch {
	case cam == nil:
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
	h.unsaved.Settings[pauseKey(cam.id)] = setting
	cam.mu.Lock()
	defer cam.mu.Unlock()
	if length > 0 {
		h.coverageOf(h.setup.Load().roomOf(cam.id, camera)).Pauses++
		h.record("paused", by, "the camera "+camera, "for "+spoken(length))
	} else if !cam.pauseEnds.IsZero() {
		h.record("resumed", by, "the camera "+camera, "")
	}
	cam.pauseUntil(ends)
	return nil
}

// Paused reports whether the camera must record nothing.
func (cam *Camera) Paused() bool {
	cam.mu.Lock()
	defer cam.mu.Unlock()
	return !cam.pauseEnds.IsZero()
}

func (cam *Camera) pauseUntil(ends time.Time) {
	cam.pauseEnds = ends
	cam.engine.Pause(!ends.IsZero())
	cam.engine.Sight().Pause(!ends.IsZero())
	if ends.IsZero() {
		cam.hub.log.Info(cam.name + ": watching")
		return
	}
	cam.recorder.Forget()
	cam.hub.log.Info(cam.name + ": paused for " + spoken(time.Until(ends)))
}

// resumePauses drops a pause that seems not to have begun: the clock is wrong, and must not mute a fall.
func (h *Hub) resumePauses(cameras []*Camera) error {
	for _, cam := range cameras {
		setting, err := h.setting(pauseKey(cam.id))
		if err != nil {
			return err
		}
		var from, until int64
		_, _ = fmt.Sscan(setting, &from, &until) // without a pause both stay 0
		if now := time.Now(); from <= now.UnixMilli() && now.UnixMilli() < until {
			cam.mu.Lock()
			cam.pauseUntil(now.Add(time.UnixMilli(until).Sub(now)))
			cam.mu.Unlock()
		} else if setting != "" {
			h.unsaved.Settings[pauseKey(cam.id)] = ""
		}
	}
	return nil
}
