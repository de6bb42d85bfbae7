package alerts

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
)

const (
	usualRepeat    = 2 * time.Minute
	usualStillDown = 5 * time.Minute
	// After quickRepeats, repeats and reminders are slowRepeats times further apart, so that a fall which
	// nobody can answer does not use up a push service's daily allowance.
	quickRepeats, slowRepeats = 15, 10
	// A second person in view delays a reminder to at most this many times its usual wait, since they may be
	// a reflection, or someone who cannot help.
	attendedPatience = 4
)

// chase is part of a change. It sends the repeats, reminders and escalations that are due.
func (h *Hub) chase(now time.Time) {
	for _, i := range h.openIncidents("") {
		attended := h.observe(i, now)
		switch {
		case !i.Open:
			continue
		case i.TakenBy == "":
			h.repeat(i, now)
		default:
			h.remind(i, now, attended)
		}
		h.escalate(i, now)
	}
}

func gapAfter(c *store.Chase, usual time.Duration) time.Duration {
	if c.Repeats >= quickRepeats {
		return usual * slowRepeats
	}
	return usual
}

// newRound makes an incident need an answer again, with a new code.
func newRound(c *store.Chase, since, now time.Time) {
	c.Round, c.Unanswered, c.Told, c.Repeats = c.Round+1, since, now, 0
}

func (h *Hub) repeat(i *store.Incident, now time.Time) {
	s, c := h.setup.Load(), &i.Chase
	if now.Sub(c.Told) < gapAfter(c, s.Escalation.Repeat.Or(usualRepeat)) || len(s.followers(i)) == 0 {
		return
	}
	if c.Told, c.Repeats = now, c.Repeats+1; c.Repeats <= quickRepeats {
		h.note(i, didRepeat, byWatchd, "")
	}
	h.eachOpenEvent(i, func(e *store.Event) { e.Repeats++ })
	h.tell(i, notify.Repeat, h.withoutBacklog(i, s.followers(i)), "Nobody has acknowledged it yet.")
}

func (h *Hub) remind(i *store.Incident, now time.Time, attended bool) {
	s, c := h.setup.Load(), &i.Chase
	gap := gapAfter(c, s.Escalation.StillDown.Or(usualStillDown))
	if attended {
		gap *= attendedPatience
	}
	if now.Sub(c.Told) < gap {
		return
	}
	receivers := s.followers(i)
	if i.NeedsAnswer() {
		receivers = h.withoutBacklog(i, receivers)
	} else {
		newRound(c, now, now)
		c.Turned = nil
	}
	if c.Told, c.Repeats = now, c.Repeats+1; c.Repeats <= quickRepeats {
		h.note(i, didRemind, byWatchd, "")
	}
	h.tell(i, notify.Reminder, receivers, stillWaiting(i, now))
}

// escalate turns to the receivers of each step that an unanswered alarm has reached. A rule that tells nobody escalates to nobody.
func (h *Hub) escalate(i *store.Incident, now time.Time) {
	s, c := h.setup.Load(), &i.Chase
	if !i.NeedsAnswer() || len(s.followers(i)) == 0 {
		return
	}
	age, words, local := now.Sub(c.Unanswered), "Nobody has acknowledged it yet.", time.Time{}
	if i.TakenBy != "" { // the person has waited already, so the first step comes no later than the second reminder
		age += max(s.Escalation.FirstDelay()-s.Escalation.StillDown.Or(usualStillDown), 0)
		words = stillWaiting(i, now)
	}
	if clockIsSynchronised() {
		local = now.In(s.location)
	}
	due := without(s.Escalation.Due(age, local), c.Turned)
	if len(due) == 0 {
		return
	}
	c.Turned, c.Escalated = slices.Concat(c.Turned, due), slices.Concat(c.Escalated, without(due, c.Escalated))
	h.note(i, didEscalate, byWatchd, "to "+strings.Join(due, ", "))
	h.eachOpenEvent(i, func(e *store.Event) { e.Escalated = true })
	h.tell(i, notify.Escalated, due, words)
}

// followers returns the receivers that have been told of an incident.
func (s *setup) followers(i *store.Incident) []string {
	names := slices.DeleteFunc(slices.Clone(i.Chase.Escalated), func(name string) bool { return s.queues[name] == nil })
	for _, cause := range i.Chase.Causes {
		names = append(names, without(s.Told(cause.Rule), names)...)
	}
	return names
}

// withoutBacklog keeps repeats from piling up for a receiver that is down.
func (h *Hub) withoutBacklog(i *store.Incident, receivers []string) []string {
	return slices.DeleteFunc(receivers, func(name string) bool { return slices.ContainsFunc(i.Events, h.setup.Load().queues[name].Holds) })
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

// tell is part of a change. It stores an incident, and sends an alert about it with some further words.
func (h *Hub) tell(i *store.Incident, kind string, receivers []string, words string) {
	i.Chase.Alerts++
	alert := h.alert(kind, h.subject(i), codeClaim(i))
	if kind != notify.Ended {
		alert.ID += fmt.Sprint(i.Chase.Alerts)
	}
	if words != "" {
		alert.Message += " " + words
	}
	h.keep(i)
	for _, name := range receivers {
		h.send(name, alert)
	}
}
