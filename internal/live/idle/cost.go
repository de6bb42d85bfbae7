package idle

import "time"

// usualCost is the running median of the time that decoding a packet takes. Waits for a core hardly move it.
type usualCost struct{ median time.Duration }

// add counts a packet whose decoding began at start.
func (c *usualCost) add(start time.Time) {
	if step := c.median/32 + time.Microsecond; time.Since(start) > c.median {
		c.median += step
	} else {
		c.median -= step
	}
}

func (c *usualCost) of(packets int) time.Duration { return c.median * time.Duration(packets) }
