package alerts

import (
	"time"

	"watchd/internal/alerting/store"
	"watchd/internal/config"
)

// DrillTime is long enough to walk to the room and lie there until the alarm, and short enough that a real fall is unlikely in it.
const DrillTime = 5 * time.Minute

// ExpectDrill has the next alarm about someone on the floor of a camera's room taken for a rehearsal, or ends that wait.
// A restart ends it too.
func (h *Hub) ExpectDrill(camera string, expected bool, by string) {
	defer h.change()()
	cam := h.Camera(camera)
	if cam == nil {
		return
	}
	room := h.setup.Load().roomOf(cam.id, camera)
	if delete(h.drills, room.ID); expected {
		h.drills[room.ID] = time.Now().Add(DrillTime)
		h.record("started", by, "a rehearsal in "+room.Name, "")
	}
}

// markDrill is part of a change. It labels an event that is about to join a rehearsal.
// A later fall is taken for real, in case the rehearsal was left open.
func (h *Hub) markDrill(i *store.Incident, e store.Event, now time.Time) store.Event {
	switch {
	case len(i.Events) == 0 && i.IsFall() && now.Before(h.drills[i.RoomID]):
		delete(h.drills, i.RoomID)
		i.Drill, i.Message = true, drillLabel+i.Message
	case i.Drill && (now.Sub(i.Time) > DrillTime || e.Action == config.Fall && now.Sub(i.Time) > sameMishap):
		i.Drill, i.Message = false, e.Message
	}
	if i.Drill {
		e.Message = drillLabel + e.Message
	}
	return e
}

const drillLabel = "Rehearsal: "
