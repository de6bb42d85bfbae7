package capture

import (
	"bytes"
	"image"
	"iter"

	"github.com/bluenviron/mediacommon/v2/pkg/bits"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"
)

var startCode = []byte{0, 0, 0, 1}

// appendUnits appends NAL units in Annex B form.
func appendUnits(data []byte, units ...[]byte) []byte {
	for _, unit := range units {
		if len(unit) > 0 {
			data = append(append(data, startCode...), unit...)
		}
	}
	return data
}

// Units yields the NAL units in Annex B data that have more than a header byte. Unlike
// mediacommon's parser it takes any number of them.
func Units(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		_, data, _ = bytes.Cut(data, startCode[1:])
		for unit := range bytes.SplitSeq(data, startCode[1:]) {
			if unit = bytes.TrimRight(unit, "\x00"); len(unit) > 1 && !yield(unit) {
				return
			}
		}
	}
}

// role is what a NAL unit does. The parameter sets come first, in the order that decoders need them.
type role int

const (
	videoSet role = iota
	sequenceSet
	pictureSet
	keySlice   // of a frame that depends on no earlier one, and after which none does
	intraSlice // of a frame that depends on no earlier one
	slice
	bSlice
	recoveryPoint // says that decoding can start here, without a key slice
	otherUnit
)

func (r role) isSlice() bool { return keySlice <= r && r <= bSlice }

// startsFrame reports whether a unit, coming after a slice, begins the next frame.
func startsFrame(codec Codec, unit []byte) bool {
	role, _ := roleOf(codec, unit)
	if codec == H265 {
		kind := h265.NALUType(unit[0] >> 1 & 0x3f)
		// A slice begins with a flag that says whether it is its picture's first.
		return role <= pictureSet || kind == h265.NALUType_AUD_NUT || kind == h265.NALUType_PREFIX_SEI_NUT || role.isSlice() && len(unit) > 2 && unit[2]&0x80 != 0
	}
	kind := h264.NALUType(unit[0] & 0x1f)
	// A slice begins with the number of its first block, and a single 1 bit is block 0.
	return role <= pictureSet || kind == h264.NALUTypeAccessUnitDelimiter || kind == h264.NALUTypeSEI || role.isSlice() && unit[1]&0x80 != 0
}

// roleOf returns a unit's role and, for a picture parameter set, its number.
func roleOf(codec Codec, unit []byte) (role, uint32) {
	if codec == H265 {
		switch kind := h265.NALUType(unit[0] >> 1 & 0x3f); {
		case kind == h265.NALUType_VPS_NUT:
			return videoSet, 0
		case kind == h265.NALUType_SPS_NUT:
			return sequenceSet, 0
		case kind == h265.NALUType_PPS_NUT:
			return pictureSet, golomb(unit[2:], 0)
		case kind >= h265.NALUType_BLA_W_LP && kind <= h265.NALUType_CRA_NUT:
			return keySlice, 0
		case kind < h265.NALUType_VPS_NUT:
			return slice, 0
		}
		return otherUnit, 0
	}
	// H.264 tables 7-6 and D.1.
	const typeB, typeI, recoveryMessage = 1, 2, 6
	switch kind := h264.NALUType(unit[0] & 0x1f); {
	case kind == h264.NALUTypeSPS:
		return sequenceSet, 0
	case kind == h264.NALUTypePPS:
		return pictureSet, golomb(unit[1:], 0)
	case kind == h264.NALUTypeIDR:
		return keySlice, 0
	case kind == h264.NALUTypeSEI && unit[1] == recoveryMessage:
		return recoveryPoint, 0
	case kind != h264.NALUTypeNonIDR:
		return otherUnit, 0
	}
	switch golomb(unit[1:], 1) % 5 {
	case typeB:
		return bSlice, 0
	case typeI:
		return intraSlice, 0
	}
	return slice, 0
}

// golomb returns the Exp-Golomb number at index in data, or 0 if there is none.
func golomb(data []byte, index int) (value uint32) {
	position := 0
	for range index + 1 {
		value, _ = bits.ReadGolombUnsigned(data, &position)
	}
	return value
}

// describeSequence says whether a sequence parameter set announces reordered frames, whether browsers
// play it, and for H.264 whether its pictures are stretched.
func describeSequence(format *Format, unit []byte) (reorders, playable, stretched bool) {
	if format.Codec == H265 {
		var sps h265.SPS
		return sps.Unmarshal(unit) != nil || sps.MaxNumReorderPics[len(sps.MaxNumReorderPics)-1] > 0, false, false
	}
	var sps h264.SPS
	if sps.Unmarshal(unit) != nil {
		return false, false, false
	}
	reorders = sps.VUI != nil && sps.VUI.BitstreamRestriction != nil && sps.VUI.BitstreamRestriction.MaxNumReorderFrames > 0
	const baseline, main, high = 66, 77, 100
	usual := sps.ProfileIdc == baseline || sps.ProfileIdc == main || sps.ProfileIdc == high && sps.ChromaFormatIdc == 1
	return reorders, usual && sps.FrameMbsOnlyFlag, format.Stretches(image.Pt(sps.Width(), sps.Height()), pixelAspectOf(sps.VUI))
}

// pixelAspects is table E-1 of H.264.
var pixelAspects = [...]float64{
	0, 1, 12. / 11, 10. / 11, 16. / 11, 40. / 33, 24. / 11, 20. / 11, 32. / 11, 80. / 33, 18. / 11, 15. / 11, 64. / 33, 160. / 99, 4. / 3, 3. / 2, 2,
}

// pixelAspectOf returns a pixel's width over its height, or 0 if the header does not say.
func pixelAspectOf(vui *h264.SPS_VUI) float64 {
	switch {
	case vui == nil:
	case int(vui.AspectRatioIdc) < len(pixelAspects):
		return pixelAspects[vui.AspectRatioIdc]
	case vui.SarHeight > 0:
		return float64(vui.SarWidth) / float64(vui.SarHeight)
	}
	return 0
}

// profileOf names the profile of an H.264 or H.265 key frame, and says if it is interlaced.
func profileOf(p Packet) string {
	names := map[Codec]map[uint8]string{
		H264: {66: "Baseline", 77: "Main", 88: "Extended", 100: "High", 110: "High 10", 122: "High 4:2:2", 244: "High 4:4:4"},
		H265: {1: "Main", 2: "Main 10", 4: "Range Extensions"},
	}[p.Format.Codec]
	for unit := range Units(p.Data) {
		if role, _ := roleOf(p.Format.Codec, unit); role != sequenceSet {
			continue
		}
		var (
			avc  h264.SPS
			hevc h265.SPS
		)
		switch {
		case p.Format.Codec == H265 && hevc.Unmarshal(unit) == nil:
			return names[hevc.ProfileTierLevel.GeneralProfileIdc]
		case p.Format.Codec != H264 || avc.Unmarshal(unit) != nil:
		case avc.FrameMbsOnlyFlag:
			return names[avc.ProfileIdc]
		default:
			return names[avc.ProfileIdc] + ", interlaced"
		}
	}
	return ""
}
