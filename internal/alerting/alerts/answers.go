package alerts

import (
	"cmp"
	"fmt"
	"time"

	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
)

// maxLog bounds the notes on one incident, by the length of its log.
const maxLog = 1000

// StateError says why an incident cannot take an answer as it now stands.
type StateError string

func (s StateError) Error() string { return string(s) }

// Closing is what someone says as they close an incident.
type Closing struct {
	Outcome, Note string
	// Anyway closes it although someone may still be on the floor.
	Anyway bool
}

// answer makes a change to an incident.
func (h *Hub) answer(id int64, do func(*store.Incident) error) error {
	defer h.change()()
	i, err := h.incident(id)
	if err != nil {
		return err
	}
	return do(i)
}

// act is part of a change. It writes what a person has done in the incident's log and in the box's.
func (h *Hub) act(i *store.Incident, what, by, note string) {
	h.note(i, what, by, note)
	h.record(what, by, fmt.Sprintf("incident %d in %s", i.ID, i.Room), note)
}

// Take records that someone is coming. It stops the alarm until a reminder is due.
func (h *Hub) Take(id int64, by string) error {
	return h.answer(id, func(i *store.Incident) error {
		h.acknowledge(i, by)
		return nil
	})
}

// acknowledge does nothing if the incident is over, or someone else has been quicker.
func (h *Hub) acknowledge(i *store.Incident, by string) {
	if !i.NeedsAnswer() {
		return
	}
	now := h.now()
	i.TakenBy, i.Answered = by, cmp.Or(i.Answered, now)
	i.Chase.Unanswered, i.Chase.Told, i.Chase.Repeats = time.Time{}, time.Now(), 0
	h.act(i, didAcknowledge, by, "")
	h.eachOpenEvent(i, func(e *store.Event) { e.Acknowledged, e.AcknowledgedBy = now, by })
	h.tell(i, notify.Acknowledged, h.setup.Load().followers(i), "")
}

// HandBack says that whoever took an incident is not coming after all. The alarm starts again at once.
func (h *Hub) HandBack(id int64, by string) error {
	return h.answer(id, func(i *store.Incident) error {
		if !i.Open || i.TakenBy == "" {
			return StateError("the incident is over, or nobody has taken it")
		}
		words := i.TakenBy + " is not coming after all."
		if by != i.TakenBy {
			words = by + " has handed it back, so nobody is coming."
		}
		h.act(i, didHandBack, by, "")
		h.release(i, time.Now())
		h.tell(i, notify.Repeat, h.setup.Load().followers(i), words)
		return nil
	})
}

// release leaves an incident untaken. Escalation goes on from the alarm, since the person has waited that long.
func (h *Hub) release(i *store.Incident, now time.Time) {
	i.TakenBy = ""
	newRound(&i.Chase, i.Chase.Raised, now)
	h.eachOpenEvent(i, func(e *store.Event) { e.Acknowledged, e.AcknowledgedBy = time.Time{}, "" })
}

// AddNote adds someone's words to an incident, open or not.
func (h *Hub) AddNote(id int64, by, note string) error {
	return h.answer(id, func(i *store.Incident) error {
		if len(i.Log) >= maxLog {
			return StateError(fmt.Sprintf("the incident's log has %d entries, and takes no more notes", len(i.Log)))
		}
		h.act(i, didNote, by, note)
		h.keep(i)
		return nil
	})
}

// CloseIncident ends an incident on someone's word. For one that is over, it records or corrects the outcome.
func (h *Hub) CloseIncident(id int64, by string, c Closing) error {
	return h.answer(id, func(i *store.Incident) error {
		if !c.Anyway && h.shown(*i).OnFloor {
			return StateError("as far as the cameras can tell, someone is still on the floor, and closing stops all alerts about them")
		}
		h.closeIncident(i, by, c)
		return nil
	})
}

func (h *Hub) closeIncident(i *store.Incident, by string, c Closing) {
	if !i.Open && c.Note == "" && (c.Outcome == "" || c.Outcome == i.Outcome) {
		return
	}
	i.Outcome = cmp.Or(c.Outcome, i.Outcome)
	h.act(i, didClose, by, closingWords(i, c))
	h.dismiss(h.openEvents(i))
	h.finish(i, by)
}

// finish is part of a change. It ends an incident with what is still open of it, and tells its followers once.
func (h *Hub) finish(i *store.Incident, by string) {
	if !i.Open {
		h.keep(i)
		return
	}
	h.markEnded(h.openEvents(i), by)
	i.Open, i.Ended, i.Chase.Unanswered = false, h.now(), time.Time{}
	h.tell(i, notify.Ended, h.setup.Load().followers(i), outcomeWords(i))
}

// answerEvent makes a change to an urgent event's incident, or else to the event and those that are open with it.
func (h *Hub) answerEvent(id int64, urgent func(*store.Incident), plain func(store.Event, []*openEvent)) error {
	defer h.change()()
	e, err := h.event(id)
	switch i := h.incidents[e.Incident]; {
	case err != nil:
	case i != nil:
		urgent(i)
	default:
		plain(e, h.openWhere(func(o *openEvent) bool { return o.Incident == e.Incident }))
	}
	return err
}

// Acknowledge takes an event's incident. For any other event, it records that someone has seen it.
func (h *Hub) Acknowledge(id int64, by string) error {
	return h.answerEvent(id, func(i *store.Incident) { h.acknowledge(i, by) }, func(e store.Event, open []*openEvent) {
		if !e.Acknowledged.IsZero() {
			return
		}
		h.record(didAcknowledge, by, EventName(e.ID), "")
		for _, o := range append(open, &openEvent{Event: e}) {
			if e := o.Event; e.Acknowledged.IsZero() {
				e.Acknowledged, e.AcknowledgedBy = h.now(), by
				h.put(e)
			}
		}
	})
}

// CloseEvent ends an event and the rest of its incident, on someone's word.
func (h *Hub) CloseEvent(id int64, by string) error {
	return h.answerEvent(id, func(i *store.Incident) { h.closeIncident(i, by, Closing{}) }, func(e store.Event, open []*openEvent) {
		if len(open) > 0 {
			h.record(didClose, by, EventName(e.ID), "")
			h.dismiss(open)
			h.end(open, by)
		}
	})
}

// eachIncident makes a change of each open incident that a camera has an open event in.
func (h *Hub) eachIncident(camera string, do func(*store.Incident)) {
	defer h.change()()
	cam := h.Camera(camera)
	for _, o := range h.openWhere(func(o *openEvent) bool { return cam != nil && o.CameraID == cam.id }) {
		if i := h.incidents[o.Incident]; i != nil {
			do(i)
		}
	}
}

// AcknowledgeAll takes a camera's open incidents.
func (h *Hub) AcknowledgeAll(camera, by string) {
	h.eachIncident(camera, func(i *store.Incident) { h.acknowledge(i, by) })
}

// CloseAll closes a camera's open incidents.
func (h *Hub) CloseAll(camera, by string) {
	h.eachIncident(camera, func(i *store.Incident) { h.closeIncident(i, by, Closing{}) })
}
