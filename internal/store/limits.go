package store

// SetLimits changes how much is kept. It must not overlap with Expire.
func (s *Store) SetLimits(limits Limits) {
	s.media.mu.Lock()
	defer s.media.mu.Unlock()
	s.media.limits = limits
}
