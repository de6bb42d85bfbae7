package capture

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/format/rtpmpeg4audio"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/mpeg4audio"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/opus"
	"github.com/pion/rtp"

	"watchd/internal/native/av"
)

// The sample rates that are believed, in Hz. G.711 has the least, unless it says otherwise.
const leastRate, mostRate = 8000, 96000

// soundTrack is what watchd needs to know of an audio track.
type soundTrack struct {
	format      SoundFormat
	payloadType uint8
	control     string
	aac         *rtpmpeg4audio.Decoder
}

// soundOf returns the first audio track in G.711, AAC or Opus that is wanted, or nil.
// An ONVIF camera marks its back channel as sendonly, from the client's side.
func soundOf(sections []section, wanted func(track *soundTrack, sendOnly bool) bool) *soundTrack {
	for _, s := range sections {
		if len(s.fields) < 3 || !strings.EqualFold(s.fields[0], "audio") || strings.Contains(s.fields[2], "SAVP") {
			continue
		}
		for _, payloadType := range s.payloadTypes() {
			if track := s.sound(payloadType); track != nil && wanted(track, s.has("sendonly")) {
				return track
			}
		}
	}
	return nil
}

// microphoneOf returns the track to listen to. Some relays mark that as sendonly too, from their own side.
func microphoneOf(sections []section) *soundTrack {
	return cmp.Or(soundOf(sections, func(_ *soundTrack, sendOnly bool) bool { return !sendOnly }), soundOf(sections, func(*soundTrack, bool) bool { return true }))
}

func (s section) sound(payloadType string) *soundTrack {
	number, err := strconv.ParseUint(payloadType, 10, 7)
	name, rate := s.encoding(payloadType)
	if rate = cmp.Or(rate, leastRate); err != nil || rate < leastRate || rate > mostRate {
		return nil
	}
	t := &soundTrack{format: SoundFormat{Rate: int(rate), Channels: 1}, payloadType: uint8(number), control: s.attribute("control", "")}
	if strings.HasSuffix(s.attribute("rtpmap", payloadType), "/2") {
		t.format.Channels = 2
	}
	switch strings.ToUpper(name) {
	case "PCMU":
		t.format.Codec = av.MuLaw
	case "PCMA":
		t.format.Codec = av.ALaw
	case "OPUS":
		t.format = SoundFormat{Codec: av.Opus, Rate: 48000, Channels: 2} // RFC 7587 fixes both
	case "MPEG4-GENERIC":
		if !t.readAAC(s.attribute("fmtp", payloadType)) {
			return nil
		}
	default:
		return nil
	}
	return t
}

// readAAC reads the parameters of RFC 3640, and reports whether they can be used.
func (t *soundTrack) readAAC(fmtp string) bool {
	parameters := map[string]string{}
	for parameter := range strings.SplitSeq(strings.ToLower(fmtp), ";") {
		key, value, _ := strings.Cut(strings.TrimSpace(parameter), "=")
		parameters[key] = value
	}
	bits := func(key string) int {
		n, _ := strconv.ParseUint(parameters[key], 10, 5) // one that is left out is 0
		return int(n)
	}
	raw, err := hex.DecodeString(parameters["config"])
	var config mpeg4audio.AudioSpecificConfig
	if err != nil || config.Unmarshal(raw) != nil || bits("sizelength") == 0 {
		return false
	}
	t.format.Codec, t.format.Config = av.AAC, string(raw)
	t.aac = &rtpmpeg4audio.Decoder{SizeLength: bits("sizelength"), IndexLength: bits("indexlength"), IndexDeltaLength: bits("indexdeltalength")}
	return t.aac.Init() == nil
}

// description returns the track's part of a faultless description. As for video, it names no codec.
func (t *soundTrack) description() []byte {
	return fmt.Appendf(nil, "m=audio 0 RTP/AVP %d\r\na=rtpmap:%[1]d audio/%d\r\na=control:%s\r\n", t.payloadType, t.format.Rate, t.control)
}

// unpack returns the frames that a packet completes, with times that count from the first of them.
func (t *soundTrack) unpack(p *rtp.Packet) (sounds []Sound) {
	frames := [][]byte{p.Payload}
	if t.aac != nil {
		frames, _ = t.aac.Decode(p) // a damaged packet is silence
	}
	var at time.Duration
	for _, frame := range frames {
		if len(frame) == 0 {
			continue
		}
		samples := int64(len(frame) / t.format.Channels)
		switch t.format.Codec {
		case av.AAC:
			samples = mpeg4audio.SamplesPerAccessUnit
		case av.Opus:
			samples = opus.PacketDuration2(frame)
		}
		sounds = append(sounds, Sound{Format: &t.format, Data: bytes.Clone(frame), Time: at, Duration: t.format.Length(samples)})
		at += t.format.Length(samples)
	}
	return sounds
}
