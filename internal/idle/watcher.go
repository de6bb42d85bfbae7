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

// suddenCells clear marks in one look need no second, as when a light is switched.
const suddenCells = 8

// keyChange is by how many grey levels a cell's mean may differ from that in the last key frame.
const keyChange = 5

// verdict is what a look found.
type verdict int

const (
	changed verdict = iota // or it could not tell
	unsure                 // something stood out, but not twice in one place
	unchanged
)

// watcher looks for change in single packets.
type watcher struct {
	mask    func(*capture.Frame) *image.YCbCr
	decoder capture.Decoder
	format  *capture.Format // of the last key frame

	key, lastKey grid
	contrast     float32 // of key
	restless     restless

	residue         grid
	noise           noise
	marks, suspects []mark // of the last frame measured, and of the one before
	clear, earlier  []mark // the clear ones of the last look, and of the one before
	differing       []int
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
	w.contrast = w.key.contrast()
	if p.Format != w.format || w.key.columns != w.lastKey.columns || w.key.rows != w.lastKey.rows || w.key.side != w.lastKey.side {
		w.format = p.Format
		w.noise, w.restless = newNoise(len(w.key.values), w.contrast), restless{}
		return frame, false
	}
	w.differing, still = w.differing[:0], len(w.key.values) > 0
	for cell, value := range w.key.values {
		switch step := value - w.lastKey.values[cell]; {
		case max(step, -step) <= keyChange*w.contrast:
		case w.key.under(cell, people):
			still = false
		default:
			w.differing = append(w.differing, cell)
		}
	}
	return frame, w.restless.note(w.differing, len(w.key.values), p.Time) && still
}

// lookBetweenKeys judges some predicted frames, which it reorders. It tries the largest.
// Noise comes and goes, so movement must stand out in one place in two frames running. A clear mark
// counts until the end of the next look, since an encoder may put all of a movement into every third frame.
func (w *watcher) lookBetweenKeys(packets []capture.Packet, people []detect.Box) verdict {
	slices.SortStableFunc(packets, func(a, b capture.Packet) int { return len(b.Data) - len(a.Data) })
	seen := 0
	w.earlier, w.clear = w.clear, w.earlier[:0]
	for _, p := range packets[:min(len(packets), mostTries)] {
		if !w.measure(p) {
			continue
		}
		w.marks, w.suspects = w.standOut(w.suspects[:0], people), w.marks
		twice := w.meet(w.suspects)
		if twice && (w.noise.clean() || len(w.clear) > 0) || w.meet(w.earlier) {
			return changed
		}
		for _, m := range w.marks {
			if m.clear || twice { // heavy noise does strike twice, so the next look decides
				w.clear = append(w.clear, m)
			}
		}
		if seen++; len(w.marks) == 0 || seen == 2 {
			break
		}
	}
	switch {
	case seen == 0, len(w.clear) >= suddenCells, w.noise.variance > hidingVariance:
		return changed
	case len(w.clear) > 0, len(w.marks) > 0 && w.noise.clean():
		return unsure
	}
	return unchanged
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
func (w *watcher) standOut(cells []mark, people []detect.Box) []mark {
	return slices.DeleteFunc(w.noise.standOut(cells, w.residue.values, w.contrast), func(m mark) bool {
		_, excused := w.restless[m.cell]
		return excused && !w.residue.under(m.cell, people)
	})
}

// meet reports whether any mark of the frame last measured is near one of some others.
func (w *watcher) meet(others []mark) bool {
	return slices.ContainsFunc(w.marks, func(m mark) bool {
		return slices.ContainsFunc(others, func(other mark) bool { return w.residue.near(m.cell, other.cell) })
	})
}
