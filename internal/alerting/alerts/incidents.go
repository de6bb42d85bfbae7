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
	key         int64 // the engine's name for the incident
	began, told time.Time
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
		others := h.openWhere(func(o *openEvent) bool { return o.CameraID == r.camera.id && o.key == raised.Incident })
		if raised.Ends {
			h.end(others, raised.Action)
			continue
		}
		b := raised.Box
		e := store.Event{
			ID: h.newID(), Time: r.time.In(h.Location()).Truncate(time.Millisecond), Camera: r.camera.name, CameraID: r.camera.id, Privacy: r.privacy,
			Action: raised.Action, Rule: raised.Rule, Zone: raised.Zone, Direction: raised.Direction, Message: describe(raised),
			Track: raised.Track, Box: [4]int{round(b.X), round(b.Y), round(b.W), round(b.H)}, Width: r.size.X, Height: r.size.Y,
			Urgent: raised.Action == config.Fall || raised.Action == config.Down, Open: raised.Incident != 0,
		}
		if e.Open {
			if e.Incident = e.ID; len(others) > 0 {
				e.Incident = others[0].Incident
			}
			h.track(e, raised.Incident, 0)
		}
		if snapshot != nil {
			h.saveSnapshot(e.ID, snapshot)
		}
		h.startFilm(e, r.takes[i])
		h.announce(e)
		if h.Raised != nil {
			h.Raised(e)
		}
	}
}

func round(v float64) int { return int(math.Round(v)) }

// announce is part of a change.
func (h *Hub) announce(e store.Event) {
	h.put(e)
	h.post(notify.Raised, e)
	h.log.Info(title(e) + ": " + e.Message)
}

// end is part of a change. Each receiver hears once of an incident's end.
func (h *Hub) end(incident []*openEvent, by string) {
	var ended []store.Event
	for _, o := range incident {
		e := o.Event
		e.Open, e.Ended, e.EndedBy = false, h.now(), by
		h.put(e)
		ended = append(ended, e)
	}
	h.post(notify.Ended, ended...)
}

// resumeIncidents tells the rules of what was open when the last run ended.
func (h *Hub) resumeIncidents() error {
	events, err := h.store.Events(store.Filter{OnlyOpen: true})
	for _, e := range slices.Backward(events) {
		h.restore(h.track(e, e.Incident, time.Since(e.Time)))
	}
	return err
}

// restore is part of a change. It hands an open event to its camera's new engine.
// A fall stays open even if its camera is gone: only a person can say that it is over.
func (h *Hub) restore(o *openEvent) {
	o.key = o.Incident
	box := detect.Box{X: float64(o.Box[0]), Y: float64(o.Box[1]), W: float64(o.Box[2]), H: float64(o.Box[3])}
	if cam := h.setup.Load().cameraWithID(o.CameraID); cam != nil {
		cam.mu.Lock()
		defer cam.mu.Unlock()
		if cam.engine.Restore(rules.Event{Action: o.Action, Rule: o.Rule, Box: box, Incident: o.key}, image.Pt(o.Width, o.Height)) {
			return
		}
	}
	if o.Urgent {
		h.log.Warn(title(o.Event) + ": the camera is no longer configured, so this stays open until it is closed by hand")
	} else {
		h.end([]*openEvent{o}, rules.Configuration)
	}
}

// Acknowledge records that someone has seen to an event and to the rest of its incident, which stops their repeats.
func (h *Hub) Acknowledge(id int64, by string) error {
	defer h.change()()
	e, err := h.event(id)
	if err == nil {
		h.acknowledge(e, by)
	}
	return err
}

func (h *Hub) acknowledge(e store.Event, by string) {
	events := []store.Event{e}
	for _, o := range h.openWhere(func(o *openEvent) bool { return o.Incident == e.Incident && o.ID != e.ID }) {
		events = append(events, o.Event)
	}
	var urgent []store.Event
	for _, e := range events {
		if e.Acknowledged.IsZero() {
			e.Acknowledged, e.AcknowledgedBy = h.now(), by
			if h.put(e); e.Open && e.Urgent {
				urgent = append(urgent, e)
			}
		}
	}
	h.post(notify.Acknowledged, urgent...)
}

// CloseEvent ends an event and the rest of its incident, on someone's word.
func (h *Hub) CloseEvent(id int64, by string) error {
	defer h.change()()
	e, err := h.event(id)
	if err == nil {
		h.closeIncident(e, by)
	}
	return err
}

func (h *Hub) closeIncident(e store.Event, by string) {
	incident := h.openWhere(func(o *openEvent) bool { return o.Incident == e.Incident })
	if cam := h.setup.Load().cameraWithID(e.CameraID); cam != nil && len(incident) > 0 {
		cam.mu.Lock()
		cam.engine.Closed(incident[0].key)
		cam.mu.Unlock()
	}
	h.end(incident, by)
}

// eachFall makes a change of each of a camera's open falls.
func (h *Hub) eachFall(camera, by string, do func(store.Event, string)) {
	defer h.change()()
	cam := h.Camera(camera)
	for _, o := range h.openWhere(func(o *openEvent) bool { return cam != nil && o.CameraID == cam.id && o.Urgent }) {
		do(o.Event, by)
	}
}

// AcknowledgeAll acknowledges a camera's open falls.
func (h *Hub) AcknowledgeAll(camera, by string) { h.eachFall(camera, by, h.acknowledge) }

// CloseAll closes a camera's open falls.
func (h *Hub) CloseAll(camera, by string) { h.eachFall(camera, by, h.closeIncident) }
