package alerts

import (
	"cmp"
	"image"
	"maps"
	"math"
	"slices"
	"time"

	"watchd/detect"
	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/rules"
	"watchd/internal/alerting/store"
	"watchd/internal/config"
)

// openEvent is an event that still goes on.
type openEvent struct {
	store.Event
	key int64 // the engine's name for it, or 0 for an urgent event that the engine does not follow
}

// openWhere returns the open events that match, oldest first. The hub must be locked.
func (h *Hub) openWhere(match func(*openEvent) bool) []*openEvent {
	matching := slices.DeleteFunc(slices.Collect(maps.Values(h.open)), func(o *openEvent) bool { return !match(o) })
	slices.SortFunc(matching, func(a, b *openEvent) int { return cmp.Compare(a.ID, b.ID) })
	return matching
}

// take stores and announces what a camera has raised.
func (h *Hub) take(r raising) {
	var snapshot []byte
	if slices.ContainsFunc(r.events, func(e rules.Event) bool { return !e.Ends && e.Action != config.Offline }) {
		snapshot = h.snapshotOf(r)
	}
	defer h.change()()
	for i, raised := range r.events {
		others := h.openWhere(func(o *openEvent) bool { return o.CameraID == r.camera.id && o.key != 0 && o.key == raised.Incident })
		if raised.Ends {
			h.end(others, raised.Action)
			continue
		}
		b := raised.Box
		e := store.Event{
			ID: h.newID(), Time: r.time.In(h.Location()).Truncate(time.Millisecond), Camera: r.camera.name, CameraID: r.camera.id, Privacy: r.privacy,
			Action: raised.Action, Rule: raised.Rule, Zone: raised.Zone, Direction: raised.Direction, Message: describe(raised),
			Track: raised.Track, Box: [4]int{round(b.X), round(b.Y), round(b.W), round(b.H)}, Width: r.size.X, Height: r.size.Y,
			Urgent: h.setup.Load().isUrgent(raised.Action, raised.Rule), Open: raised.Incident != 0,
		}
		if room := h.setup.Load().roomOf(e.CameraID, e.Camera); room.Key != "" {
			e.Room, e.Resident = room.Name, room.Resident
		}
		if len(others) > 0 {
			e.Incident, e.Urgent = others[0].Incident, others[0].Urgent
		} else if e.Open {
			e.Incident = e.ID
		}
		if snapshot != nil {
			h.saveSnapshot(e.ID, snapshot)
		}
		h.startFilm(e, r.takes[i])
		if e.Urgent {
			e = h.join(e, raised.Incident, raised.Held)
		} else {
			if e.Open {
				h.track(e, raised.Incident)
			}
			h.announce(e)
		}
		if h.Raised != nil {
			h.Raised(e)
		}
	}
}

func boxOf(e store.Event) detect.Box {
	return detect.Box{X: float64(e.Box[0]), Y: float64(e.Box[1]), W: float64(e.Box[2]), H: float64(e.Box[3])}
}

func round(v float64) int { return int(math.Round(v)) }

// announce is part of a change.
func (h *Hub) announce(e store.Event) {
	h.put(e)
	h.post(notify.Raised, e)
	h.log.Info(title(e) + ": " + e.Message)
}

// end is part of a change. It ends events that were open together. Each receiver hears once of the end of a fault, or of an incident.
func (h *Hub) end(events []*openEvent, by string) {
	if len(events) == 0 {
		return
	}
	ended := h.markEnded(events, by)
	i := h.incidents[ended[0].Incident]
	if i == nil {
		h.post(notify.Ended, ended...)
		return
	}
	h.note(i, by, ended[0].Camera, "")
	h.keep(i)
	h.observe(i, time.Now())
}

func (h *Hub) markEnded(events []*openEvent, by string) (ended []store.Event) {
	for _, o := range events {
		e := o.Event
		e.Open, e.Ended, e.EndedBy = false, h.now(), by
		h.put(e)
		ended = append(ended, e)
	}
	return ended
}

// track is part of a change.
func (h *Hub) track(e store.Event, key int64) *openEvent {
	h.open[e.ID] = &openEvent{Event: e, key: key}
	return h.open[e.ID]
}

// restore is part of a change. It hands an open event to its camera's new engine.
// A fall stays open even if its camera is gone: only a person can say that it is over.
func (h *Hub) restore(o *openEvent) {
	if !lasts(o.Action) {
		o.key = 0
		return
	}
	o.key = o.Incident
	if cam := h.setup.Load().cameraWithID(o.CameraID); cam != nil {
		cam.mu.Lock()
		defer cam.mu.Unlock()
		if cam.engine.Restore(rules.Event{Action: o.Action, Rule: o.Rule, Box: boxOf(o.Event), Incident: o.key, Held: max(time.Since(o.Time), 0)}, image.Pt(o.Width, o.Height)) {
			return
		}
	}
	if config.OnFloor(o.Action) {
		h.log.Warn(title(o.Event) + ": the camera is no longer configured, so this stays open until it is closed by hand")
	} else {
		h.end([]*openEvent{o}, rules.Configuration)
	}
}

// dismiss tells the rules that someone has closed events by hand.
func (h *Hub) dismiss(events []*openEvent) {
	for _, o := range events {
		if cam := h.setup.Load().cameraWithID(o.CameraID); cam != nil && o.key != 0 {
			cam.mu.Lock()
			cam.engine.Closed(o.key)
			cam.mu.Unlock()
		}
	}
}
