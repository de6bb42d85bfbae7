package stream

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/pion/rtp/codecs"
	"github.com/pion/webrtc/v4"
)

const (
	// connectTimeout frees the place of a player that never gets through.
	connectTimeout = 10 * time.Second
	// payloadSize leaves room for the headers within IPv6's smallest packet, which VPNs use.
	payloadSize = 1180
	// maxUnsentLabels is how many bytes of messages may wait for a slow player.
	maxUnsentLabels = 64 << 10
)

// session is one player's WebRTC connection.
type session struct {
	viewer *viewer
	peer   *webrtc.PeerConnection
	track  *webrtc.TrackLocalStaticRTP
	sender *webrtc.RTPSender
	sound  *soundSender // nil unless the viewer listens
	labels atomic.Pointer[webrtc.DataChannel]

	connected, ended chan struct{}
	payloader        codecs.H264Payloader
	sequence         uint16
}

func (s *session) negotiate(offer string) (answer string, err error) {
	s.connected, s.ended = make(chan struct{}), make(chan struct{})
	connect, end := sync.OnceFunc(func() { close(s.connected) }), sync.OnceFunc(func() { close(s.ended) })
	s.peer.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		switch state {
		case webrtc.PeerConnectionStateConnected:
			connect()
		case webrtc.PeerConnectionStateFailed, webrtc.PeerConnectionStateClosed:
			end()
		default: // a disconnected player may come back
		}
	})
	s.peer.OnDataChannel(s.labels.Store)

	if s.track, err = webrtc.NewTrackLocalStaticRTP(h264Codec, "video", "watchd"); err != nil {
		return "", err
	}
	if s.sender, err = s.peer.AddTrack(s.track); err != nil {
		return "", err
	}
	if s.viewer.listens {
		if s.sound, err = newSoundSender(s.peer); err != nil {
			return "", err
		}
	}
	if err := s.peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: offer}); err != nil {
		return "", fmt.Errorf("%w: %w", ErrOffer, err)
	}
	gathered := webrtc.GatheringCompletePromise(s.peer)
	description, err := s.peer.CreateAnswer(nil)
	// pion answers an offer without a codec in common too, by turning the video down.
	if err == nil && !strings.Contains(strings.ToUpper(description.SDP), " H264/") {
		err = errors.New("it must ask to receive H.264 video")
	}
	if err == nil {
		err = s.peer.SetLocalDescription(description)
	}
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrOffer, err)
	}
	select {
	case <-gathered: // at once without TURN: the one socket is already open
	case <-time.After(gatherPatience):
	}
	return s.peer.LocalDescription().SDP, nil
}

// run serves the player until either side has had enough, and closes the session.
func (s *session) run(ctx context.Context) {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer s.close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	helpers.Go(s.readFeedback)
	helpers.Go(func() {
		<-s.ended
		cancel()
	})
	select {
	case <-s.connected:
	case <-time.After(connectTimeout):
		return
	case <-ctx.Done():
		return
	}
	for {
		it, err := s.viewer.next(ctx)
		if err != nil {
			return
		}
		switch {
		case it.sounds != nil:
			s.sound.send(it.sounds)
		case it.labels != nil:
			s.sendLabels(it.labels)
		case s.sendPicture(it.picture) != nil:
			s.viewer.restart()
		case s.sound != nil:
			s.sound.report(s.peer, s.sender, it.time)
		}
	}
}

func (s *session) close() {
	s.viewer.leave()
	if s.sound != nil {
		s.sound.converter.Close()
	}
	_ = s.peer.Close() // the player may be gone already
}

// readFeedback drives retransmission, and answers a lost picture with a key picture.
func (s *session) readFeedback() {
	buffer := make([]byte, 1500)
	for {
		n, attributes, err := s.sender.Read(buffer)
		if err != nil {
			return
		}
		packets, _ := attributes.GetRTCPPackets(buffer[:n]) // what cannot be parsed asks for nothing
		for _, packet := range packets {
			switch packet.(type) {
			case *rtcp.PictureLossIndication, *rtcp.FullIntraRequest:
				s.viewer.restart()
			}
		}
	}
}

// sendLabels may drop a message: the next one replaces it.
func (s *session) sendLabels(message []byte) {
	if channel := s.labels.Load(); channel != nil && channel.BufferedAmount() < maxUnsentLabels {
		_ = channel.SendText(string(message))
	}
}

func (s *session) sendPicture(p picture) error {
	annexB, err := h264.AnnexB(p.nalus).Marshal()
	if err != nil {
		return err
	}
	payloads := s.payloader.Payload(payloadSize, annexB)
	for i, payload := range payloads {
		s.sequence++
		header := rtp.Header{Version: 2, SequenceNumber: s.sequence, Timestamp: uint32(ticks(p.time)), Marker: i == len(payloads)-1}
		if err := s.track.WriteRTP(&rtp.Packet{Header: header, Payload: payload}); err != nil {
			return err
		}
	}
	return nil
}
