package camera

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"time"

	"watchd/capture"
	"watchd/internal/live/sight"
	"watchd/stream"
)

// stuckAfter is far longer than any frame takes, even on an overloaded box.
const stuckAfter = 30 * time.Second

// Status is a camera as the API shows it.
type Status struct {
	Name           string         `json:"name"`
	Online         bool           `json:"online"`
	Error          string         `json:"error,omitempty"`
	Notice         string         `json:"notice,omitempty"`
	Sight          sight.State    `json:"sight"`
	UnseenSeconds  float64        `json:"unseen_seconds"`
	Privacy        bool           `json:"privacy"`
	Audio          bool           `json:"audio"`
	Hears          bool           `json:"hears"`
	Idle           bool           `json:"idle"`
	Overloaded     bool           `json:"overloaded"`
	Width          int            `json:"width"`
	Height         int            `json:"height"`
	FramesAnalyzed int64          `json:"frames_analyzed"`
	FramesDropped  int64          `json:"frames_dropped"`
	CPUSeconds     float64        `json:"cpu_seconds"`
	Viewers        int            `json:"viewers"`
	Encoders       int            `json:"encoders"`
	Tracks         []stream.Label `json:"tracks"`
}

// view is what the last analysed frame showed. It is replaced, and never changed.
type view struct {
	size   image.Point
	tracks []stream.Label
	full   bool // the tracker takes on nobody new
}

// Status returns the camera's state at this moment.
func (c *Camera) Status() Status {
	s := Status{Name: c.name, FramesAnalyzed: c.analyzed.Load(), FramesDropped: c.dropped.Load(), Tracks: []stream.Label{}}
	_, s.Privacy = c.outlet.(*privateOutlet)
	s.Audio, s.Hears = c.audio, c.audio && !c.deaf.Load()
	s.CPUSeconds = float64(time.Duration(c.cpu.Load()).Milliseconds()) / 1000
	s.Viewers, s.Encoders = c.stream.Load()
	if c.observer != nil {
		state, unseen := c.observer.Sight()
		s.Sight, s.Notice, s.UnseenSeconds = state, state.Details, math.Round(unseen.Seconds())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	s.Online, s.Error, s.Width, s.Height = c.online, c.fault, c.latest.size.X, c.latest.size.Y
	if c.online {
		s.Idle, s.Overloaded = c.idle.Load(), c.overloaded.Load()
		s.Tracks = append(s.Tracks, c.latest.tracks...)
	}
	return s
}

// Feed returns what bears on the camera's sight.
func (c *Camera) Feed() sight.Feed {
	video := c.arrivals.figures()
	feed := sight.Feed{
		Silence: time.Since(cmp.Or(video.received, c.began)), Lost: video.lost, Rate: video.rate, Keys: video.keys,
		Busy: c.overloaded.Load(), Starved: c.starved.Load(),
	}
	if w := c.working.Load(); w != nil {
		feed.Lag = time.Since(w.received)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	feed.Online, feed.Full, feed.MainError, feed.SubstreamError = c.online, c.latest.full, c.mainError, c.substreamError
	feed.Unusable = c.unusable
	return feed
}

// Stuck reports whether decoding or analysis has hung on one frame.
func (c *Camera) Stuck() bool {
	w := c.working.Load()
	return w != nil && !w.started.IsZero() && time.Since(w.started) > stuckAfter
}

func (c *Camera) setView(v view) {
	v.full = c.pipeline.Full()
	c.mu.Lock()
	c.latest = v
	// Packets that were still queued when the source failed do not bring it back.
	back := !c.online && c.source.Online()
	if back {
		c.online, c.fault, c.unusable = true, "", false
	}
	c.mu.Unlock()
	if back {
		c.log.Info(fmt.Sprintf("online at %d×%d", v.size.X, v.size.Y))
	}
}

// setWaiting replaces the last fault, which is over, with what still keeps the camera offline.
func (c *Camera) setWaiting() {
	const waiting = "connected, and waiting for the camera's next key frame"
	c.mu.Lock()
	known := c.fault == waiting // each of two streams says so
	c.fault, c.unusable = waiting, false
	c.mu.Unlock()
	if !known {
		c.log.Info(waiting)
	}
}

// setFault marks the camera offline.
func (c *Camera) setFault(err error, outlook string) {
	fault := c.mask(err.Error())
	c.mu.Lock()
	c.online, c.fault, c.unusable = false, fault, !capture.IsOutage(err)
	c.mu.Unlock()
	c.log.Warn(fault + outlook)
}
