package capture

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Probe measures for at least shortestProbe of video, and three key frames: the first often comes
// early, for the new viewer's sake. It waits no longer than longestProbe for them.
const (
	shortestProbe = 3 * time.Second
	longestProbe  = 15 * time.Second
)

// Info describes a camera's video.
type Info struct {
	// Tracks is all that an RTSP camera offers, as in "video H264". It is set even if no picture comes.
	Tracks        []string
	Codec         Codec
	Profile       string // of H.264 and H.265
	Width, Height int    // upright, in pixels
	Playable      bool   // browsers can show it without re-encoding

	// Only Probe measures the rest.
	Rate        float64       // frames a second
	BitRate     float64       // bits a second
	KeyInterval time.Duration // the longest time from a key frame to the next
	KeysRarer   bool          // the next had not come by then
	BFrames     bool
	Damaged     int // frames that lost data
}

// Check connects once and decodes one frame. It must not overlap with Run.
func (c *Camera) Check(ctx context.Context) (Info, error) {
	return c.look(ctx, func(*Info, Packet) bool { return true })
}

// Probe is Check, and then measures the stream for 3 to 15 s.
func (c *Camera) Probe(ctx context.Context) (Info, error) {
	return c.look(ctx, new(meter).add)
}

// look connects until it has had a picture, and measure has had enough.
func (c *Camera) look(ctx context.Context, measure func(*Info, Packet) (enough bool)) (Info, error) {
	connection, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var (
		decoder Decoder
		info    Info
		done    bool
	)
	defer decoder.Close()
	err := c.connect(connection, new(clock), func(p Packet) {
		if info.Codec, info.Playable = p.Format.Codec, p.Playable; p.Key {
			info.Profile = profileOf(p)
		}
		if info.Width == 0 {
			if err := info.decode(&decoder, p); err != nil {
				stop(fmt.Errorf("%s: %w", c, err))
			}
		}
		if done = measure(&info, p) && info.Width > 0; done {
			stop(nil)
		}
	}, func(Packet) {})
	if rtsp, ok := c.feed.(*rtspFeed); ok {
		info.Tracks = rtsp.tracks
	}
	switch {
	case done:
		return info, nil
	case errors.Is(err, context.DeadlineExceeded):
		return info, fmt.Errorf("%s sent no picture in time: %w", c, err)
	}
	return info, err
}

// decode sets the size, if the packet gives a picture.
func (info *Info) decode(decoder *Decoder, p Packet) error {
	if err := decoder.Send(p); err != nil {
		return err
	}
	frame, err := decoder.Receive()
	if frame != nil {
		info.Width, info.Height = frame.Image.Rect.Dx(), frame.Image.Rect.Dy()
	}
	return err
}

// meter measures the packets of one connection, which begin with a key frame at time zero.
type meter struct {
	frames, bytes, keys int
	latest, lastKey     time.Duration
}

func (m *meter) add(info *Info, p Packet) (enough bool) {
	info.BFrames = info.BFrames || p.Time < m.latest
	m.latest = max(m.latest, p.Time)
	if p.Damaged {
		info.Damaged++
	}
	if p.Key {
		m.keys++
	}
	enough = p.Key && m.keys >= 3 && m.latest >= shortestProbe || m.latest >= longestProbe
	if p.Key || enough {
		if gap := m.latest - m.lastKey; gap > info.KeyInterval {
			info.KeyInterval, info.KeysRarer = gap, !p.Key
		}
		m.lastKey = m.latest
	}
	if m.latest > 0 { // this packet begins the next stretch, and is not counted
		info.Rate, info.BitRate = float64(m.frames)/m.latest.Seconds(), 8*float64(m.bytes)/m.latest.Seconds()
	}
	m.frames, m.bytes = m.frames+1, m.bytes+len(p.Data)
	return enough
}
