package idle

import "time"

// costMemory is how many packets the mean cost is over.
const costMemory = 256

// meanCost is the usual time that decoding a packet takes.
type meanCost struct{ mean time.Duration }

// add counts a packet whose decoding began at start. One that waited for a core moves the mean no more than a key frame does.
func (c *meanCost) add(start time.Time) {
	c.mean += (min(time.Since(start), 4*c.mean+time.Millisecond) - c.mean) / costMemory
}

func (c *meanCost) of(packets int) time.Duration { return c.mean * time.Duration(packets) }
