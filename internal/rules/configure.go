package rules

import (
	"slices"
	"time"

	"watchd/internal/config"
	"watchd/internal/region"
)

// New returns an engine for a camera of a house. Its clock starts where the house's stands.
func New(house *House, camera string, rules []config.Rule, layout config.Layout) *Engine {
	now := time.Duration(house.now.Load())
	e := &Engine{camera: camera, house: house, now: Moment{At: now}, since: now}
	e.Configure(rules, layout)
	return e
}

// Configure changes the rules, zones and lines. A rule that stays keeps its timers, and what it
// has open. So does every fall. The events end what only a rule that is gone could have ended.
func (e *Engine) Configure(rules []config.Rule, layout config.Layout) []Event {
	old := e.watches
	e.watches, e.rest, e.events = nil, nil, e.events[:0]
	var absences []string
	for i := range rules {
		r := &rules[i]
		add := func(place string, area region.Polygon) {
			w := &watch{place: place}
			if i := slices.IndexFunc(old, func(o *watch) bool {
				return o.Name == r.Name && o.When == r.When && o.Action == r.Action && o.place == place
			}); i >= 0 {
				w = old[i]
			}
			if !slices.Equal(w.area, area) {
				e.forgetPlace(slices.Index(old, w))
			}
			w.Rule, w.area, w.hold, w.cooldown = r, area, r.For.Or(usual[r.When].hold), r.Cooldown.Or(usual[r.When].cooldown)
			e.watches = append(e.watches, w)
		}
		if r.Zones == nil && r.Lines == nil {
			add("", nil)
		}
		for _, z := range layout.Zones {
			if slices.Contains(r.Zones, z.Name) {
				add(z.Name, z.Points)
			}
		}
		for _, l := range layout.Lines {
			if slices.Contains(r.Lines, l.Name) {
				add(l.Name, l.Points)
			}
		}
		if r.When == config.Nobody {
			absences = append(absences, r.Name)
		}
	}
	e.house.enrol(e.camera, absences)
	for _, z := range layout.Zones {
		if z.Rest {
			e.rest = append(e.rest, z.Points)
		}
	}
	e.carryOver(old)
	return e.events
}

// forgetPlace keeps a zone or a line that has moved from being taken for people who have.
func (e *Engine) forgetPlace(watch int) {
	for _, p := range e.people {
		if watch >= 0 {
			p.holds[watch] = hold{}
		}
	}
}

func (e *Engine) carryOver(old []*watch) {
	for _, p := range e.people {
		holds := make([]hold, len(e.watches))
		for i, w := range e.watches {
			if was := slices.Index(old, w); was >= 0 {
				holds[i] = p.holds[was]
			}
		}
		p.holds = holds
	}
	for _, w := range old {
		if !slices.Contains(e.watches, w) {
			e.end(w, Configuration)
		}
	}
}

// Restart tells the engine that frames now come from a new pipeline, which knows nobody. The
// engine itself goes on timing whoever is on the floor, and reports whether anyone is.
func (e *Engine) Restart() (onFloor bool) {
	e.people, e.picture = nil, picture{}
	for _, b := range e.bodies {
		b.track, b.person, b.adrift, b.moved = 0, nil, true, streak{}
		if !b.down && !b.resting && b.incident <= e.incidents {
			b.down, b.downAt = true, b.reported
		}
		onFloor = onFloor || !b.resting
	}
	return onFloor
}
