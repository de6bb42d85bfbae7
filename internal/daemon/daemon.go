// Package daemon puts the parts of watchd together, runs them and stops them.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"

	"go.uber.org/zap"

	"watchd/internal/alerting/alerts"
	"watchd/internal/config"
	"watchd/internal/daemon/logging"
	"watchd/internal/identity"
	"watchd/internal/live/camera"
	"watchd/internal/live/learning"
	"watchd/internal/recording"
	"watchd/internal/web"
	"watchd/internal/web/access"
)

// Daemon is watchd, listening and ready to Run.
type Daemon struct {
	// Override, if it is set before Run, changes each configuration that is reloaded, as flags changed the first.
	Override func(*config.Config)
	// Hangups, if it is set before Run, has the configuration file applied at once.
	Hangups <-chan os.Signal

	reloads         chan chan error
	level           zap.AtomicLevel
	cfg             atomic.Pointer[config.Config]
	log             *zap.Logger
	logged          *logging.Queue
	secrets         logging.Secrets
	state           io.Closer // the claim on the state folder
	ids             *identity.Registry
	port            *port
	cameras         atomic.Pointer[[]*feed] // replaced, and never changed
	share           camera.Share
	secondLookFault error
	secondLook      string // the folder of its model, or off
	alerts          *alerts.Hub
	archive         *recording.Archive
	learning        *learning.Learning
}

// New opens all that the configuration names, short of the cameras' sources, and so
// finds every fault that must stop a start. The log goes to logTo.
func New(cfg config.Config, logTo io.Writer) (*Daemon, error) {
	return newDaemon(cfg, logTo, net.ListenConfig{})
}

func newDaemon(cfg config.Config, logTo io.Writer, sockets net.ListenConfig) (_ *Daemon, err error) {
	d := &Daemon{reloads: make(chan chan error), level: zap.NewAtomicLevelAt(cfg.LogLevel)}
	d.cfg.Store(&cfg)
	d.logged = logging.NewQueue(logTo)
	d.log = logging.New(d.logged, d.level, &d.secrets)
	if err := os.MkdirAll(cfg.StateDir, 0o700); err != nil && !diskFault(err) {
		return nil, fmt.Errorf("cannot make the state folder: %w; choose another with --state or state_dir", err)
	}
	if d.state, err = claimState(cfg.StateDir); err != nil {
		return nil, err
	}
	if d.ids, err = openIDs(cfg.StateDir); err != nil {
		return nil, errors.Join(err, d.state.Close())
	}
	d.ids.Assign(&cfg)
	if d.port, err = openPort(d.Config, d.log, sockets); err != nil {
		return nil, errors.Join(err, d.state.Close())
	}
	sweepState(cfg.StateDir)
	d.secrets.Add("", d.port.tokens.AdminSecret())
	d.secondLookFault = d.openSecondLook(cfg.SecondLook)
	if err := d.open(cfg); err != nil {
		return nil, errors.Join(err, d.port.Close(), d.state.Close())
	}
	d.alerts.SecondLook = d.secondLook != "off"
	return d, nil
}

// Run serves until ctx ends, and returns once everything has stopped. It is called once.
func (d *Daemon) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	stopAlerts, stopArchive := d.runAlerts(ctx), d.runArchive(ctx)
	var running sync.WaitGroup
	running.Go(func() { d.learning.Run(ctx) })
	running.Go(func() { paceCollector(ctx) })
	running.Go(func() { d.follow(ctx) })
	running.Go(func() { d.supervise(ctx) })
	running.Go(func() { d.upkeep(ctx) })
	err := d.port.serve(ctx, &web.Server{Cameras: d.Cameras, Alerts: d.alerts, Learning: d.learning, Recordings: d.archive, Responsive: d.alerts.Responsive})
	stop()
	running.Wait()
	stopArchive()
	err = errors.Join(err, stopAlerts(), d.state.Close())
	_ = d.log.Sync() // writes the counts of faults that repeated
	d.log.Info("stopped")
	d.logged.Flush(stopPatience)
	return err
}

// Config returns the configuration in force, which is read-only.
func (d *Daemon) Config() *config.Config { return d.cfg.Load() }

// URL returns the address of the page.
func (d *Daemon) URL() string { return d.port.pageURL() }

// SignInLink returns an address that signs a browser in as admin, for an hour.
func (d *Daemon) SignInLink() string {
	path, _ := d.port.tokens.SignInPath(access.AdminName) // without its file, the page asks for a token
	return d.URL() + path
}
