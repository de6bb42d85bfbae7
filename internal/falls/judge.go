package falls

import (
	"slices"
	"time"

	"watchd/detect"
)

const (
	// landingDelay is about how long after landing a fall is confirmed.
	landingDelay = time.Second
	// Falls in one place are the same if they land within sameFall, unless both bodies are in view and overlap by less than twoBodies.
	sameFall  = 3 * time.Second
	twoBodies = 0.2
)

// judge returns the event that is due, if any. It is given only undamaged frames.
func (m *Monitor) judge(b *body, dt float64) string {
	if b.struck -= dt; b.struck <= 0 {
		b.struck, b.settled = 0, 0
	}
	vanished := (m.now-b.lastSeen).Seconds() >= vanishTime && b.strength >= vanishEvidence
	if !b.open() {
		b.reported = b.track
	}
	switch {
	case b.risen >= 1:
		wasOpen := b.open()
		b.fell, b.down, b.lying, b.floored, b.raised, b.risen, b.lay = false, false, 0, 0, 0, 0, detect.Box{}
		if wasOpen {
			return Up
		}
	case !b.open() && b.struck > 0 && (b.settled >= settleTime || vanished):
		b.lay, b.risen = b.box, 0
		if landed := m.now - landingDelay; !m.raisedAlready(b, landed) {
			b.fell, b.since = true, landed
			return Fall
		}
		b.struck = 0
	case !b.down && (b.fell && m.now-b.since >= DownAfter || b.floored >= DownAfter.Seconds()):
		b.down = true
		return Down
	}
	return ""
}

// raisedAlready reports whether another track has just raised a fall for the same body.
func (m *Monitor) raisedAlready(b *body, landed time.Duration) bool {
	return slices.ContainsFunc(m.bodies, func(other *body) bool {
		distinct := b.seen && other.seen && b.box.IoU(other.box) < twoBodies
		return other.fell && landed-other.since < sameFall && !distinct && b.box.Distance(other.box) < samePlace
	})
}
