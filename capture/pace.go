package capture

import "time"

const (
	// paceWindow is how long timestamps are compared with arrivals at a time: long beside network jitter.
	paceWindow = 2 * time.Second
	// paceSlack is by how many times two rates may differ and count as the same.
	paceSlack = 1.2
	// steadyWindows in a row must agree on another rate before it is believed. A slow network or a
	// backlog looks like one too, but does not keep so steady. plainWindows do where there is little doubt.
	steadyWindows, plainWindows = 6, 2
	// grossPace is how many times off a clock must be for little doubt, if it also claims a frame rate
	// outside those that cameras are set to: from slowestRate to quickestRate frames a second.
	grossPace                 = 3
	slowestRate, quickestRate = 4, 65
	// longestStep is the most that one frame may move a clock on, at whatever rate, without that being a jump.
	longestStep = time.Minute
)

// pace corrects timestamps whose clock runs at another rate than announced, by their arrival times.
// Those of a true clock pass unchanged. The zero value is ready.
type pace struct {
	known    stretch // all the video that has shown the clock's rate; empty while that is as announced
	last     time.Duration
	stamp    time.Duration
	received time.Time // zero at the start of a connection

	window, streak stretch // the streak is the windows in a row that agree on another rate
}

// stretch is some video, as long as its timestamps and its arrival make it.
type stretch struct {
	stamped, passed time.Duration
	frames, windows int
}

func (s stretch) plus(other stretch) stretch {
	return stretch{s.stamped + other.stamped, s.passed + other.passed, s.frames + other.frames, s.windows + other.windows}
}

// scale returns the real time that passed for each unit of the source's.
func (s stretch) scale() float64 {
	if s.windows == 0 {
		return 1
	}
	return float64(s.passed) / float64(s.stamped)
}

// restart says that the source has reconnected. Its clock is taken to run as before.
func (p *pace) restart() {
	*p = pace{known: p.known}
}

// correct returns a packet's timestamp at the real rate.
func (p *pace) correct(stamp time.Duration, received time.Time, reorders bool) time.Duration {
	step := stamp - p.stamp
	if !p.received.IsZero() && step.Abs() <= longestStep && (step >= 0 || reorders) {
		if p.window = p.window.plus(stretch{stamped: step, passed: received.Sub(p.received), frames: 1}); p.window.passed >= paceWindow {
			p.window.windows = 1
			p.judge(p.window)
			p.window = stretch{}
		}
	}
	if p.known.windows > 0 {
		step = time.Duration(float64(step) * p.known.scale())
	}
	p.last, p.stamp, p.received = p.last+step, stamp, received
	return p.last
}

func (p *pace) judge(window stretch) {
	switch {
	case window.stamped <= 0, float64(window.frames) > quickestRate*window.passed.Seconds(): // a stuck clock, or a burst
		p.streak = stretch{}
		return
	case within(window.scale()/p.known.scale(), paceSlack):
		if p.streak = (stretch{}); p.known.windows > 0 {
			p.known = p.known.plus(window)
		}
		return
	case !within(window.scale()/p.streak.scale(), paceSlack*paceSlack):
		p.streak = stretch{}
	}
	p.streak = p.streak.plus(window)
	scale, claimed := p.streak.scale(), float64(p.streak.frames)/p.streak.stamped.Seconds()
	gross := !within(scale, grossPace) && (claimed < slowestRate || claimed > quickestRate)
	switch {
	case p.streak.windows >= plainWindows && within(scale, paceSlack):
		p.known, p.streak = stretch{}, stretch{}
	case p.streak.windows >= plainWindows && gross, p.streak.windows >= steadyWindows:
		p.known, p.streak = p.streak, stretch{}
	}
}

func within(ratio, factor float64) bool { return 1/factor <= ratio && ratio <= factor }
