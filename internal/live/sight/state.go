package sight

import (
	"iter"
	"strings"
	"time"
)

// State is a camera's answer to "would a fall be noticed now?".
type State struct {
	Sees bool `json:"sees"`
	// Trouble is the gravest one, and empty if there is none. One that leaves falls noticed may go with Sees.
	Trouble
	// Notice has the words for every trouble besides a pause and an outage that goes on.
	Notice string `json:"-"`
	// Details is the notice with the error of a stream that fails, which may name an address.
	Details string `json:"-"`
}

// Trouble is one cause that holds, or that keeps coming back.
type Trouble struct {
	Cause   Cause  `json:"cause,omitempty"`
	Problem string `json:"problem,omitempty"`
	Remedy  string `json:"remedy,omitempty"`
	// Expected says that the user knows: the camera is paused, or the trouble is usual for it at this hour.
	Expected bool `json:"expected,omitempty"`

	Loss   Loss          `json:"-"`
	Lasted time.Duration `json:"-"`
	// Recurs says that it comes and goes.
	Recurs bool `json:"-"`
}

// String returns the problem and the remedy.
func (t Trouble) String() string { return t.Problem + "; " + t.Remedy }

// Blind reports whether the trouble has taken all sight, unexpectedly, for long enough to tell someone.
func (t Trouble) Blind() bool { return t.Loss == All && !t.Expected && t.Lasted >= Patience }

func (s *spell) shows(k kind) bool { return s.recurring || s.active && s.lasted() >= k.showAfter }

// Trouble returns a cause's trouble, and whether it holds at all, however briefly.
func (m *Monitor) Trouble(cause Cause) (Trouble, bool) {
	if s := m.spell(cause); s.active || s.recurring {
		return m.trouble(kinds[index(cause)], s), true
	}
	return Trouble{}, false
}

func (m *Monitor) trouble(k kind, s *spell) Trouble {
	t := Trouble{Cause: k.cause, Loss: k.loss, Lasted: s.lasted(), Recurs: s.comesAndGoes()}
	t.Problem, t.Remedy = m.words(k, s)
	if k.cause == Dark && !m.darkness.Unusual || k.cause == Slow && !m.slowness.Unusual {
		t.Expected, t.Problem = true, t.Problem+", as is usual here at this hour"
	}
	t.Expected = t.Expected || k.cause == Paused
	return t
}

// WellFor returns for how long a cause is known to have been absent.
func (m *Monitor) WellFor(cause Cause) time.Duration { return m.spell(cause).wellFor() }

// troubles yields those that are more than a flicker, the gravest first. While the camera is offline, nothing else is known.
func (m *Monitor) troubles() iter.Seq[Trouble] {
	return func(yield func(Trouble) bool) {
		for i, k := range kinds {
			s := &m.spells[i]
			if (s.shows(k) || k.cause == Offline && !m.online) && (!yield(m.trouble(k, s)) || !m.online) {
				return
			}
		}
	}
}

// State returns the sight as it was last observed.
func (m *Monitor) State() State {
	state := State{Sees: true}
	var notices, details []string
	for t := range m.troubles() {
		// What is expected must not hide a loss of sight that is not.
		if state.Cause == "" || state.Expected && !t.Expected && t.Loss != None {
			state.Sees, state.Trouble = t.Loss == None, t
		}
		if t.Cause != Paused && (m.online || t.Recurs) {
			detail := t.String()
			if cause := m.feed.MainError + m.feed.SubstreamError; t.Cause == Stream && cause != "" {
				detail += ": " + cause
			}
			notices, details = append(notices, t.String()), append(details, detail)
		}
	}
	state.Notice, state.Details = strings.Join(notices, "; "), strings.Join(details, "; ")
	return state
}
