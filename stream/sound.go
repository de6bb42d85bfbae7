package stream

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/ntp"
	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/pion/webrtc/v4"

	"watchd/capture"
	"watchd/internal/native/av"
)

const (
	// opusRate is the ticks in a second of Opus over RTP.
	opusRate = 48000
	// fallbackRate is the samples in a second of the fallback's sound, which is enough for speech.
	fallbackRate = 16000
	// reportEvery is how often a player is told which sound goes with which picture.
	reportEvery = 500 * time.Millisecond
)

var opusCodec = webrtc.RTPCodecCapability{MimeType: webrtc.MimeTypeOpus, ClockRate: opusRate, Channels: 2}

// CarrySound lets viewers ask for sound. It comes before the first of them joins.
func (s *Stream) CarrySound() { s.sound = true }

// WriteSounds passes on the sounds of a packet whose picture is not shown. WritePacket does both.
func (s *Stream) WriteSounds(packet capture.Packet) {
	if len(packet.Sounds) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for v := range s.viewers {
		if v.listens && v.state != idle {
			v.push(item{sounds: slices.Collect(packet.Heard())})
		}
	}
}

// soundSender is a session's audio track. Its sound is converted only while it lasts.
type soundSender struct {
	track     *webrtc.TrackLocalStaticRTP
	sender    *webrtc.RTPSender
	converter *av.SoundConverter
	sequence  uint16
	epoch     time.Time // of the video's clock
	reported  time.Time
}

func newSoundSender(peer *webrtc.PeerConnection) (_ *soundSender, err error) {
	s := &soundSender{}
	if s.track, err = webrtc.NewTrackLocalStaticRTP(opusCodec, "audio", "watchd"); err != nil {
		return nil, err
	}
	if s.sender, err = peer.AddTrack(s.track); err != nil {
		return nil, err
	}
	s.converter, err = av.NewSoundConverter(av.Opus, opusRate)
	return s, err
}

func (s *soundSender) stamp(at time.Duration) uint32 { return uint32(s.converter.Format().Samples(at)) }

func (s *soundSender) send(sounds []capture.Sound) {
	for _, heard := range sounds {
		for _, sound := range s.converter.Convert(heard) {
			s.sequence++
			header := rtp.Header{Version: 2, SequenceNumber: s.sequence, Timestamp: s.stamp(sound.Time)}
			_ = s.track.WriteRTP(&rtp.Packet{Header: header, Payload: sound.Data}) // the player hides a gap
		}
	}
}

// report ties both tracks to the video's clock, as a picture is sent. pion's own reports go by when each packet left.
func (s *soundSender) report(peer *webrtc.PeerConnection, video *webrtc.RTPSender, at time.Duration) {
	if time.Since(s.reported) < reportEvery {
		return
	}
	if s.reported = time.Now(); s.epoch.IsZero() {
		s.epoch = s.reported.Add(-at)
	}
	for sender, stamp := range map[*webrtc.RTPSender]uint32{video: uint32(ticks(at)), s.sender: s.stamp(at)} {
		for _, encoding := range sender.GetParameters().Encodings {
			report := rtcp.SenderReport{SSRC: uint32(encoding.SSRC), NTPTime: ntp.Encode(s.epoch.Add(at)), RTPTime: stamp}
			_ = peer.WriteRTCP([]rtcp.Packet{&report}) // another follows
		}
	}
}

// writePCM sends sounds beside the fallback's MP4 and not in it, where a gap in them would stop the picture.
func writePCM(ctx context.Context, socket Socket, converter *av.SoundConverter, sounds []capture.Sound) error {
	for _, heard := range sounds {
		for _, sound := range converter.Convert(heard) {
			message, _ := json.Marshal(map[string]any{"type": "sound", "ticks": ticks(sound.Time), "rate": fallbackRate, "samples": sound.Data}) // plain values
			if err := socket.WriteText(ctx, message); err != nil {
				return err
			}
		}
	}
	return nil
}
