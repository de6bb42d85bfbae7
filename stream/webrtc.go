package stream

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"
)

// ErrOffer marks an offer that cannot be answered.
var ErrOffer = errors.New("the WebRTC offer is unusable")

// h264Codec is the one profile that every browser offers. Their decoders read the
// true profile from the stream, so Main and High play under it too.
var h264Codec = webrtc.RTPCodecCapability{
	MimeType:    webrtc.MimeTypeH264,
	ClockRate:   clockRate,
	SDPFmtpLine: "level-asymmetry-allowed=1;packetization-mode=1;profile-level-id=42e01f",
}

// socketBuffer takes the key pictures of several viewers at once. The kernel may grant less.
const socketBuffer = 4 << 20

// WebRTC serves any number of Streams on one UDP port.
type WebRTC struct {
	apis    map[manner]*webrtc.API
	mux     ice.UDPMux
	port    int
	running sync.WaitGroup

	mu       sync.Mutex
	sessions map[string]context.CancelFunc // nil once closed
}

// NewWebRTC serves on conn, which Close closes. Without TURN it is an ICE-lite agent: it answers
// those who reach it, and contacts no address that an offer names.
func NewWebRTC(conn *net.UDPConn) (*WebRTC, error) {
	quiet := &logging.DefaultLoggerFactory{Writer: io.Discard}
	if err := conn.SetWriteBuffer(socketBuffer); err != nil {
		return nil, fmt.Errorf("setting up WebRTC: %w", err)
	}
	mux := webrtc.NewICEUDPMux(quiet.NewLogger("ice"), conn)
	settings := webrtc.SettingEngine{LoggerFactory: quiet}
	settings.SetICEUDPMux(mux)
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	settings.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6})
	w := &WebRTC{apis: map[manner]*webrtc.API{}, mux: mux, port: conn.LocalAddr().(*net.UDPAddr).Port, sessions: map[string]context.CancelFunc{}}
	for _, m := range []manner{{false, false}, {false, true}, {true, false}, {true, true}} {
		api, err := m.api(settings)
		if err != nil {
			return nil, fmt.Errorf("setting up WebRTC: %w", err)
		}
		w.apis[m] = api
	}
	return w, nil
}

// manner is how a session is served. Without sound, an offer's audio is turned down, so that no player waits for it.
type manner struct{ relayed, sound bool }

func (m manner) api(settings webrtc.SettingEngine) (*webrtc.API, error) {
	media, interceptors := &webrtc.MediaEngine{}, &interceptor.Registry{}
	err := errors.Join(
		media.RegisterCodec(webrtc.RTPCodecParameters{RTPCodecCapability: h264Codec, PayloadType: 96}, webrtc.RTPCodecTypeVideo),
		webrtc.ConfigureNack(media, interceptors),
	)
	if m.sound { // the session makes its own reports
		err = errors.Join(err, media.RegisterCodec(webrtc.RTPCodecParameters{RTPCodecCapability: opusCodec, PayloadType: 111}, webrtc.RTPCodecTypeAudio))
	} else {
		err = errors.Join(err, webrtc.ConfigureRTCPReports(interceptors))
	}
	settings.SetLite(!m.relayed) // a lite agent has no relay
	return webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(media), webrtc.WithInterceptorRegistry(interceptors)), err
}

// Answer starts a session that shows s, and returns its id and the SDP answer, with every candidate.
// The session lasts until Hangup, until ctx ends, or until the player or the Stream goes away.
// With Beside, the boxes go to a data channel that the offer opens. An offer of Opus gets any sound.
func (w *WebRTC) Answer(ctx context.Context, s *Stream, overlay Overlay, offer string, reach Reach) (id, answer string, err error) {
	v, err := s.join(overlay, strings.Contains(strings.ToLower(offer), " opus/48000"))
	if err != nil {
		return "", "", err
	}
	peer, err := w.apis[manner{relayed: len(reach.TURN) > 0, sound: v.listens}].NewPeerConnection(webrtc.Configuration{ICEServers: reach.TURN})
	if err != nil {
		v.leave()
		return "", "", err
	}
	session := &session{viewer: v, peer: peer}
	if answer, err = session.negotiate(offer); err == nil {
		id, err = w.start(ctx, session)
	}
	if err != nil {
		session.close()
		return "", "", err
	}
	return id, reach.announce(answer, w.port), nil
}

func (w *WebRTC) start(ctx context.Context, s *session) (id string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.sessions == nil {
		return "", ErrClosed
	}
	ctx, cancel := context.WithCancel(ctx)
	id = rand.Text()
	w.sessions[id] = cancel
	w.running.Go(func() {
		s.run(ctx)
		w.Hangup(id)
	})
	return id, nil
}

// Hangup ends a session, and reports whether there was one with this id.
func (w *WebRTC) Hangup(id string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	cancel, found := w.sessions[id]
	if found {
		cancel()
		delete(w.sessions, id)
	}
	return found
}

// Close ends every session, and waits for them.
func (w *WebRTC) Close() error {
	w.mu.Lock()
	for _, cancel := range w.sessions {
		cancel()
	}
	w.sessions = nil
	w.mu.Unlock()
	w.running.Wait()
	return w.mux.Close()
}
