package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// The triggers that are about someone's routine.
const (
	BedExit    = "bed_exit"
	OutOfBed   = "out_of_bed"
	NotUp      = "not_up"
	NoMovement = "no_movement"
)

// Routine lists those triggers.
var Routine = []string{BedExit, OutOfBed, NotUp, NoMovement}

// night is the hours of out_of_bed, unless its rule has its own.
var night = Hours{{22 * 60, 6 * 60}}

// Clock is a time of day, such as 08:30.
type Clock string

var clockForm = regexp.MustCompile(`^([01]?\d|2[0-3])[:.]([0-5]\d)$`)

func (c Clock) check() error {
	if !clockForm.MatchString(string(c)) {
		return fmt.Errorf("%q is not a time on the 24-hour clock, such as 08:30", c)
	}
	return nil
}

// Last returns when the clock last showed this time, at or before another. It must have been checked.
func (c Clock) Last(now time.Time) time.Time {
	parts := clockForm.FindStringSubmatch(string(c))
	hour, _ := strconv.Atoi(parts[1]) // they are digits
	minute, _ := strconv.Atoi(parts[2])
	year, month, day := now.Date()
	if today := time.Date(year, month, day, hour, minute, 0, 0, now.Location()); !today.After(now) {
		return today
	}
	return time.Date(year, month, day-1, hour, minute, 0, 0, now.Location())
}

func (r *Rule) checkRoutine() (key string, err error) {
	if r.When == OutOfBed && r.Hours == nil {
		r.Hours = night
	}
	switch {
	case r.When == NotUp && r.By == "":
		return "when", errors.New(`not_up needs "by", such as 09:30`)
	case r.When != NotUp && r.By != "":
		return "by", errors.New(`"by" goes with "when: not_up"`)
	case r.When == NotUp && (r.For != nil || r.Hours != nil):
		return "by", errors.New(`not_up goes by this time alone, and takes neither "for" nor "hours"`)
	case r.When == NotUp:
		return "by", r.By.check()
	case r.When == BedExit && r.For != nil:
		return "for", errors.New(`bed_exit happens at once; for a time out of bed, write "when: out_of_bed"`)
	case r.When == NoMovement && r.Zones != nil:
		return "zones", errors.New("no_movement takes no zones")
	case r.When == NoMovement:
		return "for", atLeastASecond(r.For)
	}
	return "", nil
}

// Morning is the daily message about the night.
type Morning struct {
	At      Clock `yaml:"at" want:"a time of day, such as 08:30" doc:"When the message is sent."`
	Cameras Names `yaml:"cameras" want:"a list of names, such as [bedroom]" doc:"The cameras whose rooms it tells of. The default is all."`
	Notify  Names `yaml:"notify" want:"a list of receivers, such as [phone]" doc:"The receivers that get it. The default is all but those kept for escalation."`
}

func (m *Morning) check() (key string, err error) {
	if m.At == "" {
		return "at", errors.New(`say when with "at", such as 08:30`)
	}
	if m.Notify != nil && len(m.Notify) == 0 {
		return "notify", errors.New("the message would go to nobody; name a receiver, or leave this out for all")
	}
	return "at", m.At.check()
}

func (c *Config) checkMorning() (key string, err error) {
	var cameras []string
	for _, camera := range c.Cameras {
		cameras = append(cameras, camera.Name)
	}
	if err := allKnown("camera", c.Morning.Cameras, cameras); err != nil {
		return "morning.cameras", err
	}
	for _, r := range c.Receivers {
		if r.Twilio != "" && slices.Contains(c.Morning.Notify, r.Name) {
			return "morning.notify", fmt.Errorf("%s phones only about alarms; name a receiver of another kind", r.Name)
		}
	}
	return "morning.notify", allKnown("receiver", c.Morning.Notify, c.receiverNames())
}
