package people

import "slices"

// Moving reports whether anyone moved in the last frame, even under a blanket. It needs the second look.
func (m *Monitor) Moving() bool {
	const found = 1 // seconds in which to have been found is not to have moved
	return slices.ContainsFunc(m.people, func(p *person) bool {
		return p.id != 0 && p.belief != denied && p.opinion.movedAt == m.now && m.now-p.bornAt > found
	})
}
