package pipeline

// Full reports whether the finder follows as many people as it can.
func (p *Pipeline) Full() bool {
	finder, limited := p.finder.(interface{ Full() bool })
	return limited && finder.Full()
}
