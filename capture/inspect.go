package capture

import (
	"bytes"
	"slices"
)

// maxPictureSets is the most picture parameter sets that H.264 allows; H.265 allows fewer.
const maxPictureSets = 256

// inspector completes the packets of one Format from what their bitstream says.
type inspector struct {
	format *Format
	// sets holds the latest parameter sets: video, sequence, then each picture set by its number.
	sets      [int(pictureSet) + maxPictureSets][]byte
	unsent    bool // some came without a frame
	damaged   bool // so did news of a loss
	smeared   bool // data was lost since the last key frame
	reorders  bool
	playable  bool // by the sequence parameter set
	stretched bool // likewise
	hasKeys   bool // true key frames have been seen
	gradual   bool // decoding starts at other frames than those, which browsers do not join at
}

// complete gives p its own Data and sets Key, Playable and Stretched. It reports whether p holds a frame.
func (in *inspector) complete(p *Packet) bool {
	if p.Format != in.format {
		*in = inspector{format: p.Format}
	}
	codec := p.Format.Codec
	if codec != H264 && codec != H265 {
		in.reorders = codec != MJPEG
		p.Data, p.Key = bytes.Clone(p.Data), p.Key || codec == MJPEG
		return len(p.Data) > 0
	}
	var has [otherUnit + 1]bool
	for unit := range Units(p.Data) {
		role, number := roleOf(codec, unit)
		has[role] = true
		if role <= pictureSet && number < maxPictureSets {
			in.remember(role, number, unit)
		}
	}
	if !has[keySlice] && !has[intraSlice] && !has[slice] && !has[bSlice] {
		in.unsent, in.damaged = in.unsent || has[sequenceSet] || has[pictureSet], in.damaged || p.Damaged
		return false
	}
	// Some cameras never send a true key frame, only intra frames or a gradual refresh.
	in.hasKeys = in.hasKeys || has[keySlice]
	p.Key = has[keySlice] || has[recoveryPoint] || has[intraSlice] && !has[slice] && !has[bSlice] && !in.hasKeys
	p.Key = p.Key && in.sets[sequenceSet] != nil
	in.gradual = !has[keySlice] && (in.gradual || p.Key)
	in.reorders = in.reorders || has[bSlice]
	p.Stretched = in.stretched
	p.Playable = in.playable && !in.stretched && !in.reorders && !in.gradual && p.Format.Upright()

	var sets []byte
	if whole := has[sequenceSet] && has[pictureSet] && (codec == H264 || has[videoSet]); !whole && (p.Key || in.unsent) {
		sets = appendUnits(nil, in.sets[:]...)
	}
	p.Data, p.Damaged = slices.Concat(sets, p.Data), p.Damaged || in.damaged
	// A gradual refresh needs a whole round to wipe a smear.
	lingers := in.gradual && p.Key && in.smeared
	in.smeared, p.Damaged = p.Damaged || in.smeared && !p.Key, p.Damaged || lingers
	in.unsent, in.damaged = false, false
	return true
}

func (in *inspector) remember(role role, number uint32, unit []byte) {
	slot := &in.sets[int(role)+int(number)]
	if bytes.Equal(*slot, unit) {
		return
	}
	*slot = bytes.Clone(unit)
	if role == sequenceSet {
		// Picture sets of other numbers belonged to the old sequence. Cameras may not repeat the first.
		clear(in.sets[pictureSet+1:])
		in.reorders, in.playable, in.stretched = describeSequence(in.format, unit)
	}
}
