package capture

import "time"

const (
	// usualStep stands in for the time between frames until a stream shows its own.
	usualStep = 40 * time.Millisecond
	// A timestamp is believed if it is within clockSlack, or slackSteps frames, of what was expected.
	// That covers network jitter and the reordering of B-frames.
	clockSlack = time.Second
	slackSteps = 8
)

// clock turns a source's timestamps into the video's clock. It keeps the source's own spacing
// wherever that is believable, and bridges the rest with the time that really passed.
type clock struct {
	started  bool
	broken   bool          // the next timestamp has nothing to do with the last
	offset   time.Duration // from timestamps to the clock
	earlier  time.Duration // the offset before the last jump, in case that was one stray timestamp
	jumped   bool
	last     time.Duration // the last time returned
	latest   time.Duration // the largest
	step     time.Duration // between the last two believable timestamps, or 0
	received time.Time
}

// restart says that the source has reconnected.
func (c *clock) restart() {
	c.broken = true
}

// tick returns the time for a packet. Unless the stream reorders frames, it is later than any before.
func (c *clock) tick(stamp time.Duration, received time.Time, reorders bool) time.Duration {
	passed := received.Sub(c.received)
	c.received = received
	jumped := c.jumped
	c.jumped = false
	switch {
	case !c.started:
		c.started, c.offset = true, -stamp
	case c.broken:
		c.offset = c.latest + max(passed, usualStep) - stamp
	case c.believes(stamp+c.offset, passed, reorders):
		c.step = (stamp + c.offset - c.last).Abs()
	case jumped && c.believes(stamp+c.earlier, passed, reorders):
		c.offset = c.earlier
	default:
		step := c.step
		if step == 0 && received.IsZero() {
			step = usualStep
		} else if step == 0 || passed > clockSlack/2 {
			step = max(passed, time.Millisecond)
		}
		c.earlier, c.offset, c.jumped = c.offset, c.latest+step-stamp, true
	}
	c.broken, c.last = false, stamp+c.offset
	c.latest = max(c.latest, c.last)
	return c.last
}

func (c *clock) believes(at, passed time.Duration, reorders bool) bool {
	slack := max(clockSlack, slackSteps*min(max(c.step, passed), clockSlack))
	if at > c.latest {
		return at-c.latest <= passed+slack
	}
	return reorders && at != c.last && c.latest-at <= slack
}
