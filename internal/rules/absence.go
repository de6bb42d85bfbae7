package rules

import (
	"slices"
	"sync"
	"time"
)

// House is what the engines of several cameras share, on one clock: someone in the kitchen
// is not missing because the hall is empty. The zero value is ready.
type House struct {
	mu       sync.Mutex
	absences map[string]*absence // by rule
}

type absence struct {
	camera string        // the one that raises the event
	from   time.Duration // when the count began
	seen   time.Duration
}

func (h *House) join(rule, camera string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.absences == nil {
		h.absences = map[string]*absence{}
	}
	if h.absences[rule] == nil {
		h.absences[rule] = &absence{camera: camera}
	}
}

func (e *Engine) judgeAbsence(w *watch) {
	now := e.now.At
	e.house.mu.Lock()
	defer e.house.mu.Unlock()
	a := e.house.absences[w.Name]
	if slices.ContainsFunc(e.people, func(p *person) bool { return p.present && p.in(w) }) {
		a.from, a.seen = max(a.from, now), max(a.seen, now)
	} else if !e.inHours(w) {
		a.from = max(a.from, now)
	}
	first := e.watches[slices.IndexFunc(e.watches, func(o *watch) bool { return o.Rule == w.Rule })]
	switch {
	case a.camera != e.camera || w != first:
	case a.seen > 0 && now-a.seen < w.hold:
		e.end(w, Seen)
	case now-a.from >= w.hold:
		e.open(w, now-a.from)
	}
}
