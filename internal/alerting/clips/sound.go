package clips

import (
	"slices"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/formats/pmp4"

	"watchd/capture"
	"watchd/internal/native/av"
	"watchd/internal/recording"
	"watchd/internal/recording/fragments"
)

// soundTrack returns the packets' sound as AAC that is as long as their video, or nil if they have none.
func soundTrack(packets []capture.Packet) (*pmp4.Track, error) {
	if !slices.ContainsFunc(packets, func(p capture.Packet) bool { return len(p.Sounds) > 0 }) {
		return nil, nil
	}
	converter, err := av.NewSoundConverter(av.AAC, recording.SoundRate)
	if err != nil {
		return nil, err
	}
	defer converter.Close()
	var sounds []capture.Sound
	var length time.Duration
	for _, p := range packets {
		length = max(length, p.Time-packets[0].Time)
		for sound := range p.Heard() {
			sound.Time -= packets[0].Time
			sounds = append(sounds, converter.Place(sound)...)
		}
	}
	format := converter.Format()
	track := &pmp4.Track{ID: 2, TimeScale: uint32(format.Rate), Codec: fragments.SoundCodec(format)}
	for _, sound := range append(sounds, converter.Fill(length+time.Second)...) { // which pushes out what the encoder holds
		if sound.Time >= 0 && sound.Time <= length {
			track.Samples = append(track.Samples, &pmp4.Sample{
				Duration: uint32(format.Samples(sound.Duration)), PayloadSize: uint32(len(sound.Data)), GetPayload: func() ([]byte, error) { return sound.Data, nil },
			})
		}
	}
	return track, nil
}
