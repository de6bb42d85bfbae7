package alerts

import (
	"time"

	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
)

const (
	usualRepeat     = 2 * time.Minute
	usualEscalation = 5 * time.Minute
	// After quickRepeats, repeats are slowRepeats times further apart, so that a fall which
	// nobody can answer does not use up a push service's daily allowance.
	quickRepeats, slowRepeats = 15, 10
)

// track is part of a change. It starts the timers of an open event that has some age already.
func (h *Hub) track(e store.Event, key int64, age time.Duration) *openEvent {
	began := time.Now().Add(-max(age, 0)) // the clock may have gone back
	h.open[e.ID] = &openEvent{Event: e, key: key, began: began, told: began}
	return h.open[e.ID]
}

// escalate is part of a change. Only the first unanswered event of each incident repeats.
func (h *Hub) escalate(now time.Time) {
	if len(h.open) == 0 {
		return
	}
	s, handled := h.setup.Load(), map[int64]bool{}
	for _, o := range h.openWhere(func(o *openEvent) bool { return needsAnswer(o.Event) && len(s.Told(o.Rule)) > 0 }) {
		if handled[o.Incident] {
			continue
		}
		handled[o.Incident] = true
		gap := s.Escalation.Repeat.Or(usualRepeat)
		if o.Repeats >= quickRepeats && o.told.After(o.began) {
			gap *= slowRepeats
		}
		if e := o.Event; now.Sub(o.told) >= gap {
			e.Repeats++
			o.told = now
			h.put(e)
			h.post(notify.Repeat, e)
		}
		if e := o.Event; !e.Escalated && len(s.Escalation.To) > 0 && now.Sub(o.began) >= s.Escalation.After.Or(usualEscalation) {
			e.Escalated = true
			h.put(e)
			h.post(notify.Escalated, e)
		}
	}
}

func needsAnswer(e store.Event) bool { return e.Urgent && e.Open && e.Acknowledged.IsZero() }
