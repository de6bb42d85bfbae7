package alerts

import (
	"slices"
	"time"

	"watchd/internal/alerting/notify"
	"watchd/internal/live/sight"
)

func sightKey(cameraID string) string { return "sight " + cameraID }

// Sight returns whether a fall would be noticed now, and for how long since the start one could have been missed.
func (cam *Camera) Sight() (state sight.State, unseen time.Duration) {
	cam.mu.Lock()
	defer cam.mu.Unlock()
	return cam.engine.Sight().State(), cam.engine.Sight().Unseen()
}

// keepsWatch is false when the heartbeat must raise the alarm: every camera is blind, or one is and no receiver can say so.
func (h *Hub) keepsWatch() bool {
	s := h.Status()
	blind := len(slices.DeleteFunc(slices.Clone(s.Cameras), func(c notify.Camera) bool { return !c.Sight.Blind() }))
	return blind == 0 || blind < len(s.Cameras) && !s.ReachesNobody
}

// resumeSight gives cameras what they had learned of their rooms, so that a restart neither hides a
// knock nor makes the next dark night news.
func (h *Hub) resumeSight(cameras []*Camera) error {
	for _, cam := range cameras {
		memory, err := h.setting(sightKey(cam.id))
		if err != nil {
			return err
		}
		cam.mu.Lock()
		cam.remembered = memory
		cam.engine.Sight().Remember(memory)
		cam.mu.Unlock()
	}
	return nil
}

func (h *Hub) saveSight() {
	defer h.change()()
	for _, cam := range h.setup.Load().cameras {
		cam.mu.Lock()
		if memory := cam.engine.Sight().Memory(); memory != cam.remembered {
			h.unsaved.Settings[sightKey(cam.id)], cam.remembered = memory, memory
		}
		cam.mu.Unlock()
	}
}
