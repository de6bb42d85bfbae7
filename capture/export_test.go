package capture

import "time"

// Hurry shortens a camera's waits: video may stop for stall, and retries begin at 10 ms.
// It also lets video come quicker than real time.
func (c *Camera) Hurry(stall time.Duration) {
	c.patience.stall, c.patience.retry, c.patience.maxRetry = stall, 10*time.Millisecond, 80*time.Millisecond
	c.patience.firstKey, c.patience.anyPace = time.Second, true
}

// Stall returns how long video may stop before the camera is offline.
func (c *Camera) Stall() time.Duration { return c.patience.stall }
