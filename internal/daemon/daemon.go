// Package daemon puts the parts of watchd together, runs them and stops them.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"watchd/internal/alerts"
	"watchd/internal/config"
	"watchd/internal/learning"
	"watchd/internal/logging"
	"watchd/internal/web"
	"watchd/stream"
)

const (
	// requestPatience bounds how long a client may take to send a request.
	requestPatience = 30 * time.Second
	idlePatience    = 2 * time.Minute
	// stopPatience is how long replies under way may take once the daemon stops.
	stopPatience = time.Second
)

// Daemon is watchd, listening and ready to Run.
type Daemon struct {
	// Override, if it is set before Run, changes each configuration that is reloaded, as flags changed the first.
	Override func(*config.Config)
	// Hangups, if it is set before Run, has the configuration file applied at once.
	Hangups <-chan os.Signal

	reloads  chan chan error
	level    zap.AtomicLevel
	cfg      atomic.Pointer[config.Config]
	log      *zap.Logger
	secrets  logging.Secrets
	access   *web.Access
	state    io.Closer // the claim on the state folder
	listener net.Listener
	webrtc   *stream.WebRTC
	cameras  atomic.Pointer[[]*feed] // replaced, and never changed
	alerts   *alerts.Hub
	learning *learning.Learning
}

// New opens all that the configuration names, short of the cameras' sources, and so
// finds every fault that must stop a start. The log goes to logTo.
func New(cfg config.Config, logTo io.Writer) (_ *Daemon, err error) {
	d := &Daemon{reloads: make(chan chan error), level: zap.NewAtomicLevelAt(cfg.LogLevel)}
	d.cfg.Store(&cfg)
	d.log = logging.New(logTo, d.level, &d.secrets)
	if err := os.MkdirAll(cfg.StateDir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the state folder: %w; choose another with --state or state_dir", err)
	}
	token, err := web.LoadToken(cfg.StateDir)
	if err != nil {
		return nil, err
	}
	d.secrets.Add("", token)
	d.access = web.NewAccess(token)

	if d.listener, d.webrtc, err = listen(cfg.Listen); err != nil {
		return nil, err
	}
	if d.state, err = claimState(cfg.StateDir); err != nil {
		return nil, errors.Join(err, d.listener.Close(), d.webrtc.Close())
	}
	if err := d.open(cfg); err != nil {
		return nil, errors.Join(err, d.listener.Close(), d.webrtc.Close(), d.state.Close())
	}
	return d, nil
}

// Run serves until ctx ends, and returns once everything has stopped. It is called once.
func (d *Daemon) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	routes := web.Server{Access: d.access, WebRTC: d.webrtc, Cameras: d.Cameras, Alerts: d.alerts, Learning: d.learning}
	server := http.Server{
		Handler:           routes.Handler(),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: requestPatience,
		IdleTimeout:       idlePatience,
		ErrorLog:          zap.NewStdLog(d.log.Named("http")),
	}

	stopAlerts := d.runAlerts(ctx)
	var running sync.WaitGroup
	running.Go(func() { d.learning.Run(ctx) })
	running.Go(func() { d.follow(ctx) })
	running.Go(func() {
		<-ctx.Done()
		patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopPatience)
		defer cancel()
		if server.Shutdown(patience) != nil {
			_ = server.Close() // cuts off those who are left
		}
	})
	running.Go(func() { d.supervise(ctx) })
	d.log.Info("listening on " + d.listener.Addr().String())
	err := server.Serve(d.listener)
	if errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	stop()
	err = errors.Join(err, d.webrtc.Close())
	running.Wait()
	err = errors.Join(err, stopAlerts(), d.state.Close())
	_ = d.log.Sync() // writes the counts of faults that repeated
	d.log.Info("stopped")
	return err
}

// Config returns the configuration in force, which is read-only.
func (d *Daemon) Config() *config.Config { return d.cfg.Load() }

// URL returns the address of the page.
func (d *Daemon) URL() string { return "http://" + reachable(d.listener.Addr().(*net.TCPAddr)) }

// SignInLink returns an address that signs a browser in, for an hour from the start.
func (d *Daemon) SignInLink() string { return d.URL() + d.access.SignInPath() }
