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

// changeDetector looks for change in single packets.
type changeDetector struct {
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

func (d *changeDetector) close() { d.decoder.Close() }

// lookAtKey returns a key frame, and whether it shows what the last one did.
func (d *changeDetector) lookAtKey(p capture.Packet, people []detect.Box) (_ *capture.Frame, still bool) {
	if codec := p.Format.Codec; codec != capture.H264 && codec != capture.H265 && !p.Format.Intra() {
		return nil, false
	}
	frame := d.decoder.Alone(p)
	if frame == nil {
		return nil, false
	}
	d.key, d.lastKey = d.lastKey, d.key
	d.key.measure(d.mask(frame), 0)
	d.contrast = d.key.contrast()
	if p.Format != d.format || d.key.columns != d.lastKey.columns || d.key.rows != d.lastKey.rows || d.key.side != d.lastKey.side {
		d.format = p.Format
		d.noise, d.restless = newNoise(len(d.key.values), d.contrast), restless{}
		return frame, false
	}
	d.differing, still = d.differing[:0], len(d.key.values) > 0
	for cell, value := range d.key.values {
		switch step := value - d.lastKey.values[cell]; {
		case max(step, -step) <= keyChange*d.contrast:
		case d.key.under(cell, people):
			still = false
		default:
			d.differing = append(d.differing, cell)
		}
	}
	return frame, d.restless.note(d.differing, len(d.key.values), p.Time) && still
}

// lookBetweenKeys judges some predicted frames, which it reorders. It tries the largest.
// Noise comes and goes, so movement must stand out in one place in two frames running. A clear mark
// counts until the end of the next look, since an encoder may put all of a movement into every third frame.
func (d *changeDetector) lookBetweenKeys(packets []capture.Packet, people []detect.Box) verdict {
	slices.SortStableFunc(packets, func(a, b capture.Packet) int { return len(b.Data) - len(a.Data) })
	seen := 0
	d.earlier, d.clear = d.clear, d.earlier[:0]
	for _, p := range packets[:min(len(packets), mostTries)] {
		if !d.measure(p) {
			continue
		}
		d.marks, d.suspects = d.standOut(d.suspects[:0], people), d.marks
		twice := d.meet(d.suspects)
		if twice && (d.noise.clean() || len(d.clear) > 0) || d.meet(d.earlier) {
			return changed
		}
		for _, m := range d.marks {
			if m.clear || twice { // heavy noise does strike twice, so the next look decides
				d.clear = append(d.clear, m)
			}
		}
		if seen++; len(d.marks) == 0 || seen == 2 {
			break
		}
	}
	switch {
	case seen == 0, len(d.clear) >= suddenCells, d.noise.variance > hidingVariance:
		return changed
	case len(d.clear) > 0, len(d.marks) > 0 && d.noise.clean():
		return unsure
	}
	return unchanged
}

// measure decodes a predicted frame alone, and reports whether that told anything.
func (d *changeDetector) measure(p capture.Packet) bool {
	frame := d.decoder.Alone(p)
	if frame == nil {
		return false
	}
	shown := d.mask(frame)
	d.residue.measure(shown, grey)
	values := d.residue.values
	return len(values) == len(d.noise.usual) && len(values) > 0 && (slices.Max(values) > 0 || len(p.Data) < emptyPacket || shown != frame.Image)
}

// standOut appends the cells of the frame last measured that are beyond the noise, and not excused.
func (d *changeDetector) standOut(cells []mark, people []detect.Box) []mark {
	return slices.DeleteFunc(d.noise.standOut(cells, d.residue.values, d.contrast), func(m mark) bool {
		_, excused := d.restless[m.cell]
		return excused && !d.residue.under(m.cell, people)
	})
}

// meet reports whether any mark of the frame last measured is near one of some others.
func (d *changeDetector) meet(others []mark) bool {
	return slices.ContainsFunc(d.marks, func(m mark) bool {
		return slices.ContainsFunc(others, func(other mark) bool { return d.residue.near(m.cell, other.cell) })
	})
}
