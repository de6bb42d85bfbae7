package capture

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/pion/rtp"
)

// answerTimeout allows for a relay that takes up to 10 s to wake its own camera.
const answerTimeout = 12 * time.Second

var (
	errTransport = errors.New("answers with another transport than was asked for, both for TCP and for UDP")
	errCodec     = errors.New("offers no H.264, H.265 or MJPEG video at that path")
)

// rtspFeed is an RTSP or RTSPS camera.
type rtspFeed struct {
	remote
	udp bool
	// tracks is what the last description offered. It is read once play has returned.
	tracks []string
	// answered says whether the last play got any RTSP reply.
	answered bool
}

func (f *rtspFeed) play(ctx context.Context, emit func(Packet)) error {
	f.answered = false
	err := f.playOver(ctx, f.udp, emit)
	if wrongTransport(err) {
		err = f.playOver(ctx, !f.udp, emit)
	}
	switch {
	case wrongTransport(err):
		return f.errorf("%w", errTransport)
	case statusOf(err) != 0:
		return f.refusal(int(statusOf(err)))
	case errors.Is(err, errCodec):
		return f.errorf("%w", errCodec)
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

func (f *rtspFeed) playOver(ctx context.Context, udp bool, emit func(Packet)) error {
	// gortsplib's own sign-in lacks qop, so it is given no password.
	sign := &signIn{username: f.username, password: f.password}
	client := f.client(udp, sign)
	units := &assembler{emit: emit}
	client.OnPacketsLost = func(uint64) { units.lose() }
	if err := client.Start(); err != nil {
		return err
	}
	defer client.Close()
	defer context.AfterFunc(ctx, client.Close)()

	var (
		session *description.Session
		media   *description.Media
	)
	for _, step := range []func() error{
		func() (err error) {
			session, _, err = client.Describe((*base.URL)(f.url))
			return err
		},
		func() (err error) {
			if media, err = units.choose(session); err == nil {
				_, err = client.Setup(session.BaseURL, media, 0, 0)
			}
			return err
		},
		func() error {
			header := &rtp.Packet{Header: rtp.Header{PayloadType: units.track.PayloadType()}}
			units.taken = func(stamp uint32) time.Time {
				header.Timestamp = stamp
				taken, _ := client.PacketNTP(media, header)
				return taken
			}
			client.OnPacketRTP(media, units.track, units.add)
			_, err := client.Play(nil)
			return err
		},
	} {
		var err error
		sign.attempt(func() bool {
			err = step()
			return statusOf(err) == base.StatusUnauthorized
		})
		if err != nil {
			return err
		}
	}
	return client.Wait()
}

func (f *rtspFeed) client(udp bool, sign *signIn) *gortsplib.Client {
	protocol := gortsplib.ProtocolTCP
	if udp {
		protocol = gortsplib.ProtocolUDP
	}
	return &gortsplib.Client{
		Scheme: f.url.Scheme, Host: f.url.Host, Protocol: &protocol, DialContext: f.dial, DialTLSContext: f.dialTLS,
		ReadTimeout: answerTimeout, WriteTimeout: dialTimeout, UserAgent: "watchd",
		OnRequest: func(request *base.Request) {
			if header := sign.authorization(string(request.Method), request.URL.String()); header != "" {
				request.Header["Authorization"] = base.HeaderValue{header}
			}
		},
		OnResponse: func(response *base.Response) {
			f.answered = true
			if response.StatusCode == base.StatusUnauthorized {
				sign.challenged(response.Header["WWW-Authenticate"])
			}
			if tracks := tracksOf(response.Body); tracks != nil {
				f.tracks = tracks
			}
			response.Body = mendSDP(response.Body)
		},
		// By default these print. A packet that cannot be parsed counts as lost.
		OnDecodeError:     func(error) {},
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
