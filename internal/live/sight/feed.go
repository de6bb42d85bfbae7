package sight

import "time"

const (
	// leastRate is in frames a second. Falls are missed under about 5, and a camera that is set to 5 must pass.
	leastRate = 4.5
	// MostLag is how far behind analysis may be. A catch-up after idling takes less.
	MostLag = 2 * time.Second
	// longestSilence is how long a camera may send nothing before that counts as a gap in its video.
	longestSilence = 3 * time.Second
)

// Feed is what a live camera knows of its video and of its own work. Totals count from the camera's start.
type Feed struct {
	// Online says that frames are being decoded.
	Online bool
	// Unusable says that they are not though the camera answers, as when it refuses the password.
	Unusable bool
	// Silence is the time since the last packet came.
	Silence time.Duration
	// Lost is the total of the gaps in the video that have ended.
	Lost time.Duration
	// Rate is the camera's frames a second between those gaps, or 0 until that is known.
	Rate float64
	// Keys is the total of key frames.
	Keys int64

	// Lag is how long ago the packet that is being analysed came.
	Lag time.Duration
	// Busy says that frames are left out for lack of time, and Starved that too few are left to see a fall, or that they are late.
	Busy, Starved bool
	// Full says that the tracker takes on nobody new.
	Full bool

	// MainError or SubstreamError says why one of two streams fails while the other works.
	MainError, SubstreamError string
}

// SetFeed takes a live camera's latest figures, for the next Tick.
func (m *Monitor) SetFeed(feed Feed) { m.feed = feed }

// Tick lets time pass, with or without video.
func (m *Monitor) Tick(now Moment, online bool) {
	m.advance(now, online)
	feed, at := m.feed, now.At
	behind := feed.Lag > MostLag || feed.Starved

	offline := m.spell(Offline)
	if lost := feed.Lost - m.lost; lost > 0 {
		offline.hold(at-lost, at)
		m.countUnseen()
	}
	m.lost = feed.Lost
	// An overloaded box is slow to read its cameras too, which is no fault of theirs.
	if !online || feed.Silence > longestSilence && !behind {
		offline.hold(at-feed.Silence, at)
	} else {
		offline.observe(false, at)
	}

	if !online {
		for _, k := range kinds {
			if k.cause != Offline && k.cause != Masked && k.cause != Paused {
				m.spell(k.cause).suspend(at)
			}
		}
		m.picture.repeats = false
		m.countUnseen()
		return
	}
	slow, limping := feed.Rate > 0 && feed.Rate < leastRate, feed.MainError+feed.SubstreamError != ""
	if slow {
		m.slowRate = feed.Rate
	}
	if limping {
		m.substreamFailed = feed.SubstreamError != ""
	}
	m.spell(Slow).observe(slow, at)
	m.slowness.follow(m.spell(Slow), now.hour())
	m.spell(Overloaded).observe(behind, at)
	m.spell(Busy).observeAlone((feed.Busy || behind) && !m.shows(Overloaded), at)
	m.spell(Crowded).observe(feed.Full, at)
	m.spell(Stream).observe(limping, at)
	m.countUnseen()
}
