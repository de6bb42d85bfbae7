package sight

import (
	"slices"
	"time"
)

const (
	// Patience is how long a cause must hold before anyone is told: at a stretch, or in all within a window,
	// of which it is a fifth. It is longer than most reconnections.
	Patience = 30 * time.Second
	window   = 5 * Patience
	// Recovery is how long a cause must be absent to be over. One that came and went must stay away for
	// longer than it did between its visits.
	Recovery = 10 * time.Second
)

// run is a stretch of time in which a cause held.
type run struct{ from, to time.Duration }

func (r run) length() time.Duration { return r.to - r.from }

// spell is the recent history of one cause.
type spell struct {
	runs      []run // within the window, oldest first
	active    bool  // the last run goes on
	suspended bool  // it went on when that could last be told
	wellSince time.Duration
	checked   time.Duration // when it was last observed
	recurring bool          // several runs have added up to Patience
	began     time.Duration // the start of the first of those
}

// observe notes whether the cause holds now.
func (s *spell) observe(holds bool, now time.Duration) {
	if holds {
		s.hold(now, now)
		return
	}
	if s.active {
		s.hold(now, now)
		s.active = false
	}
	s.checked, s.suspended = now, false
	s.forget(now)
	well := now - s.wellSince
	if s.recurring && (well >= 2*max(Recovery, s.longestLull()) || s.total(now) < Recovery) ||
		!s.recurring && well >= Recovery && s.last().length() >= Patience {
		s.runs, s.recurring = s.runs[:0], false
	}
}

// hold notes that the cause has held from some time until now.
func (s *spell) hold(from, now time.Duration) {
	for n, goesOn := len(s.runs), s.active || s.suspended; n > 0 && (goesOn || s.runs[n-1].to >= from); n-- {
		from, s.runs, goesOn = min(from, s.runs[n-1].from), s.runs[:n-1], false
	}
	s.runs, s.active, s.suspended, s.wellSince, s.checked = append(s.runs, run{from, now}), true, false, now, now
	s.forget(now)
	if !s.recurring && len(s.runs) > 1 && s.total(now) >= Patience {
		s.recurring, s.began = true, s.runs[0].from
	}
}

// suspend notes that nobody can tell whether the cause holds, as with the picture of a camera that is offline.
func (s *spell) suspend(now time.Duration) {
	s.forget(now)
	s.active, s.suspended, s.wellSince, s.checked = false, s.active || s.suspended, now, now
}

// observeAlone is observe for a cause whose visits must not add up.
func (s *spell) observeAlone(holds bool, now time.Duration) {
	if !s.active && !s.suspended {
		s.runs = s.runs[:0]
	}
	s.observe(holds, now)
}

func (s *spell) forget(now time.Duration) {
	s.runs = slices.DeleteFunc(s.runs, func(r run) bool { return r.to < now-window })
}

func (s *spell) last() run {
	if len(s.runs) == 0 {
		return run{}
	}
	return s.runs[len(s.runs)-1]
}

func (s *spell) total(now time.Duration) (sum time.Duration) {
	for _, r := range s.runs {
		sum += r.to - max(r.from, now-window)
	}
	return sum
}

func (s *spell) longestLull() (longest time.Duration) {
	for i := 1; i < len(s.runs); i++ {
		longest = max(longest, s.runs[i].from-s.runs[i-1].to)
	}
	return longest
}

// lasted returns for how long the cause has held, or has kept coming back.
func (s *spell) lasted() time.Duration {
	switch {
	case s.recurring:
		return s.last().to - s.began
	case s.active:
		return s.last().length()
	}
	return 0
}

// comesAndGoes reports whether the cause recurs, and has not come to stay.
func (s *spell) comesAndGoes() bool {
	return s.recurring && (!s.active || s.last().length() < Patience)
}

// wellFor returns for how long the cause is known to have been absent.
func (s *spell) wellFor() time.Duration {
	if s.active || s.recurring {
		return 0
	}
	return s.checked - s.wellSince
}
