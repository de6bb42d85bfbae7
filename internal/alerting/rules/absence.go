package rules

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// House is what the engines of several cameras share, on one clock: someone in the kitchen
// is not missing because the hall is empty. The zero value is ready.
type House struct {
	now atomic.Int64 // the latest moment, at which whatever is added begins

	mu       sync.Mutex
	absences map[string]*absence // by rule
}

type absence struct {
	cameras []string      // the first raises the event
	from    time.Duration // when the count began
	seen    time.Duration
}

// enrol makes a camera count for these rules, and for no others.
func (h *House) enrol(camera string, rules []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.absences == nil {
		h.absences = map[string]*absence{}
	}
	for _, rule := range rules {
		if h.absences[rule] == nil {
			h.absences[rule] = &absence{from: time.Duration(h.now.Load())}
		}
		if a := h.absences[rule]; !slices.Contains(a.cameras, camera) {
			a.cameras = append(a.cameras, camera)
		}
	}
	for rule, a := range h.absences {
		if !slices.Contains(rules, rule) {
			a.cameras = slices.DeleteFunc(a.cameras, func(c string) bool { return c == camera })
		}
		if len(a.cameras) == 0 {
			delete(h.absences, rule)
		}
	}
}

func (e *Engine) judgeAbsence(rule *check) {
	now := e.now.At
	e.house.mu.Lock()
	defer e.house.mu.Unlock()
	a := e.house.absences[rule.Name]
	if slices.ContainsFunc(e.people, func(p *person) bool { return p.present && !p.lifeless && p.in(rule) }) {
		a.from, a.seen = max(a.from, now), max(a.seen, now)
	} else if !e.inHours(rule) {
		a.from = max(a.from, now)
	}
	first := e.checks[slices.IndexFunc(e.checks, func(o *check) bool { return o.Rule == rule.Rule })]
	switch {
	case rule.incident != 0:
		if a.seen > rule.opened {
			e.end(rule, Seen)
		}
	case a.cameras[0] == e.camera && rule == first && now-a.from >= rule.hold:
		e.open(rule, now-a.from)
	}
}
