package alerts

import (
	"slices"
	"time"

	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
	"watchd/internal/config"
)

const (
	// sameMishap is how far apart two cameras, or two rules, may report one thing. After it, a fall is a new alarm.
	sameMishap = 30 * time.Second
	// maxJoined bounds an incident's events. Past it, a rule that keeps firing starts another.
	maxJoined = 100
)

// lasts reports whether the rules know when an action is over. Others, such as a wave, are over at once.
func lasts(action string) bool {
	return config.OnFloor(action) || action == config.Nobody || action != config.BedExit && slices.Contains(config.Routine, action) || slices.Contains(config.Faults, action)
}

// isUrgent allows for the built-in rules, which have no name.
func (s *setup) isUrgent(action, rule string) bool {
	return config.OnFloor(action) || slices.ContainsFunc(s.Rules, func(r config.Rule) bool { return r.Name == rule && r.Urgent() })
}

// roomOf makes a camera that is no longer configured a room of its own.
func (s *setup) roomOf(cameraID, name string) config.Room {
	if i := slices.IndexFunc(s.Cameras, func(c config.Camera) bool { return c.ID == cameraID }); i >= 0 {
		return s.RoomOf(&s.Cameras[i])
	}
	return s.RoomOf(&config.Camera{ID: cameraID, Name: name})
}

// newIncident returns the incident that an event starts, as yet without that event.
func (s *setup) newIncident(e store.Event, held time.Duration) *store.Incident {
	room := s.roomOf(e.CameraID, e.Camera)
	i := &store.Incident{
		ID: e.ID, Time: e.Time, Camera: e.Camera, CameraID: e.CameraID, Action: e.Action, Message: e.Message,
		RoomID: room.ID, Room: room.Name, Resident: room.Resident, Open: true,
	}
	if config.OnFloor(e.Action) {
		i.Fell = e.Time.Add(-held).Truncate(time.Millisecond)
	}
	return i
}

// incidentFor returns the open incident that an urgent event belongs to, or nil. A camera that already
// has someone on the floor in an incident, and reports another person, has seen another mishap.
func (h *Hub) incidentFor(e store.Event) *store.Incident {
	if i := h.incidents[e.Incident]; i != nil {
		return i
	}
	for _, i := range slices.Backward(h.openIncidents(h.setup.Load().roomOf(e.CameraID, e.Camera).ID)) {
		sameKind := i.IsFall() && config.OnFloor(e.Action) || slices.Contains(i.Chase.Causes, store.Cause{Action: e.Action, Rule: e.Rule})
		another := lasts(e.Action) && len(h.openWhere(func(o *openEvent) bool { return o.Incident == i.ID && o.CameraID == e.CameraID })) > 0
		if sameKind && !another && len(i.Events) < maxJoined {
			return i
		}
	}
	return nil
}

// join is part of a change. It stores an urgent event in its incident, and alerts whoever has not yet heard of the like.
// key is the engine's name for the event, and held how long it had lasted.
func (h *Hub) join(e store.Event, key int64, held time.Duration) store.Event {
	s, now, i := h.setup.Load(), time.Now(), h.incidentFor(e)
	receivers := s.Told(e.Rule)
	switch {
	case i == nil:
		i = s.newIncident(e, held)
		i.Chase = store.Chase{Unanswered: now, Raised: now, Told: now}
	case (e.Action == config.Fall || !lasts(e.Action)) && now.Sub(i.Chase.Raised) > sameMishap:
		if i.Chase.Raised = now; i.TakenBy != "" {
			i.Chase.Turned = nil
			h.release(i, now)
		}
		receivers = append(receivers, without(s.followers(i), receivers)...)
	default:
		for _, cause := range i.Chase.Causes {
			if cause.Action == e.Action {
				receivers = without(receivers, s.Told(cause.Rule))
			}
		}
		if first := h.subject(i); i.TakenBy != "" {
			e.Acknowledged, e.AcknowledgedBy = first.Acknowledged, i.TakenBy
		}
	}
	e = h.markDrill(i, e, now)
	e.Open, e.Incident = true, i.ID
	h.track(e, key)
	h.put(e)
	addEvent(i, e)
	h.keep(i)
	alert := h.alert(notify.Raised, h.withFiles(e), codeClaim(i))
	if i.TakenBy != "" && i.NeedsAnswer() { // a reminder is out
		alert.Message += " " + stillWaiting(i, now)
	} else if i.TakenBy != "" {
		alert.Message += " Taken by " + i.TakenBy + "."
	}
	for _, name := range receivers {
		h.send(name, alert)
	}
	h.log.Info(title(e) + ": " + e.Message)
	return e
}

func addEvent(i *store.Incident, e store.Event) {
	if cause := (store.Cause{Action: e.Action, Rule: e.Rule}); !slices.Contains(i.Chase.Causes, cause) {
		i.Chase.Causes = append(i.Chase.Causes, cause)
	}
	i.Events = append(i.Events, e.ID)
	i.Log = append(i.Log, store.Entry{Time: e.Time, What: e.Action, By: e.Camera, Note: e.Message})
}
