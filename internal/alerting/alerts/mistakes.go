package alerts

import (
	"slices"

	"watchd/detect"
	"watchd/internal/alerting/store"
	"watchd/internal/config"
)

// mostMistakes is how many of a camera's latest false alarms correct its map.
const mostMistakes = 16

// TellMistakes gives a camera's pipeline the places of its alarms that were marked wrong.
func (h *Hub) TellMistakes(camera string) {
	cam := h.Camera(camera)
	events, err := h.Events(store.Filter{Cameras: []string{camera}, Actions: []string{config.Fall, config.Down}, Verdict: "wrong", Limit: mostMistakes})
	if err != nil || cam == nil { // a store that cannot be read is reported by those who write to it
		return
	}
	var mistaken []detect.Box
	for _, e := range slices.DeleteFunc(events, func(e store.Event) bool { return e.Width == 0 }) {
		mistaken = append(mistaken, boxOf(e).Stretched(1/float64(e.Width), 1/float64(e.Height)))
	}
	cam.mu.Lock()
	defer cam.mu.Unlock()
	cam.mistaken = mistaken
	cam.direct()
}
