package pipeline

import "watchd/detect"

// Outline returns the foreground at a box in the last frame. Only a finder that detects has any.
func (p *Pipeline) Outline(box detect.Box) detect.Outline {
	if d, detects := p.finder.(detector); detects {
		return d.Outline(box)
	}
	return detect.Outline{}
}
