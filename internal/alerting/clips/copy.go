package clips

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mp4/codecs"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/pmp4"

	"watchd/capture"
)

// timeScale is the ticks in a second of a clip.
const timeScale = 90000

// browserProfiles are Baseline, Main and High: all 8-bit 4:2:0.
var browserProfiles = []uint8{66, 77, 100}

// copyable returns packets as an MP4 track, or nil unless they are H.264 that any browser plays:
// upright, unstretched, from an IDR picture on, and with one size and profile throughout.
func copyable(packets []capture.Packet) *pmp4.Track {
	codec := &codecs.H264{}
	track := &pmp4.Track{ID: 1, TimeScale: timeScale, Codec: codec}
	for i, p := range packets {
		var units h264.AnnexB
		if p.Format.Codec != capture.H264 || !p.Format.Upright() || p.Stretched || units.Unmarshal(p.Data) != nil {
			return nil
		}
		size := 0
		for _, unit := range units {
			size += 4 + len(unit)
			switch kind := h264.NALUType(unit[0] & 0x1f); {
			case kind == h264.NALUTypeSPS && codec.SPS != nil && !bytes.Equal(codec.SPS, unit):
				return nil
			case kind == h264.NALUTypeSPS:
				codec.SPS = unit
			case kind == h264.NALUTypePPS && codec.PPS == nil:
				codec.PPS = unit
			}
		}
		key := h264.IsRandomAccess(units)
		if i == 0 && !key {
			return nil
		}
		track.Samples = append(track.Samples, &pmp4.Sample{IsNonSyncSample: !key, PayloadSize: uint32(size), GetPayload: h264.AVCC(units).Marshal})
	}
	var sps h264.SPS
	if codec.PPS == nil || sps.Unmarshal(codec.SPS) != nil || !slices.Contains(browserProfiles, sps.ProfileIdc) || !sps.FrameMbsOnlyFlag {
		return nil
	}
	setTimes(track, packets)
	return track
}

// setTimes decodes at the times of showing, put in order, and as much earlier as B-frames need.
func setTimes(track *pmp4.Track, packets []capture.Packet) {
	shown := make([]int64, len(packets))
	for i, p := range packets {
		shown[i] = int64((p.Time - packets[0].Time) * timeScale / time.Second)
	}
	decoded := slices.Sorted(slices.Values(shown))
	var lead int64
	for i := range shown {
		lead = max(lead, decoded[i]-shown[i])
	}
	step := int64(timeScale / 25) // for a clip of one frame
	for i, sample := range track.Samples {
		if i+1 < len(decoded) {
			step = max(decoded[i+1]-decoded[i], 1)
		}
		sample.Duration, sample.PTSOffset = uint32(step), int32(shown[i]-decoded[i]+lead)
	}
	track.TimeOffset = int32(-lead)
}

func writeCopy(path string, track *pmp4.Track) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 256<<10)
	return errors.Join(pmp4.Presentation{Tracks: []*pmp4.Track{track}}.Marshal(out), out.Flush(), file.Close())
}
