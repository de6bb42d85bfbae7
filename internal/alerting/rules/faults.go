package rules

import (
	"slices"
	"time"

	"watchd/internal/config"
	"watchd/internal/live/sight"
)

const (
	// A fault that returns within relapseTime must then stay away relapseFactor times as long to be over, up to
	// longestRecovery. So an unsteady camera sends few alerts, and the last one never says that it works while it does not.
	relapseTime, relapseFactor, longestRecovery = time.Hour, 4, 10 * time.Minute
	// restoredRecovery gives the monitor time to find a frozen picture or an impairment again after a restart.
	restoredRecovery = 150 * time.Second
)

// causes lists what each fault's trigger is about, the gravest first.
var causes = map[string][]sight.Cause{
	config.Offline:  {sight.Offline},
	config.Covered:  {sight.Covered, sight.Dark},
	config.Frozen:   {sight.Frozen},
	config.Dark:     {sight.Dark},
	config.Impaired: {sight.Masked, sight.Turned, sight.Overloaded, sight.Damaged, sight.Moved, sight.Slow, sight.Crowded, sight.Stream},
}

// fault is what a check remembers of the camera faults that it has raised.
type fault struct {
	told     []sight.Cause // in the open incident
	recovery time.Duration // how long the camera must be well to end it
	ended    time.Duration // when the last one ended
}

// Sight returns the monitor that the engine gives its frames and ticks to. It is under the engine's lock, if that has one.
func (e *Engine) Sight() *sight.Monitor { return &e.sight }

func (e *Engine) sightMoment() sight.Moment { return sight.Moment{At: e.now.At, Wall: e.now.Wall} }

func (e *Engine) judgeFault(rule *check) {
	f := &rule.fault
	trouble, due := e.dueTrouble(rule)
	switch {
	case rule.incident == 0:
		if due && e.open(rule, Event{Held: trouble.Lasted, Trouble: trouble}) {
			if f.recovery == 0 || e.now.At-f.ended > relapseTime {
				f.recovery = sight.Recovery
			} else {
				f.recovery = min(f.recovery*relapseFactor, longestRecovery)
			}
			f.told = append(f.told[:0], trouble.Cause)
		}
	case f.recovery == 0: // it was open before a restart
		if f.recovery = sight.Recovery; rule.When == config.Impaired || rule.When == config.Frozen {
			f.recovery = restoredRecovery
		}
	case due && len(f.told) == 0:
		f.told = append(f.told, trouble.Cause)
	case due && rule.When == config.Impaired && !slices.Contains(f.told, trouble.Cause):
		// An open incident must not hide news, such as an overload on top of a failing main stream.
		if e.raise(rule, Event{Held: trouble.Lasted, Trouble: trouble, Incident: rule.incident}) {
			f.told = append(f.told, trouble.Cause)
		}
	case e.mended(rule):
		e.end(rule, Recovered)
		f.ended = e.now.At
	}
}

// dueTrouble returns the gravest of a rule's troubles that has lasted long enough.
func (e *Engine) dueTrouble(rule *check) (sight.Trouble, bool) {
	// Darkness may be an opaque cover, unless a rule for dark says what to do then.
	hasDarkRule := slices.ContainsFunc(e.checks, func(o *check) bool { return o.When == config.Dark })
	for _, cause := range causes[rule.When] {
		trouble, holds := e.sight.Trouble(cause)
		wanted := rule.When == config.Dark || !trouble.Expected && (cause != sight.Dark || !hasDarkRule)
		if holds && wanted && trouble.Lasted >= rule.For.Or(sight.Patience) {
			return trouble, true
		}
	}
	return sight.Trouble{}, false
}

// mended reports whether all that an incident told of has stayed away. Where that is not known, any of the rule's causes counts.
func (e *Engine) mended(rule *check) bool {
	about := rule.fault.told
	if len(about) == 0 {
		about = causes[rule.When]
	}
	return !slices.ContainsFunc(about, func(cause sight.Cause) bool { return e.sight.WellFor(cause) < rule.fault.recovery })
}

// closeFault takes someone's closing of an incident for their word that the camera's new view is right.
func (e *Engine) closeFault(incident int64) {
	_, moved := e.sight.Trouble(sight.Moved)
	for _, rule := range e.checks {
		if rule.incident == incident && rule.When == config.Impaired && (moved || slices.Contains(rule.fault.told, sight.Moved)) {
			e.sight.AcceptView()
			rule.incident, rule.fault = 0, fault{}
		}
	}
}
