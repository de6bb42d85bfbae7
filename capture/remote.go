package capture

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// dialTimeout allows for two lost SYN packets.
const dialTimeout = 5 * time.Second

// ErrPassword is matched by the error of a camera that refuses to let watchd sign in.
var ErrPassword = errors.New("refused the password")

var (
	errRedirected  = errors.New("redirects to another host, or away from encryption; if you trust that address, make it the source")
	errUnreachable = errors.New("is unreachable")
	errEnded       = errors.New("ended its stream")
	errClosed      = errors.New("closed the connection")
	errNoAnswer    = errors.New("does not answer")
	errHandshake   = errors.New("shares no way to encrypt with watchd, which needs TLS 1.2 or later with AES or ChaCha20")
	errUnreadable  = errors.New("cannot be read")
)

// ErrNoLogin says that a camera asks who is calling, and its source has no username.
var ErrNoLogin = errors.New("needs a username and password")

// IsOutage reports whether a Camera's error is one that a loss of power or of the network gives.
// Any other has its cause in the camera's settings, in watchd's, or in the video.
func IsOutage(err error) bool {
	return slices.ContainsFunc([]error{errUnreachable, errClosed, errNoAnswer, errEnded, errSilent, errStopped, errUnplugged}, func(outage error) bool {
		return errors.Is(err, outage)
	})
}

// remote is a camera on the network.
type remote struct {
	url                *url.URL // without the username and password
	username, password string
	tls                *tls.Config
	guard              *guard // set while a Camera runs
}

func (r remote) signIn() *signIn {
	return &signIn{username: r.username, password: r.password, guard: r.guard}
}

// String leaves the path out, because some cameras take their password there.
func (r remote) String() string {
	return r.url.Scheme + "://" + r.url.Host
}

// dial connects to the camera's host only, so that a redirection cannot take the password elsewhere.
func (r remote) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if host, _, _ := net.SplitHostPort(address); !strings.EqualFold(host, r.url.Hostname()) {
		return nil, errRedirected
	}
	return (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
}

// dialTLS finishes the handshake within ctx. Left to gortsplib, that has no deadline and cannot be
// interrupted, so a hung camera would never be tried again, and would hold up a stop.
func (r remote) dialTLS(ctx context.Context, network, address string) (net.Conn, error) {
	plain, err := r.dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	config := r.tls.Clone()
	config.ServerName = r.url.Hostname()
	conn := tls.Client(plain, config)
	if err := conn.HandshakeContext(ctx); err != nil {
		_ = plain.Close()
		return nil, fmt.Errorf("%w: %w", errHandshake, err)
	}
	return conn, nil
}

// errorf returns an error whose sentence begins with the camera.
func (r remote) errorf(format string, args ...any) error {
	return fmt.Errorf("the camera at %s %w", r.url.Host, fmt.Errorf(format, args...))
}

// refusal explains a status code, which means the same in RTSP as in HTTP.
func (r remote) refusal(status int) error {
	switch {
	case status == http.StatusUnauthorized && r.username == "":
		return r.errorf("%w", ErrNoLogin)
	case status == http.StatusUnauthorized && r.password == "":
		return r.errorf("%w for %q, which is empty", ErrPassword, r.username)
	case status == http.StatusUnauthorized:
		return r.errorf("%w for %q", ErrPassword, r.username)
	case status == http.StatusForbidden:
		return r.errorf("forbids access (status 403); check the user's rights, and that the camera has not locked it out")
	case status == http.StatusBadRequest:
		return r.errorf("refused the request with status 400; check the path, and that the port is for %s://", r.url.Scheme)
	case status == http.StatusNotFound:
		return r.errorf("has no stream at that path (status 404)")
	}
	return r.errorf("refused the request with status %d; check the path", status)
}

// explain turns a library's error into one line for the user. It does not wrap err, which may hold secrets.
func (r remote) explain(err error) error {
	var (
		dns       *net.DNSError
		op        *net.OpError
		untrusted *tls.CertificateVerificationError
		changed   changedCertificateError
		record    tls.RecordHeaderError
	)
	switch {
	case errors.Is(err, errRedirected):
		return r.errorf("%w", errRedirected)
	case errors.As(err, &dns):
		return r.errorf("%w: its name cannot be resolved", errUnreachable)
	case errors.Is(err, syscall.ECONNREFUSED):
		return r.errorf("%w: connection refused; check the port, and that streaming is turned on", errUnreachable)
	case errors.As(err, &op) && op.Op == "dial":
		return r.errorf("%w: %s", errUnreachable, op.Err.Error())
	case errors.As(err, &untrusted):
		return r.errorf("has a certificate that is not trusted (%s); if it is the camera's own, set fingerprint: %s",
			r.scrub(untrusted.Err.Error()), fingerprint(untrusted.UnverifiedCertificates[0]))
	case errors.As(err, &changed):
		return r.errorf("%w", changed)
	case errors.As(err, &record):
		return r.errorf("does not use encryption on that port")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return r.errorf("%w", errClosed)
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, context.DeadlineExceeded):
		return r.errorf("%w", errNoAnswer)
	case errors.Is(err, errHandshake):
		return r.errorf("%s; update its firmware, or use its address without encryption", r.scrub(err.Error()))
	}
	return r.errorf("%w: %s", errUnreadable, r.scrub(err.Error()))
}
