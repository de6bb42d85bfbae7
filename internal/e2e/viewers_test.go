package e2e

import (
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/webrtc/v4"
	"github.com/stretchr/testify/require"
)

// watch joins a camera over WebRTC, and returns once video arrives. It decodes nothing, so many fit on a small machine.
func (d *daemon) watch(camera string) (leave func()) {
	d.Helper()
	var settings webrtc.SettingEngine
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetIPFilter(net.IP.IsLoopback)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	peer, err := webrtc.NewAPI(webrtc.WithSettingEngine(settings)).NewPeerConnection(webrtc.Configuration{})
	require.NoError(d, err)
	leave = func() { _ = peer.Close() }
	d.Cleanup(leave)
	playing := make(chan struct{})
	peer.OnTrack(func(*webrtc.TrackRemote, *webrtc.RTPReceiver) { close(playing) })
	_, err = peer.AddTransceiverFromKind(webrtc.RTPCodecTypeVideo, webrtc.RTPTransceiverInit{Direction: webrtc.RTPTransceiverDirectionRecvonly})
	require.NoError(d, err)
	offer, err := peer.CreateOffer(nil)
	require.NoError(d, err)
	require.NoError(d, peer.SetLocalDescription(offer))

	request, err := http.NewRequestWithContext(d.Context(), http.MethodPost, d.url+"/api/cameras/"+camera+"/webrtc", strings.NewReader(offer.SDP))
	require.NoError(d, err)
	request.Header = http.Header{"Authorization": {"Bearer " + d.token}, "Content-Type": {"application/sdp"}}
	response, err := http.DefaultClient.Do(request)
	require.NoError(d, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(d, err)
	require.NoError(d, peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: string(answer)}))
	select {
	case <-playing:
	case <-time.After(patience):
		d.Fatal("a viewer got no video")
	}
	return leave
}

// BenchmarkTenViewers reports the mean number of encoders and viewers over five seconds, once ten have met a key frame.
func BenchmarkTenViewers(b *testing.B) {
	d := start(b, benchConfig(b, likeACamera))
	for range 10 {
		d.watch("hall")
	}
	d.await("hall", "the encoder to stop", func(s status) bool { return s.Encoders == 0 })
	var encoders, viewers, looks float64
	for b.Loop() {
		for range 50 {
			time.Sleep(100 * time.Millisecond)
			s := d.await("hall", "video", online)
			encoders, viewers, looks = encoders+float64(s.Encoders), viewers+float64(s.Viewers), looks+1
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(encoders/looks, "encoders")
	b.ReportMetric(viewers/looks, "viewers")
}
