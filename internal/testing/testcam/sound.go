package testcam

import (
	"encoding/binary"
	"math"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/g711"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/mpeg4audio"
	"github.com/pion/rtp"

	"watchd/internal/native/av"
)

const (
	// BeepPitch is in Hz.
	BeepPitch = 1000
	// BeepAt is when a beep starts in every BeepEvery, which is with the 25th of 50 frames.
	BeepAt = time.Second
	// BeepEvery is the length of those 50 frames.
	BeepEvery  = 2 * time.Second
	beepLength = 300 * time.Millisecond
)

// Beeps returns some time of beeps and silence, in G.711, AAC or Opus.
func Beeps(t testing.TB, codec av.Codec, length time.Duration) (sounds []av.Sound) {
	t.Helper()
	const frame = 160
	plain := &av.SoundFormat{Codec: av.MuLaw, Rate: 8000, Channels: 1}
	encode := func(pcm []byte) ([]byte, error) { return g711.Mulaw(pcm).Marshal() }
	if codec == av.ALaw {
		plain.Codec, encode = codec, func(pcm []byte) ([]byte, error) { return g711.Alaw(pcm).Marshal() }
	}
	for n := int64(0); plain.Length(n) < length; n += frame {
		var pcm []byte
		for i := n; i < n+frame; i++ {
			sample := 0.0
			if into := plain.Length(i)%BeepEvery - BeepAt; into >= 0 && into < beepLength {
				sample = 16000 * math.Sin(2*math.Pi*BeepPitch*float64(i)/float64(plain.Rate))
			}
			pcm = binary.BigEndian.AppendUint16(pcm, uint16(int16(sample)))
		}
		data, _ := encode(pcm) // only an odd length fails
		sounds = append(sounds, av.Sound{Format: plain, Data: data, Time: plain.Length(n), Duration: plain.Length(frame)})
	}
	if codec == plain.Codec {
		return sounds
	}
	converter, err := av.NewSoundConverter(codec, map[av.Codec]int{av.AAC: 16000, av.Opus: 48000}[codec])
	if err != nil {
		t.Fatal(err)
	}
	defer converter.Close()
	var converted []av.Sound
	for _, sound := range sounds {
		converted = append(converted, converter.Convert(sound)...)
	}
	return converted[1:] // the first only primes the decoder, and comes before time zero
}

// Beep finds the first beep in 16-bit little-endian samples. It returns its start and its pitch, which is 0 if there is none.
func Beep(pcm []byte, rate int) (start time.Duration, pitch int) {
	const loud = 4000
	sample := func(i int) int16 { return int16(binary.LittleEndian.Uint16(pcm[2*i:])) }
	for i, tenth := 0, rate/10; i+tenth < len(pcm)/2; i++ {
		if sample(i) < loud {
			continue
		}
		for j, low := i, false; j <= i+tenth; j++ {
			if low && sample(j) >= loud {
				pitch += 10
			}
			low = sample(j) < -loud || low && sample(j) < loud
		}
		return time.Duration(i) * time.Second / time.Duration(rate), pitch
	}
	return 0, 0
}

// soundFormat describes the camera's sound. Without any, it sends silence.
func (c *Camera) soundFormat() format.Format {
	if len(c.options.Sound) > 0 {
		switch f := c.options.Sound[0].Format; f.Codec {
		case av.ALaw:
			return &format.G711{PayloadTyp: 8, SampleRate: f.Rate, ChannelCount: 1}
		case av.Opus:
			return &format.Opus{PayloadTyp: 97, ChannelCount: 1}
		case av.AAC:
			config := &mpeg4audio.AudioSpecificConfig{}
			_ = config.Unmarshal([]byte(f.Config)) // libav wrote it
			return &format.MPEG4Audio{PayloadTyp: 97, Config: config, SizeLength: 13, IndexLength: 3, IndexDeltaLength: 3}
		}
	}
	return &format.G711{MULaw: true, SampleRate: 8000, ChannelCount: 1}
}

// soundSender returns a function that sends the sounds which have ended by a frame's time.
func (c *Camera) soundSender(session *gortsplib.ServerSession, media *description.Media) func(at time.Duration, taken time.Time) {
	const soundOffset = 0xfff00000 // its clock has nothing to do with the video's, and soon wraps
	sounds, sequence := c.options.Sound, uint16(0)
	return func(at time.Duration, taken time.Time) {
		for ; len(sounds) > 0 && sounds[0].Time+sounds[0].Duration <= at; sounds = sounds[1:] {
			s, payload := sounds[0], sounds[0].Data
			if s.Format.Codec == av.AAC { // one header of 16 bits, with the size in its first 13
				payload = append(binary.BigEndian.AppendUint16([]byte{0, 16}, uint16(len(payload)<<3)), payload...)
			}
			sequence++
			header := rtp.Header{Version: 2, Marker: true, PayloadType: media.Formats[0].PayloadType(), SequenceNumber: sequence, Timestamp: uint32(s.Format.Samples(s.Time) + soundOffset)}
			_ = session.WritePacketRTPWithNTP(media, &rtp.Packet{Header: header, Payload: payload}, taken.Add(s.Time-at)) // the viewer may have left
		}
	}
}

// hear passes what comes through the back channel to the camera's Speaker.
func (c *Camera) hear(p *rtp.Packet) {
	var pcm g711.Alaw
	pcm.Unmarshal(p.Payload)
	for i := 0; i < len(pcm); i += 2 {
		pcm[i], pcm[i+1] = pcm[i+1], pcm[i]
	}
	c.options.Speaker(pcm)
}
