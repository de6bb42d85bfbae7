package daemon

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"go.uber.org/zap"

	"watchd/internal/config"
	"watchd/internal/web"
	"watchd/internal/web/access"
	"watchd/stream"
)

// stopPatience is how long replies under way may take once the daemon stops.
const stopPatience = time.Second

// storeEvery is how often a full disk is offered the address and the certificate again.
const storeEvery = 5 * time.Second

// port is the daemon's side of the network: its sockets, its certificate and its tokens.
type port struct {
	log         *zap.Logger
	config      func() *config.Config
	folder      string
	tokens      *access.Tokens
	listener    net.Listener
	webrtc      *stream.WebRTC
	certificate *access.Certificate // nil without TLS
	unstored    atomic.Bool         // publish has failed
}

// openPort needs the state folder to have been claimed.
func openPort(current func() *config.Config, log *zap.Logger, sockets net.ListenConfig) (_ *port, err error) {
	cfg := current()
	p := &port{log: log, config: current, folder: cfg.StateDir}
	if p.tokens, err = access.Recover(p.folder); err != nil {
		return nil, err
	}
	if p.listener, p.webrtc, err = listen(sockets, cfg.Listen, int(cfg.WebRTC.Port)); err != nil {
		return nil, err
	}
	switch {
	case !cfg.TLS.On(p.address().IP):
	case cfg.TLS.Certificate != "":
		p.certificate, err = access.LoadCertificate(cfg.TLS.Certificate, cfg.TLS.Key)
	default:
		if p.certificate, err = access.OwnCertificate(p.folder, cfg.Hosts()); err != nil && p.certificate != nil {
			log.Warn(err.Error())
			err = nil
		}
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	p.publish()
	return p, nil
}

// Close is for a port that never served.
func (p *port) Close() error {
	access.Withdraw(p.folder)
	return errors.Join(p.listener.Close(), p.webrtc.Close())
}

func (p *port) address() *net.TCPAddr { return p.listener.Addr().(*net.TCPAddr) }

func (p *port) url(host string) string {
	if p.certificate != nil {
		return "https://" + host
	}
	return "http://" + host
}

// pageURL returns the page's address on this port.
func (p *port) pageURL() string { return p.url(reachable(p.address())) }

// localURL returns one that holds on this machine when the network changes.
func (p *port) localURL() string {
	address := *p.address()
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return p.url(strings.ReplaceAll(address.String(), "%", "%25"))
}

func (p *port) fingerprint() string {
	if p.certificate == nil {
		return ""
	}
	return p.certificate.Fingerprint()
}

// publish tells the command line where the daemon is. A full disk is no reason to leave a room unwatched.
func (p *port) publish() {
	if err := p.store(); err != nil {
		p.unstored.Store(true)
		p.log.Warn("commands will not find this daemon until the disk takes writes: " + err.Error())
	}
}

func (p *port) store() error {
	if p.certificate != nil {
		if err := p.certificate.Save(); err != nil {
			return err
		}
	}
	page := cmp.Or(strings.TrimRight(p.config().PublicURL, "/"), p.pageURL())
	return access.Address{URL: p.localURL(), Page: page, Fingerprint: p.fingerprint()}.Publish(p.folder)
}

// storeLater does what publish could not, once there is room, until ctx ends.
func (p *port) storeLater(ctx context.Context) {
	for ticks := time.Tick(storeEvery); ; {
		if p.unstored.Swap(false) && p.store() != nil {
			p.unstored.Store(true)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

// rename follows a change of the page's names. A generated certificate gets them while the user
// is there to accept it: at the next start, after a power cut, it would meet a phone with an alert.
func (p *port) rename() {
	if cfg := p.config(); p.certificate != nil && cfg.TLS.Certificate == "" {
		if _, err := access.OwnCertificate(p.folder, cfg.Hosts()); err != nil {
			p.log.Warn(err.Error())
		}
		_, _ = p.currentCertificate(nil) // takes it up, and logs its fingerprint
	}
	p.publish()
}

func (p *port) currentCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	pair, renewed, err := p.certificate.Current()
	if err != nil {
		p.log.Warn(err.Error() + "; keeping the last good one")
	} else if renewed {
		p.log.Info("the certificate has been renewed; its SHA-256 fingerprint is " + p.fingerprint())
		p.publish()
	}
	return pair, nil
}

// serve fills in the routes' part that is the port's, and serves them until ctx ends. It closes the port.
func (p *port) serve(ctx context.Context, routes *web.Server) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	routes.Tokens, routes.WebRTC, routes.Config, routes.Log = p.tokens, p.webrtc, p.config, p.log
	server := web.NewHTTPServer(routes.Handler())
	server.BaseContext = func(net.Listener) context.Context { return ctx }
	server.ErrorLog = log.New(httpLog{p.log.Named("http")}, "", 0)

	var running sync.WaitGroup
	running.Go(func() { p.storeLater(ctx) })
	running.Go(func() { p.tokens.Follow(ctx) })
	running.Go(func() { routes.FollowTokens(ctx) })
	running.Go(func() {
		<-ctx.Done()
		patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopPatience)
		defer cancel()
		if server.Shutdown(patience) != nil {
			_ = server.Close() // cuts off those who are left
		}
	})
	p.announce()
	var err error
	if listener := web.Limit(p.listener, p.certificate != nil); p.certificate != nil {
		server.TLSConfig = &tls.Config{GetCertificate: p.currentCertificate, MinVersion: tls.VersionTLS12}
		err = server.ServeTLS(web.RedirectPlain(listener), "", "")
	} else {
		err = server.Serve(listener)
	}
	if errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	stop()
	err = errors.Join(err, p.webrtc.Close())
	running.Wait()
	access.Withdraw(p.folder)
	return err
}

func (p *port) announce() {
	if p.certificate == nil {
		p.log.Info("listening on " + p.address().String())
		return
	}
	p.log.Info(fmt.Sprintf("listening on %s with TLS; the certificate's SHA-256 fingerprint is %s", p.address(), p.fingerprint()))
	if strings.HasPrefix(p.config().PublicURL, "http:") {
		p.log.Warn("public_url starts with http://, and the port speaks TLS; change it to https://, or set tls.enabled to false behind a proxy")
	}
}

// answers makes a request on a new connection, as a viewer would. Any answer will do.
func (p *port) answers(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.localURL()+"/healthz", nil)
	if err != nil {
		return err
	}
	anyCertificate := &tls.Config{InsecureSkipVerify: true} //nolint:gosec // nothing secret is sent or believed
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: p.address().IP, Zone: p.address().Zone}}
	response, err := (&http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true, TLSClientConfig: anyCertificate}).RoundTrip(request)
	if errors.Is(err, syscall.EADDRNOTAVAIL) {
		return nil // the network has taken the address away, and a restart would fail without it
	} else if err != nil {
		return err
	}
	return response.Body.Close()
}

// httpLog keeps what any client can cause, such as by not trusting the certificate, at the debug level.
type httpLog struct{ log *zap.Logger }

func (l httpLog) Write(line []byte) (int, error) {
	level := zap.DebugLevel
	if text := string(line); strings.Contains(text, "panic serving") || strings.Contains(text, "Accept error") {
		level = zap.ErrorLevel
	}
	l.log.Log(level, strings.TrimSpace(string(line)))
	return len(line), nil
}
