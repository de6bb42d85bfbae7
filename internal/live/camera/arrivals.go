package camera

import (
	"sync"
	"time"

	"watchd/capture"
)

const (
	// A step in the video's time is a gap from leastGap on, which is about as long as a fall takes, and only
	// if it is gapFactor times the step before, so that a slow camera is not all gaps.
	leastGap, gapFactor = 800 * time.Millisecond, 4
	// ratePeriod is how much video the frame rate is counted over.
	ratePeriod = 4 * time.Second
)

// arrivals measures the video as it comes, before analysis leaves any of it out. It is safe for concurrent use.
type arrivals struct {
	mu sync.Mutex
	videoFigures
	latest, step time.Duration // the largest time so far, and its last increase
	frames       int           // in this period
	period       time.Duration // so far, without gaps
	keyAt        time.Duration
}

type videoFigures struct {
	received    time.Time // when the last packet came
	lost        time.Duration
	rate        float64
	keys        int64
	keyInterval time.Duration // between the last two key frames
}

func (a *arrivals) add(p capture.Packet) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.received.IsZero() {
		a.latest, a.keyAt = p.Time, p.Time
	}
	a.received = p.Received
	if p.Key {
		a.keys, a.keyInterval, a.keyAt = a.keys+1, p.Time-a.keyAt, p.Time
	}
	step := max(p.Time-a.latest, 0) // a B-frame lies before the latest
	if step >= leastGap && step > gapFactor*a.step {
		a.lost += step - a.step
	} else {
		a.frames, a.period = a.frames+1, a.period+step
	}
	if step > 0 {
		a.latest, a.step = p.Time, step
	}
	if a.period >= ratePeriod {
		a.rate, a.frames, a.period = float64(a.frames)/a.period.Seconds(), 0, 0
	}
}

func (a *arrivals) figures() videoFigures {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.videoFigures
}
