package rules

import (
	"slices"
	"time"

	"watchd/detect"
	"watchd/internal/config"
)

// New returns an engine for a camera of a house. Its clock starts where the house's stands.
func New(house *House, camera string, rules []config.Rule, layout config.Layout) *Engine {
	now := time.Duration(house.now.Load())
	e := &Engine{camera: camera, house: house, now: Moment{At: now}, lastFrame: now}
	e.Configure(rules, layout)
	return e
}

// Configure changes the rules, zones and lines. A rule that stays keeps its timers, and what it
// has open. So does every fall. The events end what only a rule that is gone could have ended.
func (e *Engine) Configure(rules []config.Rule, layout config.Layout) []Event {
	old := e.checks
	e.checks, e.events = nil, e.events[:0]
	var absences []*config.Rule
	for i := range rules {
		r := &rules[i]
		add := func(place string, area detect.Polygon) {
			rule := &check{place: place}
			if i := slices.IndexFunc(old, func(o *check) bool {
				return o.Name == r.Name && o.When == r.When && o.Action == r.Action && o.place == place
			}); i >= 0 {
				rule = old[i]
			}
			if !slices.Equal(rule.area, area) {
				e.forgetPlace(slices.Index(old, rule))
			}
			rule.Rule, rule.area, rule.hold, rule.cooldown = r, area, r.For.Or(usual[r.When].hold), r.Cooldown.Or(usual[r.When].cooldown)
			e.checks = append(e.checks, rule)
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
			absences = append(absences, r)
		}
	}
	e.house.enrol(e.camera, absences)
	e.sight.SetLayout(layout)
	e.routine.beds.Zones = layout.Rest()
	e.routine.counter.setLines(layout.Lines)
	e.carryOver(old)
	return e.events
}

// forgetPlace keeps a zone or a line that has moved from being taken for people who have.
func (e *Engine) forgetPlace(check int) {
	for _, p := range e.people {
		if check >= 0 {
			p.holds[check] = hold{}
		}
	}
}

func (e *Engine) carryOver(old []*check) {
	for _, p := range e.people {
		holds := make([]hold, len(e.checks))
		for i, rule := range e.checks {
			if was := slices.Index(old, rule); was >= 0 {
				holds[i] = p.holds[was]
			}
		}
		p.holds = holds
	}
	for _, rule := range old {
		if !slices.Contains(e.checks, rule) {
			e.end(rule, Configuration)
		}
	}
}
