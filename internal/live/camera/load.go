package camera

import (
	"fmt"
	"time"

	"watchd/internal/live/sight"
)

const (
	// tolerableLag is how long a packet may have waited before analysis slows down.
	tolerableLag = 400 * time.Millisecond
	// maxBlindTime is the most video that goes unanalysed, so that tracks live on.
	maxBlindTime = 400 * time.Millisecond

	// A camera is overloaded while it drops more than overloadShare of its frames in each loadPeriod.
	loadPeriod    = 5 * time.Second
	overloadShare = 0.1
	// It is starved if that leaves it under leastRate frames a second, which are too few to see a fall, or far behind.
	leastRate = 5
)

// spacing returns the least time between analysed frames for a packet that has waited. It grows
// with the wait, so the rate settles where the machine keeps up, with the frames evenly spread.
func spacing(waited time.Duration) time.Duration {
	return min(max(waited-tolerableLag, 0), maxBlindTime)
}

// loadMeter holds the camera's counts as they were when a period began.
type loadMeter struct {
	began             time.Time
	analyzed, dropped int64
	// yielded counts the period's frames that were dropped for other cameras, and would not have been with someone in view.
	yielded int64
	// worstWait is the longest that a packet has waited in the period.
	worstWait time.Duration
}

func (c *Camera) measureLoad(last *loadMeter, now time.Time) {
	if now.Sub(last.began) < loadPeriod {
		return
	}
	latest := loadMeter{began: now, analyzed: c.analyzed.Load(), dropped: c.dropped.Load()}
	if last.began.IsZero() { // the first packet alone says nothing of the load
		*last = latest
		return
	}
	analyzed, dropped := float64(latest.analyzed-last.analyzed), float64(latest.dropped-last.dropped)
	overloaded := dropped > overloadShare*(analyzed+dropped)
	yielded := float64(last.yielded)
	tooFew := dropped-yielded > overloadShare*(analyzed+dropped) && analyzed+yielded < leastRate*now.Sub(last.began).Seconds()
	c.starved.Store(tooFew || last.worstWait > sight.MostLag)
	if !c.overloaded.Swap(overloaded) && overloaded {
		c.log.Warn(fmt.Sprintf("overloaded: analysing only %.0f%% of the frames, so a fall may be missed; use a substream or fewer cameras", 100*analyzed/(analyzed+dropped)))
	}
	*last = latest
}
