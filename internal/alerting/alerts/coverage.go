package alerts

import (
	"maps"
	"slices"
	"time"

	"watchd/internal/alerting/store"
	"watchd/internal/config"
)

// longestTick is the most that one tick counts for. After a longer gap, the hub was not watching.
const longestTick = 10 * tickEvery

// coverageOf returns the room's count that is not yet saved. The hub must be locked.
func (h *Hub) coverageOf(room config.Room) *store.Coverage {
	c := h.coverage[room.ID]
	if c == nil {
		c = &store.Coverage{RoomID: room.ID, Since: h.now()}
		h.coverage[room.ID] = c
	}
	c.Room, c.Until = room.Name, h.now()
	return c
}

// countCoverage adds the time since the last tick to each room that is watched or paused. The hub must be locked.
func (h *Hub) countCoverage(now time.Time) {
	s, passed := h.setup.Load(), min(now.Sub(h.ticked), longestTick).Seconds()
	h.ticked = now
	watched, paused := map[*store.Coverage]bool{}, map[*store.Coverage]bool{}
	for n, cam := range s.cameras {
		c := h.coverageOf(s.RoomOf(&s.Cameras[n]))
		cam.mu.Lock()
		pauses := !cam.pauseEnds.IsZero()
		sees := !pauses && cam.engine.Sight().State().Sees
		cam.mu.Unlock()
		if sees && !watched[c] {
			watched[c], c.Watched = true, c.Watched+passed
		}
		if pauses && !paused[c] {
			paused[c], c.Paused = true, c.Paused+passed
		}
	}
}

func (h *Hub) saveCoverage() {
	defer h.change()()
	for c := range maps.Values(h.coverage) {
		h.unsaved.Coverage = append(h.unsaved.Coverage, *c)
	}
	clear(h.coverage)
}

// Coverage returns how each room was watched on the days from one up to another. Since and Until bound the time
// in which it should have been, so that a box that was off counts against it.
func (h *Hub) Coverage(from, until time.Time) ([]store.Coverage, error) {
	h.saveCoverage()
	rooms, err := h.store.Coverage(from, until)
	s := h.setup.Load()
	for i := range rooms {
		c := &rooms[i]
		if slices.ContainsFunc(s.Cameras, func(camera config.Camera) bool { return s.RoomOf(&camera).ID == c.RoomID }) {
			c.Until = slices.MinFunc([]time.Time{until, time.Now()}, time.Time.Compare)
		}
		c.Since = slices.MaxFunc([]time.Time{from, c.Since}, time.Time.Compare)
	}
	return rooms, err
}
