// Package rules turns what the pipeline sees into events. The same Engine runs on live
// cameras and on recordings: it reads no clock, and keeps nothing on disk.
package rules

import (
	"cmp"
	"image"
	"time"

	"watchd/detect"
	"watchd/internal/config"
	"watchd/internal/live/sight"
	"watchd/watch"
)

// Moment is when something is seen.
type Moment struct {
	// At is on a clock that never jumps. Every length of time is measured on it.
	At time.Duration
	// Wall is the local time, for a rule's hours. If it is zero, every hour counts.
	Wall time.Time
	// Trusted says that Wall is known to be right. Only then can hours mute someone on the floor.
	Trusted bool
}

// Event is a rule that fired, or the end of what one raised.
type Event struct {
	Action, Rule string
	// Zone is the zone or line, if the rule has any.
	Zone, Direction string
	// Track is 0 for an event that is about no person.
	Track int
	Box   detect.Box
	// Held is how long it had lasted when it was raised.
	Held time.Duration
	// Incident is not 0 for what stays open. A person's fall and down share one.
	Incident int64
	// Trouble is what is wrong with the camera, for a fault.
	Trouble sight.Trouble
	// Ends says that the incident is over.
	Ends bool
}

// The actions of events that end an incident.
const (
	Up        = watch.Up
	Seen      = "seen"
	Recovered = "recovered"
	// Configuration ends what was raised by a rule or a camera that is gone.
	Configuration = "configuration"
)

// usual holds each trigger's default time to hold and to cool down. The empty trigger is an action.
var usual = map[string]struct{ hold, cooldown time.Duration }{
	"":            {time.Second, time.Minute},
	config.Down:   {watch.DownAfter, 0},
	config.Enter:  {500 * time.Millisecond, 30 * time.Second},
	config.Leave:  {2 * time.Second, 30 * time.Second},
	config.Loiter: {time.Minute, 5 * time.Minute},

	config.BedExit:    {0, 10 * time.Second},
	config.OutOfBed:   {20 * time.Minute, 0},
	config.NoMovement: {3 * time.Hour, 0},
}

// check is one rule at one place: a zone, a line, or the whole picture.
type check struct {
	*config.Rule
	place          string
	area           detect.Polygon // a zone's corners or a line's ends
	hold, cooldown time.Duration
	quietUntil     time.Duration
	incident       int64 // while a fault or an absence is open
	opened         time.Duration
	fault          fault
	habit          habit
}

// Engine runs one camera's rules. It is not safe for concurrent use.
type Engine struct {
	camera   string
	checks   []*check
	pipeline People
	house    *House

	now       Moment
	size      image.Point
	paused    bool
	people    []*person
	alarms    []*alarm
	lastFrame time.Duration
	sight     sight.Monitor
	routine   routine
	incidents int64
	events    []Event
}

// Pause stops or resumes the raising of events. Incidents still end, and whatever
// still holds when the pause is over, such as someone on the floor, is raised then.
func (e *Engine) Pause(paused bool) { e.paused = paused }

// Step takes an analysed frame. The events are valid until the next Step or Tick.
func (e *Engine) Step(r *watch.Result, now Moment) []Event {
	e.begin(now)
	e.size, e.lastFrame = r.Image.Rect.Size(), e.now.At
	e.sight.See(r, e.sightMoment())
	if !r.Damaged {
		e.follow(r.People)
		e.seeRoutine(r)
	}
	e.noteFalls(r.Events)
	return e.judge(!r.Damaged)
}

// Tick lets time pass without a new frame. While the camera is online, all is taken to be as last seen.
func (e *Engine) Tick(now Moment, online bool) []Event {
	e.begin(now)
	e.sight.Tick(e.sightMoment(), online)
	if !online {
		e.people = nil
	}
	return e.judge(true)
}

func (e *Engine) begin(now Moment) {
	now.At = max(now.At, e.now.At)
	e.now, e.events = now, e.events[:0]
	e.house.now.Store(int64(now.At))
}

func (e *Engine) judge(peopleToo bool) []Event {
	e.noteSight()
	for i, rule := range e.checks {
		switch rule.When {
		case config.Fall, config.Down, config.BedExit:
		case config.OutOfBed, config.NotUp, config.NoMovement:
			e.judgeRoutine(rule)
		case config.Nobody:
			e.judgeAbsence(rule)
		case config.Offline, config.Covered, config.Frozen, config.Dark, config.Impaired:
			e.judgeFault(rule)
		default:
			for _, p := range e.people {
				if peopleToo {
					e.judgePerson(rule, p, &p.holds[i])
				}
			}
		}
	}
	e.judgeAlarms()
	return e.events
}

func (e *Engine) inHours(rule *check) bool {
	return e.now.Wall.IsZero() || rule.Urgent() && !e.now.Trusted || rule.During(e.now.Wall)
}

// raise completes and adds an event, unless a pause, the hours or the cool-down forbid it.
func (e *Engine) raise(rule *check, event Event) bool {
	// The hours of out_of_bed are about when the bed was left, which its own check has seen to.
	if e.paused || e.now.At < rule.quietUntil || rule.When != config.OutOfBed && !e.inHours(rule) {
		return false
	}
	rule.quietUntil = e.now.At + rule.cooldown
	event.Action, event.Rule, event.Zone = cmp.Or(rule.When, rule.Action), rule.Name, rule.place
	e.events = append(e.events, event)
	return true
}

// open raises an incident that is about no person.
func (e *Engine) open(rule *check, event Event) bool {
	if event.Incident = e.incidents + 1; !e.raise(rule, event) {
		return false
	}
	e.incidents++
	rule.incident, rule.opened = e.incidents, e.now.At
	return true
}

func (e *Engine) end(rule *check, action string) {
	if rule.incident != 0 {
		e.events = append(e.events, Event{Action: action, Rule: rule.Name, Incident: rule.incident, Ends: true})
		rule.incident = 0
	}
}

// Restore tells a new engine of an event that is still open, on a picture of the given size.
// Its Held is its age, and its Incident must be far above any that the engine counts to. Restore reports false if no rule can end it.
func (e *Engine) Restore(event Event, size image.Point) bool {
	if event.Action == config.Fall || event.Action == config.Down {
		e.restoreAlarm(event, size)
		return true
	}
	for _, rule := range e.checks {
		if rule.When == event.Action && rule.Name == event.Rule && rule.incident == 0 {
			rule.incident = event.Incident
			return true
		}
	}
	return false
}
