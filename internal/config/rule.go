package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// What a rule can wait for, besides an action.
const (
	Fall    = "fall"
	Down    = "down"
	Enter   = "enter"
	Leave   = "leave"
	Loiter  = "loiter"
	Cross   = "cross"
	Nobody  = "nobody"
	Offline = "offline"
	Covered = "covered"
	Frozen  = "frozen"
	Dark    = "dark"
	// Impaired is any other trouble with a camera's sight.
	Impaired = "impaired"
)

var (
	triggers = []string{Fall, Down, Enter, Leave, Loiter, Cross, Nobody, BedExit, OutOfBed, NotUp, NoMovement, Offline, Covered, Frozen, Dark, Impaired}
	// Faults are the triggers that are about the camera itself.
	Faults = []string{Offline, Covered, Frozen, Dark, Impaired}
	// builtIn are on for every camera that has no rule of its own for them.
	builtIn = []string{Fall, Down, Offline, Covered, Frozen, Impaired}
)

// IsTrigger reports whether a name is one that "when" takes, in any letter case.
func IsTrigger(name string) bool { return slices.Contains(triggers, strings.ToLower(name)) }

// Rule says what raises an event, and who is told.
type Rule struct {
	Name         string    `yaml:"-"`
	When         string    `yaml:"when" enum:"fall down enter leave loiter cross nobody bed_exit out_of_bed not_up no_movement offline covered frozen dark impaired" doc:"What the rule waits for, unless it has an action."`
	Action       string    `yaml:"action" doc:"An action to wait for, such as wave."`
	For          *Duration `yaml:"for" want:"a time with its unit, such as 5s, 10m or 2h" doc:"How long it must last."`
	By           Clock     `yaml:"by" want:"a time of day, such as 09:30" doc:"The time by which someone must be up, for not_up."`
	Cameras      Names     `yaml:"cameras" want:"a list of names, such as [hall, kitchen]" doc:"The cameras that the rule is for. The default is all."`
	Zones        Names     `yaml:"zones" want:"a list of names, such as [bed]" doc:"The zones where it counts."`
	Lines        Names     `yaml:"lines" want:"a list of names, such as [door]" doc:"The lines to cross."`
	Direction    string    `yaml:"direction" enum:"left right up down" doc:"The way across the line, as seen in the picture."`
	Hours        Hours     `yaml:"hours" want:"from and until on the 24-hour clock, such as 22:00-06:30" doc:"The times of day when it counts."`
	Days         Days      `yaml:"days" want:"a list of days, such as [sat, sun]" doc:"The days when it counts."`
	Cooldown     *Duration `yaml:"cooldown" want:"a time with its unit, such as 30s or 10m" doc:"How long the rule stays quiet after an event."`
	Notify       Names     `yaml:"notify" want:"a list of receivers, such as [phone], or [] for none" doc:"The receivers that are told."`
	MarkedUrgent *bool     `yaml:"urgent" want:"true or false" doc:"True gives its events the banner, the sound and the chasing of a fall."`
	Enabled      *bool     `yaml:"enabled" want:"true or false" doc:"False turns the rule off."`
}

func (r *Rule) setName(name string) { r.Name = name }

// OnFloor reports whether a trigger is about someone on the floor.
func OnFloor(when string) bool { return when == Fall || when == Down }

// Urgent reports whether the rule's events start an incident.
func (r *Rule) Urgent() bool { return OnFloor(r.When) || r.MarkedUrgent != nil && *r.MarkedUrgent }

// Always reports whether the rule has neither hours nor days.
func (r *Rule) Always() bool { return len(r.Hours) == 0 && r.Days == 0 }

// During reports whether a local time is within the rule's hours and days.
func (r *Rule) During(t time.Time) bool { return during(r.Hours, r.Days, t) }

// during gives the part of a span after midnight to the day on which the span began.
func during(hours Hours, days Days, t time.Time) bool {
	minute, day := t.Hour()*60+t.Minute(), t.Weekday()
	for _, span := range hours {
		from, until := span[0], span[1]
		if minute >= from && (minute < until || until < from) && days.has(day) || until < from && minute < until && days.has((day+6)%7) {
			return true
		}
	}
	return len(hours) == 0 && days.has(day)
}

