package pipeline

import (
	"image"

	"watchd/capture"
)

// Stirring reports whether anyone moved in the last frame. A finder that cannot tell says that they did.
func (p *Pipeline) Stirring() bool {
	d, ok := p.finder.(detector)
	return !ok || d.Stirring()
}

// Masked returns a picture with the masks painted out, valid until the next call.
func (p *Pipeline) Masked(frame *capture.Frame) *image.YCbCr { return p.masker.apply(frame) }
