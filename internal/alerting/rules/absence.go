package rules

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"watchd/internal/config"
)

// House is what the engines of several cameras share, on one clock: someone in the kitchen
// is not missing because the hall is empty. The zero value is ready.
type House struct {
	now atomic.Int64 // the latest moment, at which whatever is added begins

	mu       sync.Mutex
	absences map[string]*absence // by rule
}

type absence struct {
	cameras []string // the first raises the event
	scope   string   // where and when the rule looks
	// counting is false until the rule is first judged: the house's clock stands still while it has no cameras.
	counting bool
	from     time.Duration // when the count began
	seen     time.Duration
}

// enrol makes a camera count for these rules, and for no others. A rule that looks elsewhere than it did counts anew.
func (h *House) enrol(camera string, rules []*config.Rule) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.absences == nil {
		h.absences = map[string]*absence{}
	}
	for _, rule := range rules {
		if h.absences[rule.Name] == nil {
			h.absences[rule.Name] = &absence{}
		}
		a := h.absences[rule.Name]
		if scope := fmt.Sprintf("%q %q %v %v", rule.Cameras, rule.Zones, rule.Hours, rule.Days); scope != a.scope {
			a.scope, a.counting = scope, false
		}
		if !slices.Contains(a.cameras, camera) {
			a.cameras = append(a.cameras, camera)
		}
	}
	for rule, a := range h.absences {
		if !slices.ContainsFunc(rules, func(r *config.Rule) bool { return r.Name == rule }) {
			a.cameras = slices.DeleteFunc(a.cameras, func(c string) bool { return c == camera })
		}
		if len(a.cameras) == 0 {
			delete(h.absences, rule)
		}
	}
}

// counts reports whether someone holds a rule off. A rule with zones asks whether they are empty. One without
// asks for a sign of life, which someone who stays in bed, or lies anywhere else, does not give.
func (e *Engine) counts(p *person, rule *check) bool {
	return p.present && !p.lifeless && p.in(rule) && (rule.area != nil || !p.lies())
}

func (e *Engine) judgeAbsence(rule *check) {
	now := e.now.At
	e.house.mu.Lock()
	defer e.house.mu.Unlock()
	a := e.house.absences[rule.Name]
	if slices.ContainsFunc(e.people, func(p *person) bool { return e.counts(p, rule) }) {
		a.from, a.seen = max(a.from, now), max(a.seen, now)
	} else if !e.inHours(rule) || !a.counting {
		a.from = max(a.from, now)
	}
	a.counting = true
	first := e.checks[slices.IndexFunc(e.checks, func(o *check) bool { return o.Rule == rule.Rule })]
	switch {
	case rule.incident != 0:
		if a.seen > rule.opened {
			e.end(rule, Seen)
		}
	case a.cameras[0] == e.camera && rule == first && now-a.from >= rule.hold:
		e.open(rule, Event{Held: now - a.from})
	}
}
