package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/pion/rtp"
)

const (
	// answerTimeout allows for a relay that takes up to 10 s to wake its own camera.
	answerTimeout = 12 * time.Second
	// mostUnusable is how many packets in a row may be of an unknown payload type, or fail to decrypt.
	mostUnusable = 50
)

var (
	errTransport   = errors.New("answers with another transport than was asked for, both for TCP and for UDP")
	errCodec       = errors.New("offers no H.264, H.265 or MJPEG video at that path")
	errControl     = errors.New("gives its video a control address that is malformed")
	errInterleaved = errors.New("sends H.265 out of decoding order (sprop-max-don-diff), which watchd cannot read; choose H.264 in its settings")
	errPayload     = errors.New("sends other payload types than it announces")
)

var sdpType = base.HeaderValue{"application/sdp"}

// rtspFeed is an RTSP or RTSPS camera.
type rtspFeed struct {
	remote
	udp, audio bool
	// soundRefused says that the last connection was refused its sound.
	soundRefused bool
	// tracks is what the last description offered. It is read once play has returned.
	tracks []string
	// answered says whether the last play got any RTSP reply.
	answered bool
	// payloadType, if set, is what the camera was seen to send in place of what it announces.
	payloadType *uint8
}

func (f *rtspFeed) play(ctx context.Context, emit func(Packet)) error {
	f.answered = false
	udp := f.udp
	err := f.playOver(ctx, udp, emit)
	if wrongTransport(err) {
		udp = !udp
		err = f.playOver(ctx, udp, emit)
	}
	if errors.Is(err, errPayload) {
		err = f.playOver(ctx, udp, emit)
	}
	switch {
	case wrongTransport(err):
		return f.errorf("%w", errTransport)
	case statusOf(err) != 0:
		return f.refusal(int(statusOf(err)))
	case errors.Is(err, errCodec) && f.tracks != nil:
		return f.errorf("%w, only %s; choose one of those in its settings", errCodec, f.scrub(strings.Join(f.tracks, ", ")))
	case errors.Is(err, errCodec), errors.Is(err, errControl), errors.Is(err, errInterleaved), errors.Is(err, errPayload), errors.Is(err, errEncrypted):
		return f.errorf("%w", err)
	case errors.Is(err, liberrors.ErrClientRequestTimedOut{}):
		err = context.DeadlineExceeded
	}
	switch err = f.explain(err); {
	case !f.answered && errors.Is(err, errUnreadable):
		return f.errorf("does not speak RTSP on that port; the usual one is 554")
	case !f.answered && (errors.Is(err, errClosed) || errors.Is(err, errNoAnswer)):
		return fmt.Errorf("%w; check that this is its %s port", err, strings.ToUpper(f.url.Scheme))
	}
	return err
}

// rtspSession is one connection to the camera.
type rtspSession struct {
	*rtspFeed
	client *gortsplib.Client
	sign   *signIn // gortsplib's own lacks qop, so it is given no password
	emit   func(Packet)
	fail   context.CancelCauseFunc

	request  *base.Request // the last one sent
	offer    []section     // nil until a description has come
	track    *videoTrack
	base     *base.URL
	media    *description.Media
	units    *assembler
	secret   *decrypter
	unusable atomic.Int32
	started  bool   // video has come
	sequence uint16 // of its last packet

	sound      *soundTrack // nil unless there is one to listen to, or to talk through
	soundMedia *description.Media
}

func (f *rtspFeed) playOver(ctx context.Context, udp bool, emit func(Packet)) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	s := &rtspSession{rtspFeed: f, sign: f.signIn(), emit: emit, fail: fail}
	s.client = s.newClient(udp)
	if err := s.client.Start(); err != nil {
		return err
	}
	defer s.client.Close()
	defer context.AfterFunc(ctx, s.client.Close)()

	err := s.run(s.describe, s.setUp, s.start)
	if err == nil {
		err = s.client.Wait()
	}
	return cmp.Or(context.Cause(ctx), err)
}

