package camera

import "watchd/capture"

// noteSound follows whether a camera that was asked for sound has any, and says so once if it has none.
func (c *Camera) noteSound(p capture.Packet) {
	if deaf := p.SoundFormat == nil; c.audio && c.deaf.Swap(deaf) != deaf && deaf {
		c.log.Warn("the camera offers no sound in G.711, AAC or Opus; turn its microphone on, and choose one of those in its settings")
	}
}