func (r *Rule) check() (key string, err error) {
	r.When, r.Direction = strings.ToLower(r.When), strings.ToLower(r.Direction)
	if action := strings.ToLower(r.Action); r.When == "" && (action == Fall || action == Down) {
		r.When, r.Action = action, ""
	}
	for key, list := range map[string]Names{"cameras": r.Cameras, "zones": r.Zones, "lines": r.Lines} {
		if list != nil && len(list) == 0 {
			return key, errors.New("name at least one, or leave the key out")
		}
	}
	_, isDirection := Directions[r.Direction]
	switch {
	case (r.When == "") == (r.Action == ""):
		return "when", fmt.Errorf(`a rule has either "action", such as wave, or "when", which is one of %s`, strings.Join(triggers, ", "))
	case r.Action != "" && CheckName(r.Action) != nil:
		return "action", CheckName(r.Action)
	case r.When != "" && !slices.Contains(triggers, r.When):
		return "when", fmt.Errorf(`%q is not one of %s; for something that a person does, write "action:"`, r.When, strings.Join(triggers, ", "))
	case OnFloor(r.When) && r.MarkedUrgent != nil && !*r.MarkedUrgent:
		return "urgent", fmt.Errorf(`%s is always urgent; to tell no receiver, write "notify: []"`, r.When)
	case r.Zones == nil && (r.When == Enter || r.When == Leave):
		return "when", fmt.Errorf(`%s needs "zones"`, r.When)
	case r.Zones != nil && (r.When == Cross || slices.Contains(Faults, r.When)):
		return "zones", fmt.Errorf("%s takes no zones", r.When)
	case (r.Lines != nil) != (r.When == Cross):
		return "lines", errors.New(`"lines" and "when: cross" go together`)
	case r.Direction != "" && (r.When != Cross || !isDirection):
		return "direction", errors.New(`must be left, right, up or down, as seen in the picture, with "when: cross"`)
	case r.For != nil && (r.When == Cross || r.When == Fall):
		return "for", fmt.Errorf("%s happens at once, and cannot be held", r.When)
	case r.When == Down && r.For.Or(time.Minute) < 30*time.Second:
		return "for", errors.New("down takes at least 30s")
	case r.When == Nobody && r.For.Or(0) == 0:
		return "when", errors.New(`nobody needs "for", such as 12h`)
	case (r.When == Nobody || r.When == NoMovement) && len(r.Hours) == 1 && r.For.Or(0) >= time.Duration((r.Hours[0][1]-r.Hours[0][0]+minutesInDay-1)%minutesInDay+1)*time.Minute:
		return "for", errors.New("must be shorter than the hours, since only time within them counts")
	}
	return r.checkRoutine()
}

// covers reports whether the rule is about a camera: one that it names, if any, with one of its zones or lines, if any.
func (r *Rule) covers(c *Camera) bool {
	return (r.Cameras == nil || slices.Contains(r.Cameras, c.Name)) &&
		(r.Zones == nil || slices.ContainsFunc(r.Zones, c.hasZone)) &&
		(r.Lines == nil || slices.ContainsFunc(c.Lines, func(l Line) bool { return slices.Contains(r.Lines, l.Name) }))
}

// RulesFor returns the rules in force on a camera, with the built-in ones and the alerts of its
// zones and lines. Those have no name, and give way to a written rule for the same thing.
func (c *Config) RulesFor(camera *Camera) []Rule {
	var rules []Rule
	for _, r := range c.Rules {
		if r.covers(camera) {
			rules = append(rules, r)
		}
	}
	for _, when := range builtIn {
		if !slices.ContainsFunc(rules, func(r Rule) bool { return r.When == when }) {
			rules = append(rules, Rule{When: when})
		}
	}
	for _, z := range camera.Zones {
		if z.Alert != "" && !slices.ContainsFunc(rules, func(r Rule) bool { return r.When == z.Alert && slices.Contains(r.Zones, z.Name) }) {
			rules = append(rules, Rule{When: z.Alert, Zones: Names{z.Name}})
		}
	}
	for _, l := range camera.Lines {
		if l.Alert != "" && !slices.ContainsFunc(rules, func(r Rule) bool { return slices.Contains(r.Lines, l.Name) }) {
			rules = append(rules, Rule{When: l.Alert, Lines: Names{l.Name}})
		}
	}
	return slices.DeleteFunc(rules, func(r Rule) bool { return r.Enabled != nil && !*r.Enabled })
}

// checkRule finds names that stand for nothing, since a rule with one would never fire.
func (c *Config) checkRule(r *Rule) (key string, err error) {
	var cameras, zones, lines []string
	for _, camera := range c.Cameras {
		cameras = append(cameras, camera.Name)
		if r.Cameras != nil && !slices.Contains(r.Cameras, camera.Name) {
			continue
		}
		if r.Cameras != nil && !r.covers(&camera) {
			key, err = "cameras", fmt.Errorf("%q has none of this rule's zones or lines", camera.Name)
		}
		for _, z := range camera.Zones {
			zones = append(zones, z.Name)
		}
		for _, l := range camera.Lines {
			lines = append(lines, l.Name)
			if r.Direction != "" && slices.Contains(r.Lines, l.Name) && math.Abs(Segment(l.Points).Normal().Dot(Directions[r.Direction])) < slantNeeded {
				return "direction", fmt.Errorf("going %s runs along the line %q, not across it", r.Direction, l.Name)
			}
		}
	}
	for _, list := range []struct {
		key, kind   string
		used, known []string
	}{{"cameras", "camera", r.Cameras, cameras}, {"zones", "zone", r.Zones, zones}, {"lines", "line", r.Lines, lines}, {"notify", "receiver", r.Notify, c.receiverNames()}} {
		if err := allKnown(list.kind, list.used, list.known); err != nil {
			return list.key, err
		}
	}
	return key, err
}

func allKnown(kind string, used, known []string) error {
	for _, name := range used {
		switch {
		case len(known) == 0:
			return fmt.Errorf("there is no %s named %q", kind, name)
		case !slices.Contains(known, name):
			return fmt.Errorf("there is no %s named %q; choose from %s", kind, name, strings.Join(known, ", "))
		}
	}
	return nil
}
