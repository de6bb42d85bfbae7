package watch

import "watchd/detect"

// resize keeps remembered boxes in place when the resolution changes. Else everyone would seem to leap.
func (p *Pipeline) resize(frame detect.Box) {
	if p.frame != frame && p.frame.Area() > 0 {
		x, y := frame.W/p.frame.W, frame.H/p.frame.H
		for _, h := range p.tracks {
			h.ring.Stretch(x, y)
		}
	}
	p.frame = frame
}
