package detect

import "slices"

// Stirring reports whether anyone moved in the last frame, or anything that may turn out to be someone.
func (t *Tracker) Stirring() bool {
	return slices.ContainsFunc(t.people, func(p person) bool { return p.stirring && (p.shown || p.ID == 0) || p.moving && p.shown })
}
