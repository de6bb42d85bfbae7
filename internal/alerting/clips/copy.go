package clips

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"slices"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mp4/codecs"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/pmp4"

	"watchd/capture"
	"watchd/internal/recording/fragments"
)

// copyable reports whether packets are H.264 that any browser plays, with one size and profile throughout.
func copyable(packets []capture.Packet) bool {
	if len(packets) == 0 || !fragments.Plain(packets[0]) {
		return false
	}
	first := fragments.VideoCodec(packets[0]).(*codecs.H264)
	return !slices.ContainsFunc(packets, func(p capture.Packet) bool {
		if p.Format.Codec != capture.H264 || !p.Format.Upright() || p.Stretched {
			return true
		}
		codec, described := fragments.VideoCodec(p).(*codecs.H264)
		return described && !bytes.Equal(codec.SPS, first.SPS)
	})
}

// videoTrack returns packets that are copyable as an MP4 track.
func videoTrack(packets []capture.Packet) *pmp4.Track {
	track := &pmp4.Track{ID: 1, TimeScale: fragments.TimeScale, Codec: fragments.VideoCodec(packets[0])}
	for _, p := range packets {
		units, size := slices.Collect(capture.Units(p.Data)), 0
		for _, unit := range units {
			size += 4 + len(unit)
		}
		payload := func() ([]byte, error) { return fragments.Payload(p), nil }
		track.Samples = append(track.Samples, &pmp4.Sample{IsNonSyncSample: !h264.IsRandomAccess(units), PayloadSize: uint32(size), GetPayload: payload})
	}
	setTimes(track, packets)
	return track
}

// setTimes decodes at the times of showing, put in order, and as much earlier as B-frames need.
func setTimes(track *pmp4.Track, packets []capture.Packet) {
	shown := make([]int64, len(packets))
	for i, p := range packets {
		shown[i] = fragments.Ticks(p.Time - packets[0].Time)
	}
	decoded := slices.Sorted(slices.Values(shown))
	var lead int64
	for i := range shown {
		lead = max(lead, decoded[i]-shown[i])
	}
	step := int64(fragments.TimeScale / 25) // for a clip of one frame
	for i, sample := range track.Samples {
		if i+1 < len(decoded) {
			step = max(decoded[i+1]-decoded[i], 1)
		}
		sample.Duration, sample.PTSOffset = uint32(step), int32(shown[i]-decoded[i]+lead)
	}
	track.TimeOffset = int32(-lead)
}

func writeCopy(path string, packets []capture.Packet) error {
	tracks := []*pmp4.Track{videoTrack(packets)}
	if sound, err := soundTrack(packets); err != nil {
		return err
	} else if sound != nil {
		tracks = append(tracks, sound)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 256<<10)
	return errors.Join(pmp4.Presentation{Tracks: tracks}.Marshal(out), out.Flush(), file.Close())
}
