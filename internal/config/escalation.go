package config

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	usualEscalation = 5 * time.Minute
	maxSteps        = 16
)

// Escalation says how an incident is chased.
type Escalation struct {
	Repeat    *Duration `yaml:"repeat" want:"a time with its unit, such as 2m" doc:"How often the alert is repeated."`
	StillDown *Duration `yaml:"still_down" want:"a time with its unit, such as 5m" doc:"The time between reminders after an acknowledgement."`
	After     *Duration `yaml:"after" want:"a time with its unit, such as 5m" doc:"How long until further receivers are told."`
	To        Names     `yaml:"to" want:"a list of receivers, such as [neighbour]" doc:"The receivers that are told only then."`
	Steps     []Step    `yaml:"steps" doc:"Several steps, in place of after and to."`
}

// Step is one turn to further receivers.
type Step struct {
	After *Duration `yaml:"after" want:"a time with its unit, such as 5m" doc:"How long the alarm has gone unanswered."`
	To    Names     `yaml:"to" want:"a list of receivers, such as [neighbour]" doc:"The receivers that are told then."`
	Hours Hours     `yaml:"hours" want:"from and until on the 24-hour clock, such as 22:00-06:30" doc:"The times of day when they may be told."`
	Days  Days      `yaml:"days" want:"a list of days, such as [sat, sun]" doc:"The days when they may be told."`
}

func (s *Step) check() (key string, err error) {
	if len(s.To) == 0 {
		return "to", errors.New(`a step needs "to", with the receivers to turn to`)
	}
	return "", nil
}

func (e *Escalation) check() (key string, err error) {
	switch {
	case e.Steps != nil && (e.After != nil || e.To != nil):
		return "steps", errors.New(`takes the place of "after" and "to"; make those a step`)
	case len(e.Steps) > maxSteps:
		return "steps", fmt.Errorf("there are %d, and the limit is %d", len(e.Steps), maxSteps)
	case e.After != nil && len(e.To) == 0:
		return "after", errors.New(`needs "to", with the receivers to turn to`)
	case atLeastASecond(e.StillDown) != nil:
		return "still_down", atLeastASecond(e.StillDown)
	}
	return "repeat", atLeastASecond(e.Repeat)
}

func (e *Escalation) steps() []Step {
	if len(e.To) > 0 {
		return []Step{{After: e.After, To: e.To}}
	}
	return e.Steps
}

// Receivers returns those of every step.
func (e *Escalation) Receivers() (names []string) {
	for _, step := range e.steps() {
		names = append(names, step.To...)
	}
	return names
}

// FirstDelay returns the delay of the earliest step, or 0 if there is none.
func (e *Escalation) FirstDelay() (first time.Duration) {
	for i, step := range e.steps() {
		if delay := step.After.Or(usualEscalation); i == 0 || delay < first {
			first = delay
		}
	}
	return first
}

// Due returns the receivers of the steps that an unanswered alarm of some age has reached.
// A zero local time is for a clock that may be wrong, and then every hour counts.
func (e *Escalation) Due(age time.Duration, local time.Time) (names []string) {
	for _, step := range e.steps() {
		if age >= step.After.Or(usualEscalation) && (local.IsZero() || during(step.Hours, step.Days, local)) {
			names = append(names, step.To...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (c *Config) checkEscalation() (key string, err error) {
	if key = "escalation.to"; c.Escalation.Steps != nil {
		key = "escalation.steps"
	}
	if len(c.Receivers) > 0 && len(c.Told("")) == 0 {
		return key, errors.New("names every receiver, so none would be told first")
	}
	return key, allKnown("receiver", c.Escalation.Receivers(), c.receiverNames())
}
