package capture

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/g711"
	"github.com/pion/rtp"

	"watchd/internal/native/av"
)

const (
	// SpeakerRate is the samples in a second that a Speaker takes.
	SpeakerRate = 8000
	// speakerFrame is the samples in one packet: 20 ms, which every camera takes.
	speakerFrame = SpeakerRate / 50
)

// ErrNoSpeaker says that a source cannot be talked through.
var ErrNoSpeaker = errors.New("has no ONVIF back channel in G.711, so it cannot be talked through")

// Speaker plays sound at a camera, through its ONVIF back channel. It has a connection of its own, so it cannot disturb the video.
type Speaker struct {
	session *rtspSession
	guard   *guard
	header  rtp.Header
	waiting []byte // big-endian samples that do not fill a packet yet
}

// OpenSpeaker connects to a camera. The connection ends with ctx, or with Close.
func OpenSpeaker(ctx context.Context, source Source) (*Speaker, error) {
	camera, err := NewCamera(source)
	if err != nil {
		return nil, err
	}
	feed, ok := camera.feed.(*rtspFeed)
	if !ok {
		return nil, fmt.Errorf("%s %w", camera, ErrNoSpeaker)
	}
	feed.guard = newGuard(camera.account)
	s := &rtspSession{rtspFeed: feed, sign: feed.signIn(), fail: func(error) {}}
	s.client = s.newClient(false)
	s.client.RequestBackChannels, s.client.OnResponse = true, s.replyToSpeaker
	if err := s.client.Start(); err != nil {
		feed.guard.close()
		return nil, feed.explain(err)
	}
	context.AfterFunc(ctx, s.client.Close)
	speaker := &Speaker{session: s, guard: feed.guard}
	if err = s.run(s.describeSpeaker, s.setUp, s.playSpeaker); err == nil {
		speaker.header = rtp.Header{Version: 2, Marker: true, PayloadType: s.sound.payloadType, SequenceNumber: uint16(rand.Uint32()), Timestamp: rand.Uint32()}
		return speaker, nil
	}
	speaker.Close()
	switch status := statusOf(err); {
	case errors.Is(err, ErrNoSpeaker), status == base.StatusOptionNotSupported:
		return nil, feed.errorf("%w", ErrNoSpeaker)
	case status != 0:
		return nil, feed.refusal(int(status))
	}
	return nil, feed.explain(err)
}

// replyToSpeaker leaves only the back channel in a description.
func (s *rtspSession) replyToSpeaker(reply *base.Response) {
	if !s.mend(reply) {
		return
	}
	s.sound = soundOf(s.offer, func(t *soundTrack, sendOnly bool) bool {
		return sendOnly && (t.format.Codec == av.MuLaw || t.format.Codec == av.ALaw) && t.format.Rate == SpeakerRate && t.format.Channels == 1
	})
	if s.sound != nil {
		reply.Header["Content-Type"], reply.Body = sdpType, append([]byte(descriptionHead), s.sound.description()...)
	}
}

func (s *rtspSession) describeSpeaker() error {
	described, _, err := s.client.Describe((*base.URL)(s.url))
	switch {
	case s.offer != nil && s.sound == nil:
		return ErrNoSpeaker
	case err != nil:
		return err
	}
	s.media = described.Medias[0]
	if address, _ := s.media.URL(s.base); address == nil {
		return ErrNoSpeaker
	}
	s.media.IsBackChannel = true
	return nil
}

func (s *rtspSession) playSpeaker() error {
	_, err := s.client.Play(nil)
	return err
}

// Write plays one channel of 16-bit little-endian samples at SpeakerRate. They should come at the pace of speech.
func (s *Speaker) Write(pcm []byte) (int, error) {
	if len(pcm)%2 != 0 {
		return 0, errors.New("sound must come in whole 16-bit samples")
	}
	for i := 0; i < len(pcm); i += 2 {
		if s.waiting = append(s.waiting, pcm[i+1], pcm[i]); len(s.waiting) < 2*speakerFrame {
			continue
		}
		encode := g711.Mulaw(s.waiting).Marshal
		if s.session.sound.format.Codec == av.ALaw {
			encode = g711.Alaw(s.waiting).Marshal
		}
		payload, _ := encode() // only an odd length fails
		if err := s.session.client.WritePacketRTP(s.session.media, &rtp.Packet{Header: s.header, Payload: payload}); err != nil {
			return i, s.session.explain(err)
		}
		s.waiting, s.header.Marker = s.waiting[:0], false
		s.header.SequenceNumber++
		s.header.Timestamp += speakerFrame
	}
	return len(pcm), nil
}

// Close ends the connection.
func (s *Speaker) Close() {
	s.session.client.Close()
	s.guard.close()
}
