package rules

import (
	"math"
	"strings"
	"time"

	"watchd/detect"
	"watchd/internal/config"
)

const (
	// flicker is the longest lapse that does not interrupt an action, or the leaving of a zone.
	flicker = 500 * time.Millisecond
	// wavering is the longest step outside that does not end a stay in a zone.
	wavering = 2 * time.Second
	// settled is how long someone is in a zone before they can leave it.
	settled = time.Second
	// clearOfLine is how far past a line the feet must be, in body lengths, so that standing on it is no crossing.
	clearOfLine = 0.06
)

// hold is what one check remembers of one person.
type hold struct {
	streak
	inside streak // for leave
	armed  bool   // for leave: they have been inside
	side   float64
	from   detect.Point // for cross: where they last stood clear of the line, on that side
}

// streak times a condition, and overlooks short lapses.
type streak struct {
	on, fired   bool
	since, last time.Duration
}

// lasted notes whether the condition holds now, and reports whether it has for a time.
func (s *streak) lasted(holds bool, now, needed, lapse time.Duration) bool {
	switch {
	case holds && !s.on:
		*s = streak{on: true, since: now, last: now}
	case holds:
		s.last = now
	case now-s.last > lapse:
		s.on = false
	}
	return holds && now-s.since >= needed
}

func (e *Engine) judgePerson(rule *check, p *person, h *hold) {
	now := e.now.At
	raise := func(direction string) bool {
		return e.raise(rule, Event{Track: p.track, Box: e.pixels(p.box), Held: now - h.since, Direction: direction})
	}
	// Someone who is lost has left only if they went out of the picture.
	walkedOut := !p.present && rule.When == config.Leave && p.atEdge() && p.state == detect.OnFeet
	if !p.present && !walkedOut {
		return
	}
	switch rule.When {
	case config.Cross:
		if direction := h.cross(rule, p); direction != "" {
			h.since = now
			raise(direction)
		}
	case config.Enter:
		if h.lasted(p.in(rule), now, rule.hold, wavering) && !h.fired {
			h.fired = true
			raise("")
		}
	case config.Leave:
		inside := !walkedOut && p.in(rule)
		h.armed = h.inside.lasted(inside, now, settled, flicker) || h.armed
		if h.lasted(!inside, now, rule.hold, flicker) && h.armed {
			h.armed = false
			raise("")
		}
	case config.Loiter:
		if h.lasted(p.in(rule), now, rule.hold, wavering) && !h.fired {
			h.fired = raise("")
		}
	default:
		if h.lasted(strings.EqualFold(p.action, rule.Action) && p.in(rule), now, rule.hold, flicker) && !h.fired {
			h.fired = raise("")
		}
	}
}

// cross returns the direction in which a person has just crossed the line, if the rule wants it.
func (h *hold) cross(rule *check, p *person) string {
	line, feet := config.Segment(rule.area), p.feet()
	side := line.Side(feet)
	if math.Abs(side) < clearOfLine*p.box.Size() {
		return ""
	}
	crossed := side*h.side < 0 && line.Meets(config.Segment{h.from, feet})
	h.side, h.from = side, feet
	if !crossed {
		return ""
	}
	best, most := "", 0.0
	for _, name := range []string{"left", "right", "up", "down"} {
		if along := side * line.Normal().Dot(config.Directions[name]); along > most && (rule.Direction == "" || rule.Direction == name) {
			best, most = name, along
		}
	}
	return best
}
