package capture

import (
	"bytes"
	"errors"
	"slices"

	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph264"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph265"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtpmjpeg"
	"github.com/pion/rtp"
)

// unpacker appends what an RTP packet completes to the frame so far. An error means that data was lost.
type unpacker func(data []byte, p *rtp.Packet) ([]byte, error)

// newUnpacker leaves out the decoders' Init, which only checks the settings that are fixed here.
func newUnpacker(codec Codec) unpacker {
	switch codec {
	case H264:
		// Mode 1 includes mode 0, and cameras that announce 0 often send 1.
		return unpackUnits((&rtph264.Decoder{PacketizationMode: 1}).Decode, rtph264.ErrMorePacketsNeeded)
	case H265:
		return unpackUnits(new(rtph265.Decoder).Decode, rtph265.ErrMorePacketsNeeded)
	case MJPEG:
		return unpackJPEG(new(rtpmjpeg.Decoder))
	}
	return func(data []byte, p *rtp.Packet) ([]byte, error) { return append(data, p.Payload...), nil }
}

// unpackUnits takes each NAL unit from a decoder as soon as it is whole. Left to join them into
// frames, the decoder would not say which timestamp a frame had, and would limit its slices.
func unpackUnits(decode func(*rtp.Packet) ([][]byte, error), unfinished error) unpacker {
	var marked rtp.Packet
	return func(data []byte, p *rtp.Packet) ([]byte, error) {
		marked = *p
		marked.Marker = true
		units, err := decode(&marked)
		if errors.Is(err, unfinished) {
			err = nil
		}
		return appendUnits(data, units...), err
	}
}

// The main header of RFC 2435, and the one that follows it in pictures with restart markers.
const (
	jpegHeaderSize, restartHeaderSize = 8, 4
	jpegTypeAt, withRestarts          = 4, 64
)

// unpackJPEG adds restart markers, which many cameras use, to what the decoder knows.
func unpackJPEG(decoder *rtpmjpeg.Decoder) unpacker {
	return func(data []byte, p *rtp.Packet) ([]byte, error) {
		plain, interval := *p, []byte(nil)
		if b := p.Payload; len(b) >= jpegHeaderSize+restartHeaderSize && b[jpegTypeAt]&withRestarts != 0 {
			interval = []byte{0xff, 0xdd, 0, 4, b[jpegHeaderSize], b[jpegHeaderSize+1]}
			plain.Payload = slices.Concat(b[:jpegHeaderSize], b[jpegHeaderSize+restartHeaderSize:])
			plain.Payload[jpegTypeAt] &^= withRestarts
		}
		picture, err := decoder.Decode(&plain)
		if errors.Is(err, rtpmjpeg.ErrMorePacketsNeeded) {
			return data, nil
		} else if err != nil {
			return data, err
		}
		return append(append(append(data, picture[:2]...), interval...), picture[2:]...), nil
	}
}

// codecShown returns the codec that an RTP payload or a NAL unit begins like, or "" if that leaves a doubt.
func codecShown(b []byte) Codec {
	if len(b) < 3 || b[0]&0x80 != 0 || bytes.HasPrefix(b, startCode) || bytes.HasPrefix(b, startCode[1:]) {
		return ""
	}
	// The second byte of H.265's header is the layer, which is 0, and the temporal layer plus 1.
	avc, hevc, hevcHeader := b[0]&0x1f, b[0]>>1, b[0]&1 == 0 && b[1] >= 1 && b[1] <= 7
	const avcSEI, hevcAggregate, hevcFragment = 6, 48, 49
	switch {
	case b[0] == 0 && b[1] == 0 && len(b) > jpegHeaderSize && b[jpegTypeAt]&^withRestarts <= 1:
		return MJPEG
	case b[0] == 0, b[0] == avcSEI:
		return ""
	case hevcHeader && (hevc <= 9 || hevc >= 16 && hevc <= 21 || hevc >= 32 && hevc <= 40 || hevc == hevcAggregate || hevc == hevcFragment):
		return H265
	case slices.Contains([]byte{1, 5, 7, 8, 24, 28}, avc): // slices, parameter sets, aggregates and fragments
		return H264
	}
	return ""
}
