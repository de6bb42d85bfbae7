package people

import (
	"math"

	"watchd/detect"
)

// mirrorLead is by how much more than another someone must seem to be in a mirror, to be their reflection.
const mirrorLead = 0.3

// likeness is the second look's running opinion that someone is only a picture. It comes from looks at
// the whole frame, since a close look at a screen shows no edges.
type likeness struct {
	known          bool
	screen, mirror float64
	// twin is whom they fell in step with, as a smaller copy. That tells of a mirror which no look has found.
	twin *person
}

func (l *likeness) add(f *detect.Figure) {
	share := 0.5
	if !l.known {
		share, l.known = 1, true
	}
	l.screen += share * (float64(f.Screen) - l.screen)
	l.mirror += share * (float64(f.Mirror) - l.mirror)
}

// onScreen reports whether someone is only a picture on a television. The map alone hides nobody
// whom the second look has seen in front of it.
func (m *Monitor) onScreen(p *person) bool {
	const mapped, plainly, seen = 0.5, 0.75, 0.3
	share := m.room.Share(m.fractions(p.box), detect.Screen)
	if p.likeness.known {
		return share > mapped && p.likeness.screen > seen
	}
	return share > plainly
}

// reflection says how much someone seems to be in a mirror, from 0 to 1. A mirror often passes for a screen.
func (m *Monitor) reflection(p *person) float64 {
	return max(m.room.Share(m.fractions(p.box), detect.Mirror, detect.Screen), p.likeness.mirror+p.likeness.screen)
}

// reflects reports whether one person may be the reflection of another.
func (m *Monitor) reflects(p, other *person) bool {
	return other.belief != denied && !m.onScreen(other) && (p.likeness.twin == other || m.reflection(p) > m.reflection(other)+mirrorLead)
}

// findTwin looks for someone larger, in the same clothes, whose strike began at the same moment.
func (m *Monitor) findTwin(p *person) {
	const inStep, smaller = 0.35, 0.85 // seconds; and the share of their standing height
	for _, o := range m.people {
		together := o.strike.pending() && math.Abs(o.strike.began-p.strike.began) < inStep && !overlap(o.box, p.box)
		if together && p.stood.Area() > 0 && p.stood.H < smaller*o.stood.H && p.sighting.Resembles(&o.sighting.Track) {
			p.likeness.twin = o
		}
	}
}
