package falls

import (
	"time"

	"watchd/detect"
)

// body is one person, who may outlast a track.
type body struct {
	track, reported int
	seen            bool
	box             detect.Box
	lastSeen        time.Duration

	falling, lying, risen float64 // seconds
	fell, down            bool
}

func (b *body) observe(s *Sighting, at time.Duration, dt float64) {
	b.box, b.lastSeen = s.Box, at
	b.falling += dt * (s.Falling - b.falling/2)
	if s.Lying > 0.5 {
		b.lying, b.risen = b.lying+dt, 0
	} else if s.OnFeet+s.Seated > 0.6 {
		b.risen += dt
	}
}

func (b *body) judge(time.Duration) string {
	open := b.fell || b.down
	if !open {
		b.reported = b.track
	}
	switch {
	case b.risen > 1.5:
		b.fell, b.down, b.lying, b.risen = false, false, 0, 0
		if open {
			return Up
		}
	case !open && b.falling > 0.3 && b.lying > 0.3:
		b.fell = true
		return Fall
	case !b.down && b.lying > DownAfter.Seconds():
		b.down = true
		return Down
	}
	return ""
}

func (b *body) forgotten(at time.Duration) bool {
	return !b.fell && !b.down && at-b.lastSeen > 5*time.Second
}
