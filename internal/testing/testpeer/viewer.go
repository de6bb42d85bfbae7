package testpeer

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/webrtc/v4"
)

// View is a WebRTC viewer that decodes nothing, so that many fit on a small machine.
// It asks for video and labels as the page does, and returns once a whole frame has come.
// post exchanges an offer for its answer. The viewer stays until ctx ends.
func View(ctx context.Context, patience time.Duration, post func(offer string) ([]byte, error)) error {
	var settings webrtc.SettingEngine
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetIPFilter(net.IP.IsLoopback)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	peer, err := webrtc.NewAPI(webrtc.WithSettingEngine(settings)).NewPeerConnection(webrtc.Configuration{})
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = peer.Close() })
	frames := make(chan struct{}, 1)
	peer.OnTrack(func(track *webrtc.TrackRemote, _ *webrtc.RTPReceiver) {
		for packet, _, err := track.ReadRTP(); err == nil; packet, _, err = track.ReadRTP() {
			if packet.Marker && len(frames) == 0 {
				frames <- struct{}{}
			}
		}
	})
	if err := negotiate(peer, post); err != nil {
		return err
	}
	select {
	case <-frames:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(patience):
		return errors.New("a viewer got no video")
	}
}

func negotiate(peer *webrtc.PeerConnection, post func(offer string) ([]byte, error)) error {
	if _, err := peer.CreateDataChannel("labels", &webrtc.DataChannelInit{Ordered: new(false), MaxRetransmits: new(uint16(0))}); err != nil {
		return err
	}
	if _, err := peer.AddTransceiverFromKind(webrtc.RTPCodecTypeVideo, webrtc.RTPTransceiverInit{Direction: webrtc.RTPTransceiverDirectionRecvonly}); err != nil {
		return err
	}
	offer, err := peer.CreateOffer(nil)
	if err != nil {
		return err
	}
	if err := peer.SetLocalDescription(offer); err != nil {
		return err
	}
	answer, err := post(offer.SDP)
	if err != nil {
		return err
	}
	return peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: string(answer)})
}
