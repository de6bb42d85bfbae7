package daemon

import (
	"context"
	"slices"

	"watchd/detect"
	"watchd/internal/alerts"
	"watchd/internal/camera"
	"watchd/internal/config"
	"watchd/internal/store"
)

// openAlerts opens the event store, and joins each camera to its rules.
func (d *Daemon) openAlerts(cfg config.Config) (err error) {
	for _, r := range cfg.Receivers {
		d.secrets.Add(r.Credentials())
		d.secrets.Add("", r.Token)
		d.secrets.Add("", r.Secret)
	}
	if d.alerts, err = alerts.Open(cfg, d.log, d.secrets.Line); err != nil {
		return err
	}
	d.alerts.Raised = func(e store.Event) {
		box := detect.Box{X: float64(e.Box[0]), Y: float64(e.Box[1]), W: float64(e.Box[2]), H: float64(e.Box[3])}
		d.learning.Remember(e.ID, e.Camera, e.Track, e.Action, box)
	}
	for _, c := range d.cameras {
		watch := d.alerts.Watch(c.Name())
		watch.Attach(c.Online, c.Observe(watch))
	}
	return nil
}

// runAlerts outlasts ctx, so that what the cameras raise as they stop is still stored.
func (d *Daemon) runAlerts(ctx context.Context) (stop func() error) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	closed := make(chan error)
	go func() {
		d.alerts.Run(ctx, func() bool { return !slices.ContainsFunc(d.Cameras(), (*camera.Camera).Stuck) })
		closed <- d.alerts.Close()
	}()
	return func() error {
		cancel()
		return <-closed
	}
}