// run takes each step, signing in as the camera asks, until one fails.
func (s *rtspSession) run(steps ...func() error) error {
	for _, step := range steps {
		var err error
		s.sign.attempt(func() (admitted, challenged bool) {
			err = step()
			return err == nil, statusOf(err) == base.StatusUnauthorized
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *rtspSession) describe() error {
	described, _, err := s.client.Describe((*base.URL)(s.url))
	switch {
	case s.track == nil && (err == nil || len(s.offer) > 1):
		return errCodec
	case err != nil:
		return err
	case s.track.interleaved:
		return errInterleaved
	}
	s.media, s.soundMedia = described.Medias[0], described.Medias[len(described.Medias)-1]
	// gortsplib gives neither an address nor an error for a malformed control attribute.
	if address, _ := s.media.URL(s.base); address == nil {
		return errControl
	}
	if s.track.crypto != "" {
		s.secret, err = newDecrypter(s.track.crypto)
	}
	s.units = newAssembler(s.track, s.emit)
	return err
}

func (s *rtspSession) setUp() error {
	_, err := s.client.Setup(s.base, s.media, 0, 0)
	if err == nil && s.soundMedia != nil {
		s.listen()
	}
	return err
}

func (s *rtspSession) start() error {
	if header := (&rtp.Packet{Header: rtp.Header{PayloadType: s.track.payloadType}}); s.secret == nil { // or else the reports are encrypted too
		s.units.taken = func(stamp uint32) time.Time {
			header.Timestamp = stamp
			taken, _ := s.client.PacketNTP(s.media, header)
			return taken
		}
	}
	s.client.OnPacketRTP(s.media, s.media.Formats[0], s.receive)
	_, err := s.client.Play(nil)
	return err
}

func (s *rtspSession) receive(p *rtp.Packet) {
	if s.secret != nil {
		p = s.secret.decrypt(p)
	}
	if p != nil {
		s.unusable.Store(0)
		if s.started && p.SequenceNumber != s.sequence+1 {
			s.units.lose()
		}
		s.started, s.sequence = true, p.SequenceNumber
		s.units.add(p)
		return
	}
	s.units.lose()
	if s.unusable.Add(1) == mostUnusable {
		s.fail(errEncrypted)
	}
}

// skipped is told of each packet that gortsplib cannot use.
func (s *rtspSession) skipped(err error) {
	if unknown := (liberrors.ErrClientRTPPacketUnknownPayloadType{}); errors.As(err, &unknown) {
		if s.unusable.Add(1) == mostUnusable {
			s.payloadType = &unknown.PayloadType
			s.fail(errPayload)
		}
	}
}

// mend sees each reply before gortsplib does, and reports whether it is a description.
func (s *rtspSession) mend(reply *base.Response) bool {
	s.answered = true
	if reply.StatusCode == base.StatusUnauthorized {
		s.sign.challenged(reply.Header["WWW-Authenticate"])
	}
	mendReply(s.request, reply)
	if s.request.Method != base.Describe || reply.StatusCode != base.StatusOK {
		return false
	}
	s.offer = sectionsOf(reply.Body)
	s.base = baseOf(s.request.URL, s.offer[0].attribute("control", ""), reply.Header["Content-Base"])
	s.base.User = nil
	delete(reply.Header, "Content-Base")
	return true
}

// reply leaves in a description only the tracks that will be played.
func (s *rtspSession) reply(reply *base.Response) {
	if !s.mend(reply) {
		return
	}
	s.tracks, s.track = tracksOf(s.offer), videoOf(s.offer)
	if s.track == nil {
		return
	}
	if s.payloadType != nil {
		s.track.payloadType = *s.payloadType
	}
	reply.Header["Content-Type"], reply.Body = sdpType, s.track.description()
	if s.audio && !s.soundRefused && !s.track.secure && s.track.crypto == "" {
		s.sound = microphoneOf(s.offer)
	}
	if s.soundRefused = false; s.sound != nil {
		reply.Body = append(reply.Body, s.sound.description()...)
	}
}

func (s *rtspSession) newClient(udp bool) *gortsplib.Client {
	protocol := gortsplib.ProtocolTCP
	if udp {
		protocol = gortsplib.ProtocolUDP
	}
	return &gortsplib.Client{
		Scheme: s.url.Scheme, Host: s.url.Host, Protocol: &protocol, DialContext: tidily(s.dial, false), DialTLSContext: tidily(s.dialTLS, false),
		ReadTimeout: answerTimeout, WriteTimeout: dialTimeout, UserAgent: "watchd",
		OnRequest: func(request *base.Request) {
			s.request = request
			if header := s.sign.authorization(string(request.Method), request.URL.String()); header != "" {
				request.Header["Authorization"] = base.HeaderValue{header}
			}
		},
		OnResponse: s.reply,
		// gortsplib answers a camera's OPTIONS, and hangs up at its other keep-alives and notices.
		OnServerRequest: func(request *base.Request) {
			if request.Method != base.Teardown {
				request.Method = base.Options
			}
		},
		// This does not say which track lost them, so receive looks at the sequence numbers.
		OnPacketsLost: func(uint64) {},
		// By default these print. A packet that cannot be parsed counts as lost.
		OnDecodeError:     s.skipped,
		OnTransportSwitch: func(error) {},
	}
}

func statusOf(err error) base.StatusCode {
	var bad liberrors.ErrClientBadStatusCode
	errors.As(err, &bad)
	return bad.Code
}

func wrongTransport(err error) bool {
	return statusOf(err) == base.StatusUnsupportedTransport ||
		errors.Is(err, liberrors.ErrClientServerRequestedTCP{}) || errors.Is(err, liberrors.ErrClientServerRequestedUDP{})
}
