package camera

import (
	"fmt"
	"image"
	"strings"
	"time"

	"watchd/detect"
	"watchd/stream"
)

// stuckAfter is far longer than any frame takes, even on an overloaded box.
const stuckAfter = 30 * time.Second

var fullNotice = fmt.Sprintf("%d people are being followed, which is the limit, so newcomers are missed; mask a part of the view", detect.MaxTracks)

// Status is a camera as the API shows it.
type Status struct {
	Name           string         `json:"name"`
	Online         bool           `json:"online"`
	Error          string         `json:"error,omitempty"`
	Notice         string         `json:"notice,omitempty"`
	Privacy        bool           `json:"privacy"`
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
	size    image.Point
	tracks  []stream.Label
	full    bool // the tracker takes on nobody new
	damaged bool // most frames are
}

// Status returns the camera's state at this moment.
func (c *Camera) Status() Status {
	s := Status{Name: c.name, FramesAnalyzed: c.analyzed.Load(), FramesDropped: c.dropped.Load(), Tracks: []stream.Label{}}
	_, s.Privacy = c.outlet.(*privateOutlet)
	s.CPUSeconds = float64(time.Duration(c.cpu.Load()).Milliseconds()) / 1000
	s.Viewers, s.Encoders = c.stream.Load()
	c.mu.Lock()
	defer c.mu.Unlock()
	s.Online, s.Error, s.Width, s.Height = c.online, c.fault, c.latest.size.X, c.latest.size.Y
	if c.online {
		s.Idle, s.Overloaded = c.idle.Load(), c.overloaded.Load()
		s.Tracks = append(s.Tracks, c.latest.tracks...)
		if c.latest.damaged {
			s.Notice = damageNotice + "; "
		}
		if c.latest.full {
			s.Notice += fullNotice + "; "
		}
		s.Notice = strings.TrimSuffix(s.Notice+c.limping, "; ") // last, since it alone ends in a cause
	}
	return s
}

// Online reports whether frames are being decoded.
func (c *Camera) Online() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.online
}

// Stuck reports whether decoding or analysis has hung on one frame.
func (c *Camera) Stuck() bool {
	since := c.busySince.Load()
	return since != nil && time.Since(*since) > stuckAfter
}

func (c *Camera) setView(v view) {
	v.full = c.pipeline.Full()
	c.mu.Lock()
	filled, smeared := v.full && !c.latest.full, v.damaged && !c.latest.damaged
	c.latest = v
	// Packets that were still queued when the source failed do not bring it back.
	back := !c.online && c.source.Online()
	if back {
		c.online, c.fault = true, ""
	}
	c.mu.Unlock()
	if filled {
		c.log.Warn(fullNotice)
	}
	if smeared {
		c.log.Warn(damageNotice)
	}
	if back {
		c.log.Info(fmt.Sprintf("online at %d×%d", v.size.X, v.size.Y))
	}
}

// setWaiting replaces the last fault, which is over, with what still keeps the camera offline.
func (c *Camera) setWaiting() {
	const waiting = "connected, and waiting for the camera's next key frame"
	c.mu.Lock()
	known := c.fault == waiting // each of two streams says so
	c.fault = waiting
	c.mu.Unlock()
	if !known {
		c.log.Info(waiting)
	}
}

// setFault marks the camera offline.
func (c *Camera) setFault(err error, outlook string) {
	fault := c.mask(err.Error())
	c.mu.Lock()
	c.online, c.fault = false, fault
	c.mu.Unlock()
	c.log.Warn(fault + outlook)
}
