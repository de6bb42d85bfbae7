package alerts

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"watchd/internal/alerting/rules"
	"watchd/internal/alerting/store"
	"watchd/internal/config"
	"watchd/watch"
)

// adoptedKey is set once the falls from before there were incidents have been given theirs.
const adoptedKey = "incidents adopted"

// resumeIncidents is part of a change. It takes up what was open when the last run ended, and tells the rules of it.
func (h *Hub) resumeIncidents() error {
	incidents, incidentsErr := h.store.Incidents(store.Filter{OnlyOpen: true})
	for _, i := range incidents {
		h.incidents[i.ID] = &i
	}
	events, eventsErr := h.store.Events(store.Filter{OnlyOpen: true})
	h.adopt(events) // also those whose incident a damaged file has lost
	for _, i := range h.incidents {
		c := &i.Chase
		c.Unanswered, c.Raised, c.Told = steady(c.Unanswered), steady(c.Raised), steady(c.Told)
	}
	for _, e := range slices.Backward(events) {
		h.restore(h.track(e, e.Incident))
	}
	adopted, err := h.setting(adoptedKey)
	if adopted == "" && err == nil && h.store.Trouble() == nil {
		if events, err = h.store.Events(store.Filter{Actions: []string{config.Fall, config.Down}}); err == nil {
			h.adopt(events)
			h.unsaved.Settings[adoptedKey] = "true"
		}
	}
	return errors.Join(incidentsErr, eventsErr, err)
}

// steady puts a stored time on the clock that never jumps. One in the future, from a clock that has gone back, becomes now.
func steady(t time.Time) time.Time {
	if t.IsZero() {
		return t
	}
	return time.Now().Add(-max(time.Since(t), 0))
}

// adopt is part of a change. It makes incidents for the urgent events, newest first, that have none.
func (h *Hub) adopt(events []store.Event) {
	groups := map[int64][]store.Event{}
	for _, e := range slices.Backward(events) {
		if id := cmp.Or(e.Incident, e.ID); e.Urgent {
			groups[id] = append(groups[id], e)
		}
	}
	for id, group := range groups {
		if _, err := h.incident(id); err == nil {
			continue
		}
		i := h.setup.Load().incidentOf(group)
		if i.ID = id; i.Open {
			h.incidents[id] = i
		}
		h.unsaved.Incidents[id] = *i
	}
}

// incidentOf tells what it can from an incident's events, oldest first. The last one says where it stands.
func (s *setup) incidentOf(events []store.Event) *store.Incident {
	first, last := events[0], events[len(events)-1]
	var held time.Duration
	if first.Action == config.Down {
		held = watch.DownAfter
	}
	i := s.newIncident(first, held)
	for _, e := range events {
		addEvent(i, e)
		if e.Escalated {
			i.Chase.Escalated, i.Chase.Turned = s.Escalation.Receivers(), s.Escalation.Receivers()
		}
		entry := store.Entry{Time: e.Acknowledged, What: didAcknowledge, By: e.AcknowledgedBy}
		if !e.Acknowledged.IsZero() && !slices.ContainsFunc(i.Log, func(o store.Entry) bool { return o.What == entry.What && o.Time.Equal(entry.Time) }) {
			i.Log, i.Answered = append(i.Log, entry), cmp.Or(i.Answered, e.Acknowledged)
		}
	}
	i.Open, i.Ended, i.TakenBy = last.Open, last.Ended, last.AcknowledgedBy
	i.Chase.Raised, i.Chase.Told = first.Time, cmp.Or(last.Acknowledged, last.Time)
	switch {
	case last.Open && i.TakenBy == "":
		i.Chase.Unanswered = first.Time
	case last.Open:
	case last.EndedBy == rules.Up:
		i.Log = append(i.Log, store.Entry{Time: last.Ended, What: rules.Up, By: last.Camera})
	default:
		i.Log = append(i.Log, store.Entry{Time: last.Ended, What: didClose, By: last.EndedBy})
	}
	slices.SortStableFunc(i.Log, func(a, b store.Entry) int { return a.Time.Compare(b.Time) })
	return i
}
