package idle

import (
	"image"
	"slices"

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

// keyChange is by how many grey levels a cell's mean may differ from that in the last key frame.
const keyChange = 5

// watcher looks for change in single packets.
type watcher struct {
	mask    func(*capture.Frame) *image.YCbCr
	decoder capture.Decoder
	format  *capture.Format // of the last key frame

	key, lastKey grid
	restless     restless

	residue         grid
	noise           noise
	cells, suspects []int // those that stood out in the last frame measured, and in the one before
	changed         []int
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
	if p.Format != w.format || w.key.columns != w.lastKey.columns || w.key.rows != w.lastKey.rows || w.key.side != w.lastKey.side {
		w.format = p.Format
		w.noise, w.restless = newNoise(len(w.key.values)), restless{}
		return frame, false
	}
	w.changed, still = w.changed[:0], len(w.key.values) > 0
	for cell, value := range w.key.values {
		switch step := value - w.lastKey.values[cell]; {
		case max(step, -step) <= keyChange:
		case w.key.under(cell, people):
			still = false
		default:
			w.changed = append(w.changed, cell)
		}
	}
	return frame, w.restless.note(w.changed, len(w.key.values), p.Time) && still
}

// lookBetweenKeys reports whether some predicted frames, which it reorders, show no movement. It tries the
// largest. Noise comes and goes, so movement must stand out in one place in two frames, or in two looks.
func (w *watcher) lookBetweenKeys(packets []capture.Packet, people []detect.Box) (still bool) {
	if packets[0].Format != w.format {
		return true // there has been no key frame to start from, and without one the camera cannot idle
	}
	slices.SortStableFunc(packets, func(a, b capture.Packet) int { return len(b.Data) - len(a.Data) })
	seen := 0
	for _, p := range packets[:min(len(packets), mostTries)] {
		if !w.measure(p) {
			continue
		}
		w.cells, w.suspects = w.standOut(w.suspects[:0], people), w.cells
		if slices.ContainsFunc(w.cells, w.nearSuspect) {
			return false
		}
		if seen++; len(w.cells) == 0 || seen == 2 {
			return true
		}
	}
	return false
}

// measure decodes a predicted frame alone, and reports whether that told anything.
func (w *watcher) measure(p capture.Packet) bool {
	frame := w.decoder.Alone(p)
	if frame == nil {
		return false
	}
	shown := w.mask(frame)
	w.residue.measure(shown, grey)
	values := w.residue.values
	return len(values) == len(w.noise.usual) && len(values) > 0 && (slices.Max(values) > 0 || len(p.Data) < emptyPacket || shown != frame.Image)
}

// standOut appends the cells of the frame last measured that are beyond the noise, and not excused.
func (w *watcher) standOut(cells []int, people []detect.Box) []int {
	return slices.DeleteFunc(w.noise.standOut(cells, w.residue.values), func(cell int) bool {
		_, excused := w.restless[cell]
		return excused && !w.residue.under(cell, people)
	})
}

func (w *watcher) nearSuspect(cell int) bool {
	return slices.ContainsFunc(w.suspects, func(other int) bool { return w.residue.near(cell, other) })
}
