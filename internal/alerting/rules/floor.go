package rules

import (
	"image"
	"slices"
	"time"

	"watchd/detect"
	"watchd/internal/config"
	"watchd/internal/falls"
	"watchd/watch"
)

const (
	// rolledOut is how long a body that lay in a rest zone must lie outside it to count as a fall.
	rolledOut = 2 * time.Second
	// risen is how long someone must be upright, where a body lay before a restart, to end its fall.
	risen = 3 * time.Second
	// forgotten is how long a body that has raised nothing is kept, if the pipeline never reports it up.
	forgotten = 24 * time.Hour
)

// body is someone whom the pipeline has reported on the floor, and not yet up. Package falls decides
// that from the picture. This holds what it cannot know: rest zones, the rules that fired, and restarts.
type body struct {
	track    int // 0 for one from before a restart, which the pipeline does not know
	incident int64
	box      detect.Box // in fractions of the picture
	person   *person    // who is followed while in a rest zone
	resting  bool
	// adrift says that the pipeline may not know of it, and so may never report it up.
	adrift   bool
	reported time.Duration
	downAt   time.Duration // when it began to lie, if down
	down     bool
	raised   []*check
	moved    streak
}

// resting reports whether a body lies in a rest zone. Its lower part must be inside as well
// as its middle, since someone on the floor in front of a bed covers part of the bed.
func (e *Engine) resting(box detect.Box) bool {
	return slices.ContainsFunc(e.rest, func(zone detect.Polygon) bool {
		return zone.Contains(within(box, 0.5)) && zone.Contains(within(box, 0.75))
	})
}

func (e *Engine) noteFalls(events []watch.Event) {
	for _, event := range events {
		box := fractions(event.Box, e.size)
		i := slices.IndexFunc(e.bodies, func(b *body) bool { return b.track == event.Track })
		if event.Action == falls.Up {
			if i >= 0 {
				e.bodies[i].box = box
				e.rise(e.bodies[i])
			}
			continue
		}
		if i < 0 && event.Action == falls.Down {
			i = slices.IndexFunc(e.bodies, func(b *body) bool { return b.adrift && e.apart(b.box, box) < samePlace })
		}
		if i < 0 {
			e.incidents++
			i, e.bodies = len(e.bodies), append(e.bodies, &body{incident: e.incidents})
		}
		b := e.bodies[i]
		b.track, b.box, b.resting, b.moved = event.Track, box, e.resting(box), streak{}
		b.person, b.adrift, b.reported = e.personAt(box), false, e.now.At
		if event.Action == falls.Down {
			b.down, b.downAt = true, e.now.At-falls.DownAfter
		} else if !b.resting {
			e.raiseFloor(b, config.Fall, 0)
		}
	}
}

// personAt returns the person in view who is nearest to a place, if any is near.
func (e *Engine) personAt(box detect.Box) (found *person) {
	nearest := samePlace
	for _, p := range e.people {
		if far := e.apart(p.box, box); p.present && far < nearest {
			found, nearest = p, far
		}
	}
	return found
}

func (e *Engine) raiseFloor(b *body, when string, held time.Duration) {
	for _, rule := range e.checks {
		again := slices.ContainsFunc(b.raised, func(o *check) bool { return o.Rule == rule.Rule })
		if rule.When != when || again && when == config.Down || held < rule.hold || rule.area != nil && !rule.area.Contains(within(b.box, 0.6)) {
			continue
		}
		if e.raise(rule, Event{Track: b.track, Box: e.pixels(b.box), Held: held, Incident: b.incident}) {
			b.raised = append(b.raised, rule)
		}
	}
}

// isOpen reports whether a body has raised an event, in this run or an earlier one.
func (e *Engine) isOpen(b *body) bool { return len(b.raised) > 0 || b.incident > e.incidents }

func (e *Engine) rise(b *body) {
	if e.isOpen(b) {
		e.events = append(e.events, Event{Action: Up, Track: b.track, Box: e.pixels(b.box), Incident: b.incident, Ends: true})
	}
	e.bodies = slices.DeleteFunc(e.bodies, func(o *body) bool { return o == b })
}

func (e *Engine) judgeBodies() {
	for _, b := range slices.Backward(e.bodies) { // rise removes the current one
		if b.resting {
			e.judgeSleeper(b)
		} else if b.down {
			e.raiseFloor(b, config.Down, e.now.At-b.downAt)
		}
		if b.adrift {
			e.judgeAdrift(b)
		}
	}
	e.bodies = slices.DeleteFunc(e.bodies, func(b *body) bool { return !e.isOpen(b) && e.now.At-b.reported > forgotten })
}

// judgeSleeper notices someone rolling out of bed. The pipeline cannot: to it they were down already.
func (e *Engine) judgeSleeper(b *body) {
	if b.person == nil || !b.person.present {
		if p := e.personAt(b.box); p != nil && p.lying {
			b.person = p
		}
	}
	p := b.person
	if p == nil || !p.present {
		return
	}
	known := slices.ContainsFunc(e.bodies, func(o *body) bool { return !o.resting && o.person == p })
	if b.moved.lasted(p.lying && !known && !e.resting(p.box), e.now.At, rolledOut, flicker) {
		b.box, b.resting, b.down, b.downAt = p.box, false, true, b.moved.since
		b.adrift, b.moved = true, streak{}
		e.raiseFloor(b, config.Fall, 0)
	}
}

// judgeAdrift ends a fall once someone is upright at its place, and nobody lies there.
// An empty picture ends nothing, since a body on the floor is easy to miss.
func (e *Engine) judgeAdrift(b *body) {
	upright := false
	for _, p := range e.people {
		if p.present && e.apart(p.box, b.box) < samePlace {
			if p.lying {
				b.moved = streak{}
				return
			}
			upright = upright || slices.Contains([]string{"stand", "walk", "run"}, p.action)
		}
	}
	if b.moved.lasted(upright, e.now.At, risen, wavering) {
		e.rise(b)
	}
}

func (e *Engine) restoreBody(event Event, size image.Point) {
	i := slices.IndexFunc(e.bodies, func(b *body) bool { return b.incident == event.Incident })
	if i < 0 {
		i, e.bodies = len(e.bodies), append(e.bodies, &body{adrift: true, incident: event.Incident, box: fractions(event.Box, size)})
	}
	for _, rule := range e.checks {
		if rule.When == event.Action && rule.Name == event.Rule {
			e.bodies[i].raised = append(e.bodies[i].raised, rule)
		}
	}
}

// Closed tells the engine that the user has ended an incident. If it dates from before a restart,
// the next person to lie at its place is a new one.
func (e *Engine) Closed(incident int64) {
	e.closeFault(incident)
	e.bodies = slices.DeleteFunc(e.bodies, func(b *body) bool { return b.incident == incident && b.track == 0 })
}
