package alerts

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"watchd/internal/alerting/store"
)

// What an incident's log can say, besides the actions of its events and "up".
const (
	didAcknowledge = "acknowledged"
	didHandBack    = "handed_back"
	didRepeat      = "repeat"
	didRemind      = "reminder"
	didEscalate    = "escalated"
	didArrive      = "arrived"
	didNote        = "note"
	didClose       = "closed"
	didEnd         = "ended"

	// byWatchd has done what no person or camera has.
	byWatchd = "watchd"
)

// openIncidents returns those of a room or, with "", of all, oldest first. The hub must be locked.
func (h *Hub) openIncidents(roomID string) []*store.Incident {
	open := slices.DeleteFunc(slices.Collect(maps.Values(h.incidents)), func(i *store.Incident) bool { return roomID != "" && i.RoomID != roomID })
	slices.SortFunc(open, func(a, b *store.Incident) int { return cmp.Compare(a.ID, b.ID) })
	return open
}

// incident returns an incident's newest state. A change to it lasts once it is given to keep. The hub must be locked.
func (h *Hub) incident(id int64) (*store.Incident, error) {
	if i := h.incidents[id]; i != nil {
		return i, nil
	}
	if i, waits := h.unsaved.Incidents[id]; waits {
		return &i, nil
	}
	i, err := h.store.Incident(id)
	return &i, err
}

// keep is part of a change. Pages learn of it through one of the incident's events.
func (h *Hub) keep(i *store.Incident) {
	if h.incidents[i.ID] = i; !i.Open {
		delete(h.incidents, i.ID)
	}
	h.unsaved.Incidents[i.ID] = *i
	if e := h.subject(i); h.unsaved.Events[e.ID].ID == 0 || h.diskFails {
		h.outgoing = append(h.outgoing, func() { h.push(e) })
	}
	if !i.Open { // its outcome holds for all its events, also those that ended earlier
		h.outgoing = append(h.outgoing, func() {
			for _, id := range i.Events {
				if e, err := h.event(id); err == nil {
					h.tellChanged(e)
				}
			}
		})
	}
}

func (h *Hub) note(i *store.Incident, what, by, note string) {
	i.Log = append(i.Log, store.Entry{Time: h.now(), What: what, By: by, Note: note})
}

func (h *Hub) openEvents(i *store.Incident) []*openEvent {
	return h.openWhere(func(o *openEvent) bool { return o.Incident == i.ID })
}

// eachOpenEvent is part of a change. It keeps what events say of the chase in step with their incident.
func (h *Hub) eachOpenEvent(i *store.Incident, edit func(*store.Event)) {
	for _, o := range h.openEvents(i) {
		e := o.Event
		edit(&e)
		h.put(e)
	}
}

// subject returns the event that stands for an incident in alerts: the first that is open, or else the last to end.
func (h *Hub) subject(i *store.Incident) store.Event {
	if open := h.openEvents(i); len(open) > 0 {
		return h.withFiles(open[0].Event)
	}
	last := store.Event{ID: i.ID, Time: i.Time, Camera: i.Camera, CameraID: i.CameraID, Action: i.Action, Message: i.Message, Urgent: true, Incident: i.ID}
	for _, id := range i.Events {
		if e, err := h.event(id); err == nil && e.Ended.After(last.Ended) {
			last = e
		}
	}
	return h.withFiles(last)
}

// Incident is one as the API shows it.
type Incident struct {
	store.Incident
	Box string `json:"box"`
	// Alarm says that it needs an answer: nobody has taken it, or a reminder is out.
	Alarm bool `json:"alarm"`
	// OnFloor says that a camera of the room sees someone on the floor now, or last saw them there and cannot tell.
	OnFloor bool `json:"on_floor"`
	// The seconds from the alarm to the first answer and to help, and those on the floor, are there once they are known.
	ToAnswer  *float64 `json:"answer_seconds,omitempty"`
	ToHelp    *float64 `json:"help_seconds,omitempty"`
	FloorTime *float64 `json:"floor_seconds,omitempty"`
}

func secondsBetween(from, until time.Time) *float64 {
	if from.IsZero() || until.IsZero() {
		return nil
	}
	return new(max(until.Sub(from), 0).Round(time.Second).Seconds())
}

// shown needs the hub locked.
func (h *Hub) shown(i store.Incident) Incident {
	shown := Incident{Box: h.Name(), Alarm: i.NeedsAnswer(), OnFloor: i.Open && i.IsFall() && h.mayBeDown(&i, time.Now())}
	helped := i.Arrived
	if i.Outcome == store.Helped && helped.IsZero() {
		helped = i.Ended
	}
	shown.ToAnswer, shown.ToHelp, shown.FloorTime = secondsBetween(i.Time, i.Answered), secondsBetween(i.Time, helped), secondsBetween(i.Fell, i.Ended)
	if name := h.store.CameraName(i.CameraID); i.Room == i.Camera {
		i.Camera, i.Room = name, name
	} else {
		i.Camera = name
	}
	i.Chase, i.Log = store.Chase{}, slices.Clip(i.Log)
	shown.Incident = i
	return shown
}

// Incident returns one incident.
func (h *Hub) Incident(id int64) (Incident, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	i, err := h.incident(id)
	return h.shown(*i), err
}

// Incidents returns those that match a filter's times, cursor, limit and OnlyOpen, newest first, with those that a full disk has not taken.
func (h *Hub) Incidents(f store.Filter) ([]Incident, error) {
	h.mu.Lock()
	newest := maps.Clone(h.unsaved.Incidents)
	for id, i := range h.incidents {
		newest[id] = *i
	}
	h.mu.Unlock()
	var found []store.Incident
	if !f.OnlyOpen { // the alarm on the page must not depend on the disk
		var err error
		if found, err = h.store.Incidents(f); err != nil {
			return nil, err
		}
	}
	found = slices.DeleteFunc(found, func(i store.Incident) bool { return newest[i.ID].ID != 0 })
	for _, i := range newest {
		if f.Matches(store.Event{ID: i.ID, Time: i.Time, Open: i.Open}) {
			found = append(found, i)
		}
	}
	slices.SortFunc(found, func(a, b store.Incident) int { return b.Cursor().Compare(a.Cursor()) })
	incidents := []Incident{}
	for _, i := range found[:min(len(found), cmp.Or(f.Limit, len(found)))] {
		h.mu.Lock() // for one at a time, so that a long report holds up no alert
		incidents = append(incidents, h.shown(i))
		h.mu.Unlock()
	}
	return incidents, nil
}
