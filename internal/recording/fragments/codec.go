// Package fragments writes a camera's packets as fragmented MP4, and reads them back.
// Such a file is a header and then whole fragments, so it plays up to wherever it was cut off.
package fragments

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image/jpeg"
	"slices"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mp4/codecs"

	"watchd/capture"
	"watchd/internal/native/av"
)

const (
	// TimeScale is the ticks in a second of video.
	TimeScale = 90000
	// The IDs of the tracks.
	videoTrack, soundTrack = 1, 2
)

// browserProfiles are Baseline, Main and High: all 8-bit 4:2:0.
var browserProfiles = []uint8{66, 77, 100}

// Ticks returns the nearest time on the video track's clock.
func Ticks(t time.Duration) int64 { return av.SoundFormat{Rate: TimeScale}.Samples(t) }

func timeOf(ticks int64) time.Duration { return av.SoundFormat{Rate: TimeScale}.Length(ticks) }

// Holds reports whether MP4 can take the packets of a codec as they are.
func Holds(codec capture.Codec) bool {
	return codec == capture.H264 || codec == capture.H265 || codec == capture.MJPEG
}

// VideoCodec returns what the header says of the video that starts with a key frame, or nil if the frame does not tell.
func VideoCodec(key capture.Packet) codecs.Codec {
	sets := map[byte][]byte{}
	switch key.Format.Codec {
	case capture.MJPEG:
		if size, err := jpeg.DecodeConfig(bytes.NewReader(key.Data)); err == nil {
			return &codecs.MJPEG{Width: size.Width, Height: size.Height}
		}
	case capture.H264:
		for _, unit := range slices.Backward(slices.Collect(capture.Units(key.Data))) {
			sets[unit[0]&0x1f] = unit
		}
		c := &codecs.H264{SPS: sets[byte(h264.NALUTypeSPS)], PPS: sets[byte(h264.NALUTypePPS)]}
		if c.PPS != nil && new(h264.SPS).Unmarshal(c.SPS) == nil {
			return c
		}
	case capture.H265:
		for _, unit := range slices.Backward(slices.Collect(capture.Units(key.Data))) {
			sets[unit[0]>>1&0x3f] = unit
		}
		c := &codecs.H265{VPS: sets[byte(h265.NALUType_VPS_NUT)], SPS: sets[byte(h265.NALUType_SPS_NUT)], PPS: sets[byte(h265.NALUType_PPS_NUT)]}
		if c.VPS != nil && c.PPS != nil && new(h265.SPS).Unmarshal(c.SPS) == nil {
			return c
		}
	}
	return nil
}

// Plain reports whether a key frame starts H.264 that any browser plays from a file: upright,
// unstretched, progressive, in a usual profile, and from an IDR picture.
func Plain(key capture.Packet) bool {
	codec, ok := VideoCodec(key).(*codecs.H264)
	var sps h264.SPS
	return ok && key.Format.Upright() && !key.Stretched && h264.IsRandomAccess(slices.Collect(capture.Units(key.Data))) &&
		sps.Unmarshal(codec.SPS) == nil && slices.Contains(browserProfiles, sps.ProfileIdc) && sps.FrameMbsOnlyFlag
}

// SoundCodec returns what the header says of some sound, or nil if MP4 cannot take it as it is.
func SoundCodec(format *capture.SoundFormat) codecs.Codec {
	aac := &codecs.MPEG4Audio{}
	switch {
	case format == nil:
	case format.Codec == av.Opus:
		return &codecs.Opus{ChannelCount: format.Channels}
	case format.Codec == av.AAC && aac.Config.Unmarshal([]byte(format.Config)) == nil:
		return aac
	}
	return nil
}

// MIME returns the type of a file that starts with a key frame. That of H.264 names its codecs, as a browser needs.
func MIME(key capture.Packet, withAAC bool) string {
	codec, ok := VideoCodec(key).(*codecs.H264)
	switch {
	case !ok:
		return "video/mp4"
	case withAAC:
		return fmt.Sprintf(`video/mp4; codecs="avc1.%x,mp4a.40.2"`, codec.SPS[1:4])
	}
	return fmt.Sprintf(`video/mp4; codecs="avc1.%x"`, codec.SPS[1:4])
}

// Payload returns a packet as MP4 holds it, with each NAL unit after its length.
func Payload(p capture.Packet) []byte {
	if p.Format.Codec == capture.MJPEG {
		return p.Data
	}
	const spare = 16 // a start code may be a byte shorter than a length
	payload := make([]byte, 0, len(p.Data)+spare)
	for unit := range capture.Units(p.Data) {
		payload = append(binary.BigEndian.AppendUint32(payload, uint32(len(unit))), unit...)
	}
	return payload
}

// toAnnexB undoes Payload, in place.
func toAnnexB(payload []byte) {
	for len(payload) >= 4 {
		size := min(uint64(binary.BigEndian.Uint32(payload))+4, uint64(len(payload)))
		binary.BigEndian.PutUint32(payload, 1)
		payload = payload[size:]
	}
}
