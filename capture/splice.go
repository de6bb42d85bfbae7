package capture

import "time"

const (
	// standInAfter is how long a stream may be silent before the other stands in for it.
	standInAfter = 3 * time.Second
	// settleTime is how long a stream runs before it takes its place back. A camera that begins
	// with a burst of old frames has shown its true delay by then.
	settleTime = time.Second
	// delayMemory is how long a stream's quickest packet counts: from one to two of these.
	// Clocks that differ by 100 parts in a million drift 1 ms apart in that time.
	delayMemory = 5 * time.Second
	// mostSlew is how much one frame is moved back to bring its stream into line: too little to see.
	mostSlew = 8 * time.Millisecond
	// Sender reports are believed if they make the main stream this much slower or quicker than
	// the substream at most. Some cameras fill them with nonsense.
	mostSlower, mostQuicker = time.Second, 250 * time.Millisecond
)

// strand is one stream of a Pair.
type strand struct {
	fault       error         // why the last connection ended, until the next has video
	since, last time.Time     // when the connection's first packet came, and its last
	latest      time.Duration // the largest of its own times
	shift       time.Duration // from its own clock to the pair's

	// origins are when the stream's time zero would have arrived, by the quickest packet of this
	// stretch of time and by that of the one before. Jitter only ever makes a packet late.
	origins [2]time.Time
	stretch time.Time // when this one began
	epoch   time.Time // the camera's own clock at time zero, if it has said
}

func (s *strand) connected() bool { return !s.since.IsZero() }

func (s *strand) origin() time.Time {
	if s.origins[1].Before(s.origins[0]) {
		return s.origins[1]
	}
	return s.origins[0]
}

// observe returns how far a packet has moved the stream's clock on, which a B-frame does not.
func (s *strand) observe(p Packet) (step time.Duration) {
	origin := p.Received.Add(-p.Time)
	switch {
	case !s.connected():
		*s = strand{since: p.Received, latest: p.Time, origins: [2]time.Time{origin, origin}, stretch: p.Received}
	case p.Received.Sub(s.stretch) > delayMemory:
		s.origins, s.stretch = [2]time.Time{origin, s.origins[0]}, p.Received
	case origin.Before(s.origins[0]):
		s.origins[0] = origin
	}
	if !p.Taken.IsZero() {
		s.epoch = p.Taken.Add(-p.Time)
	}
	step = max(p.Time-s.latest, 0)
	s.last, s.latest = p.Received, s.latest+step
	return step
}

// outlet is a use for packets, which one strand at a time serves.
type outlet struct {
	own, from *strand // whose place it is, and who has it; nil if nobody
	latest    time.Duration
	deliver   func(Packet)
}

// splicer puts two streams on one clock, and chooses which is analysed and which is shown.
// The analysed one keeps its own spacing, since speeds are measured on it. The other follows.
type splicer struct {
	main, sub       strand
	analysed, shown outlet
	origin          time.Time // when the pair's time zero would have arrived in the analysed stream
}

func newSplicer(now time.Time, analyse, show func(Packet)) *splicer {
	s := &splicer{main: strand{last: now}, sub: strand{last: now}, origin: now}
	s.analysed = outlet{own: &s.sub, latest: -1, deliver: analyse}
	s.shown = outlet{own: &s.main, latest: -1, deliver: show}
	return s
}

func (s *splicer) other(own *strand) *strand {
	if own == &s.main {
		return &s.sub
	}
	return &s.main
}

// end says that a strand's connection has ended.
func (s *splicer) end(own *strand, fault error) {
	own.since, own.fault = time.Time{}, fault
	for _, o := range [...]*outlet{&s.analysed, &s.shown} {
		if o.from == own {
			o.from = nil
		}
	}
}

// add passes on a packet that its strand has observed, with the step that observe returned.
func (s *splicer) add(own *strand, p Packet, step time.Duration) {
	switch wanted := s.shiftFor(own); {
	case s.analysed.from == own:
	case s.shown.from != own:
		own.shift = wanted
	case step > 0:
		own.shift = max(wanted, own.shift-min(mostSlew, step/2))
	}
	outlets := [...]*outlet{&s.analysed, &s.shown}
	for _, o := range outlets {
		if p.Key && o.from != own && o.wants(own, p) {
			o.from, own.shift = own, max(own.shift, o.latest+time.Millisecond-p.Time)
		}
	}
	if s.analysed.from == own {
		s.origin = own.origin().Add(-own.shift)
	}
	p.Time += own.shift
	for _, o := range outlets {
		if o.from == own {
			o.latest = max(o.latest, p.Time)
			o.deliver(p)
		}
	}
}

// wants reports whether a strand, which has just had a packet, should take the outlet.
func (o *outlet) wants(s *strand, p Packet) bool {
	if s != o.own {
		return s.last.Sub(o.own.last) > standInAfter
	}
	late := p.Received.Sub(s.origin()) - p.Time // as in the backlog after a stall
	return o.from == nil || s.last.Sub(s.since) >= settleTime && late < settleTime/2
}

// shiftFor returns the shift that lines a strand up with the analysed one. Frames that arrive
// together are taken to show the same moment, unless the camera's sender reports know better.
func (s *splicer) shiftFor(own *strand) time.Duration {
	byArrival := own.origin().Sub(s.origin)
	lead := s.analysed.from
	if lead == nil || lead.epoch.IsZero() || own.epoch.IsZero() {
		return byArrival
	}
	apart := own.epoch.Sub(lead.epoch)
	slower := byArrival - lead.shift - apart
	if own == &s.sub {
		slower = -slower
	}
	if slower > mostSlower || slower < -mostQuicker {
		return byArrival
	}
	return lead.shift + apart
}
