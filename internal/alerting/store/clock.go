package store

import (
	"encoding/json"
	"time"
)

const (
	clockKey = "steady clock"
	// longestStep is the most that the wall clock may jump and be believed at once, as after a night without power.
	longestStep = 24 * time.Hour
)

// steadyClock tells the time for deleting events. It follows the wall clock, but across a jump it
// goes by the time that watchd has run: a wrong clock cannot be told from a box that was off.
// Once watchd has run for as long as events are kept, those from before the jump are too old
// by any clock, and the jump is believed.
type steadyClock struct {
	Time time.Time
	// Jump is how far the wall clock has been from Time, at the least, for the running time Held.
	Jump, Held time.Duration

	uptime time.Duration // at the last reading
}

// SteadyTime returns the time to give Expire, from the wall clock and the time since the store
// was opened. It must not overlap with itself, or with SetLimits.
func (s *Store) SteadyTime(now time.Time, uptime time.Duration) time.Time {
	now = now.Round(0) // without its monotonic reading, which would hide the jump
	c := &s.clock
	if c.Time.IsZero() {
		s.startClock(now, uptime)
	}
	c.advance(now, uptime, s.media.limits.Age)
	text, _ := json.Marshal(c) // plain values
	keep := Changes{Settings: map[string]string{clockKey: string(text)}}
	_ = s.transact(keep.apply) // an older reading only keeps events for longer
	if now.Before(c.Time) {
		return now
	}
	return c.Time
}

// startClock goes on from the last run's reading. Without one, it starts at the last event before this run.
func (s *Store) startClock(now time.Time, uptime time.Duration) {
	c := &s.clock
	if text, _ := s.Setting(clockKey); json.Unmarshal([]byte(text), c) == nil && !c.Time.IsZero() {
		return
	}
	c.Time = now.Add(-uptime)
	if last, _ := s.Events(Filter{Until: c.Time, Limit: 1}); len(last) > 0 && last[0].Time.After(clockSet) {
		c.Time = last[0].Time
	}
}

func (c *steadyClock) advance(now time.Time, uptime, keep time.Duration) {
	ran := uptime - c.uptime
	c.Time, c.Held, c.uptime = c.Time.Add(ran), c.Held+ran, uptime
	switch off := now.Sub(c.Time); {
	case now.Before(clockSet): // the box has yet to learn the date
	case off.Abs() <= min(longestStep, keep/10):
		c.Time, c.Jump = now, 0
	case c.Jump == 0 || (off > 0) != (c.Jump > 0):
		c.Jump, c.Held = off, 0
	default:
		if off.Abs() < c.Jump.Abs() {
			c.Jump = off
		}
		if c.Held >= keep {
			c.Time, c.Jump, c.Held = c.Time.Add(c.Jump), off-c.Jump, 0
		}
	}
}
