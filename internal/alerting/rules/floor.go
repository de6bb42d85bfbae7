package rules

import (
	"cmp"
	"image"
	"slices"
	"time"

	"watchd/detect"
	"watchd/internal/config"
	"watchd/watch"
)

// forgotten is how long an alarm that no rule has raised is kept, if the pipeline never reports its end.
const forgotten = 24 * time.Hour

// People is the pipeline whose results an engine is given. It alone decides who is on the floor.
type People interface {
	Resume(box detect.Box, lasted time.Duration) (id int)
	Dismiss(id int)
}

// alarm routes one person's fall, down and up: it holds which rules have fired, and under which incident.
type alarm struct {
	person   int // their ID in the pipeline, or 0 until there is one
	incident int64
	box      detect.Box // in fractions of the picture
	since    time.Duration
	down     bool // the pipeline has raised it, so each rule for down may fire when its time comes
	raised   []*check
}

func (e *Engine) noteFalls(events []watch.Event) {
	for _, event := range events {
		i := slices.IndexFunc(e.alarms, func(a *alarm) bool { return a.person == event.Track })
		if i < 0 {
			e.incidents++
			i, e.alarms = len(e.alarms), append(e.alarms, &alarm{person: event.Track, incident: e.incidents, since: e.now.At})
		}
		a := e.alarms[i]
		switch a.box = fractions(event.Box, e.size); event.Action {
		case watch.Fall:
			e.raiseFloor(a, config.Fall, 0)
		case watch.Down:
			a.down, a.since = true, min(a.since, e.now.At-watch.DownAfter)
		case watch.Up:
			if e.isOpen(a) {
				e.events = append(e.events, Event{Action: Up, Track: a.person, Box: event.Box, Incident: a.incident, Ends: true})
			}
			e.alarms = slices.Delete(e.alarms, i, i+1)
		}
	}
}

func (e *Engine) raiseFloor(a *alarm, when string, held time.Duration) {
	for _, rule := range e.checks {
		again := slices.ContainsFunc(a.raised, func(o *check) bool { return o.Rule == rule.Rule })
		if rule.When != when || again && when == config.Down || held < rule.hold || rule.area != nil && !rule.area.Contains(a.box.Down(0.6)) {
			continue
		}
		if e.raise(rule, Event{Track: a.person, Box: e.pixels(a.box), Held: held, Incident: a.incident}) {
			a.raised = append(a.raised, rule)
		}
	}
}

// isOpen reports whether an alarm has raised an event, in this run or an earlier one.
func (e *Engine) isOpen(a *alarm) bool { return len(a.raised) > 0 || a.incident > e.incidents }

// judgeAlarms raises down. Without frames the pipeline cannot, and someone who fell is taken to lie there still.
func (e *Engine) judgeAlarms() {
	const silence = 15 * time.Second // longer than most reconnections
	for _, a := range e.alarms {
		if a.down || e.now.At-e.lastFrame > silence {
			e.raiseFloor(a, config.Down, e.now.At-a.since)
		}
	}
	e.alarms = slices.DeleteFunc(e.alarms, func(a *alarm) bool { return !e.isOpen(a) && e.now.At-a.since > forgotten })
}

// Restart tells the engine that frames now come from a new pipeline, which knows nobody. The engine
// tells it of whoever was on the floor, and reports whether anyone was.
func (e *Engine) Restart(pipeline People) (onFloor bool) {
	e.people, e.pipeline = nil, pipeline
	e.sight.Restart()
	e.routine.beds.Restart()
	for _, a := range e.alarms {
		a.person = pipeline.Resume(a.box, e.now.At-a.since)
	}
	return len(e.alarms) > 0
}

func (e *Engine) restoreAlarm(event Event, size image.Point) {
	i := slices.IndexFunc(e.alarms, func(a *alarm) bool { return a.incident == event.Incident })
	if i < 0 {
		a := &alarm{incident: event.Incident, box: fractions(event.Box, size), since: e.now.At - event.Held}
		if event.Action == config.Down {
			a.since -= watch.DownAfter
		}
		if e.pipeline != nil {
			a.person = e.pipeline.Resume(a.box, e.now.At-a.since)
		}
		i, e.alarms, e.size = len(e.alarms), append(e.alarms, a), cmp.Or(e.size, size)
	}
	for _, rule := range e.checks {
		if rule.When == event.Action && rule.Name == event.Rule {
			e.alarms[i].raised = append(e.alarms[i].raised, rule)
		}
	}
}

// Closed tells the engine, and through it the pipeline, that the user has ended an incident.
func (e *Engine) Closed(incident int64) {
	e.closeFault(incident)
	e.alarms = slices.DeleteFunc(e.alarms, func(a *alarm) bool {
		if a.incident == incident && e.pipeline != nil {
			e.pipeline.Dismiss(a.person)
		}
		return a.incident == incident
	})
}
