package stream_test

import (
	"bytes"
	"net"
	"testing"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/pion/rtp/codecs"
	"github.com/pion/webrtc/v4"
	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/stream"
)

const patience = 20 * time.Second

func newServer(t *testing.T) *stream.WebRTC {
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	server, err := stream.NewWebRTC(conn)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	return server
}

// newPeer returns a player on loopback, and its offer to receive one kind of track.
func newPeer(t *testing.T, kind webrtc.RTPCodecType) (*webrtc.PeerConnection, string) {
	var settings webrtc.SettingEngine
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetIPFilter(net.IP.IsLoopback)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	peer, err := webrtc.NewAPI(webrtc.WithSettingEngine(settings)).NewPeerConnection(webrtc.Configuration{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, peer.Close()) })
	_, err = peer.AddTransceiverFromKind(kind, webrtc.RTPTransceiverInit{Direction: webrtc.RTPTransceiverDirectionRecvonly})
	require.NoError(t, err)
	offer, err := peer.CreateOffer(nil)
	require.NoError(t, err)
	require.NoError(t, peer.SetLocalDescription(offer))
	return peer, offer.SDP
}

func TestWHEPPlayersGetBoxesInThePictureAndAKeyPictureOnRequest(t *testing.T) {
	s, server := newSource(t), newServer(t)
	peer, offer := newPeer(t, webrtc.RTPCodecTypeVideo)
	packets := make(chan *rtp.Packet, 1<<12)
	peer.OnTrack(func(track *webrtc.TrackRemote, _ *webrtc.RTPReceiver) {
		for packet, _, err := track.ReadRTP(); err == nil; packet, _, err = track.ReadRTP() {
			packets <- packet
		}
	})
	id, answer, err := server.Answer(t.Context(), s.Stream, stream.BurnedIn, offer, stream.Reach{})
	require.NoError(t, err)
	require.NoError(t, peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: answer}))

	// nextKey plays on until a key picture has come, and returns it with its last packet.
	nextKey := func() ([]byte, *rtp.Packet) {
		var unit []byte
		var depacketizer codecs.H264Packet
		for timeout := time.After(patience); ; {
			select {
			case <-timeout:
				t.Fatal("no key picture")
			case <-time.After(frameStep):
				s.send(false)
			case packet := <-packets:
				data, err := depacketizer.Unmarshal(packet.Payload)
				require.NoError(t, err)
				if unit = append(unit, data...); packet.Marker && bytes.Contains(unit, []byte{0, 0, 1, 0x67}) {
					return unit, packet
				} else if packet.Marker {
					unit = nil
				}
			}
		}
	}
	unit, first := nextKey()
	require.Zero(t, first.Timestamp%frameTicks, "RTP time is the video's clock")
	var decoder capture.Decoder
	defer decoder.Close()
	require.NoError(t, decoder.Send(capture.Packet{Format: &capture.Format{Codec: capture.H264}, Data: unit, Key: true}))
	frame, err := decoder.Receive()
	require.NoError(t, err)
	require.Greater(t, frame.Image.YCbCrAt(2, 30).Y, uint8(128), "the box's left side")
	require.Less(t, frame.Image.YCbCrAt(16, 30).Y, uint8(32), "inside the box")

	require.NoError(t, peer.WriteRTCP([]rtcp.Packet{&rtcp.PictureLossIndication{MediaSSRC: first.SSRC}}))
	_, second := nextKey()
	require.Less(t, second.Timestamp-first.Timestamp, uint32(250*frameTicks), "sooner than the encoder's own next")

	require.True(t, server.Hangup(id))
	require.Eventually(t, func() bool {
		viewers, _ := s.Load()
		return viewers == 0
	}, patience, frameStep)
	s.send(false)
	require.Zero(t, s.encoders())
}

func TestOffersWithoutH264AreRefused(t *testing.T) {
	s, server := newSource(t), newServer(t)
	_, audio := newPeer(t, webrtc.RTPCodecTypeAudio)
	_, video := newPeer(t, webrtc.RTPCodecTypeVideo)
	for _, offer := range []string{audio, string(bytes.ReplaceAll([]byte(video), []byte("H264"), []byte("H263")))} {
		_, _, err := server.Answer(t.Context(), s.Stream, stream.Beside, offer, stream.Reach{})
		require.ErrorIs(t, err, stream.ErrOffer)
	}
	viewers, _ := s.Load()
	require.Zero(t, viewers)
}
