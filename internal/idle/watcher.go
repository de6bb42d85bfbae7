package idle

import (
	"image"
	"slices"
	"time"

	"watchd/capture"
	"watchd/detect"
)

// A predicted frame that is decoded alone shows, on grey, what the encoder could not predict.
const (
	grey = 128
	// A frame may show nothing at all. Over emptyPacket bytes, that leaves in doubt whether they are padding or movement.
	emptyPacket = 200
	mostTries   = 4
)

// Key frames are compared with each other.
const (
	keyChange = 5 // grey levels in a cell's mean
	// A clock that the camera draws differs in each key frame. So cells that have changed within
	// restlessTime may do so again, if nobody is there and they are under restlessShare of the view.
	restlessTime  = 2 * time.Minute
	restlessShare = 0.01
)

// watcher looks for change in single packets.
type watcher struct {
	mask    func(*capture.Frame) *image.YCbCr
	decoder capture.Decoder
	format  *capture.Format // of the last key frame

	key, lastKey  grid
	restlessUntil []time.Duration

	residue        grid
	noise          noise
	afterKey       bool
	first, another []int // cells that stood out
}

func (w *watcher) close() { w.decoder.Close() }

// lookAtKey returns a key frame, and whether it shows what the last one did.
func (w *watcher) lookAtKey(p capture.Packet, people []detect.Box) (_ *capture.Frame, still bool) {
	if codec := p.Format.Codec; codec != capture.H264 && codec != capture.H265 && !p.Format.Intra() {
		return nil, false
	}
	frame := w.decoder.Alone(p)
	if frame == nil {
		return nil, false
	}
	w.key, w.lastKey = w.lastKey, w.key
	w.key.measure(w.mask(frame), 0)
	w.afterKey = true
	if p.Format != w.format || w.key.columns != w.lastKey.columns || w.key.rows != w.lastKey.rows || w.key.side != w.lastKey.side {
		w.format = p.Format
		w.noise, w.restlessUntil = newNoise(len(w.key.values)), make([]time.Duration, len(w.key.values))
		return frame, false
	}
	changed, still := 0, len(w.key.values) > 0
	for cell, value := range w.key.values {
		if step := value - w.lastKey.values[cell]; max(step, -step) > keyChange {
			occupied := slices.ContainsFunc(people, func(box detect.Box) bool { return box.Intersect(w.key.box(cell)).Area() > 0 })
			still = still && p.Time < w.restlessUntil[cell] && !occupied
			w.restlessUntil[cell] = p.Time + restlessTime
			changed++
		}
	}
	return frame, still && float64(changed) <= restlessShare*float64(len(w.key.values))
}

// lookBetweenKeys reports whether some predicted frames, which it reorders, show no movement.
// It tries the largest. Noise comes and goes, so it takes two that stand out in one place to show movement.
func (w *watcher) lookBetweenKeys(packets []capture.Packet) (still bool) {
	if packets[0].Format != w.format {
		return true // there has been no key frame to start from, and without one the camera cannot idle
	}
	if w.afterKey && len(packets) >= mostTries {
		packets = packets[len(packets)/2:] // the first are spent on sharpening the key frame
	}
	w.afterKey = false
	slices.SortStableFunc(packets, func(a, b capture.Packet) int { return len(b.Data) - len(a.Data) })
	w.first = w.first[:0]
	for _, p := range packets[:min(len(packets), mostTries)] {
		switch {
		case !w.measure(p):
		case slices.Max(w.residue.values) == 0:
			if len(packets[0].Data) < emptyPacket && len(w.first) == 0 {
				return true
			}
		case len(w.first) > 0:
			w.another = w.noise.standOut(w.another[:0], w.residue.values)
			return !slices.ContainsFunc(w.another, w.nearFirst)
		default:
			if w.first = w.noise.standOut(w.first, w.residue.values); len(w.first) == 0 {
				return true
			}
		}
	}
	return false
}

// measure decodes a predicted frame alone, and reports whether it could.
func (w *watcher) measure(p capture.Packet) bool {
	frame := w.decoder.Alone(p)
	if frame == nil {
		return false
	}
	w.residue.measure(w.mask(frame), grey)
	return len(w.residue.values) == len(w.noise.usual) && len(w.noise.usual) > 0
}

func (w *watcher) nearFirst(cell int) bool {
	return slices.ContainsFunc(w.first, func(other int) bool { return w.residue.near(cell, other) })
}
