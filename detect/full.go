package detect

// Full reports whether the Tracker is at MaxTracks, and so takes on nobody new.
func (t *Tracker) Full() bool { return len(t.people) >= MaxTracks }
