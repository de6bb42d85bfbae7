package daemon

import (
	"context"
	"slices"

	"watchd/detect"
	"watchd/internal/alerting/alerts"
	"watchd/internal/alerting/store"
	"watchd/internal/config"
	"watchd/internal/live/camera"
	"watchd/internal/live/learning"
	"watchd/internal/recording"
)

// open makes the cameras, the event store and learning, and joins them.
func (d *Daemon) open(cfg config.Config) error {
	p, err := d.prepare(&cfg)
	if err != nil {
		return err
	}
	if d.alerts, err = alerts.Open(cfg, d.log, d.secrets.Line); err != nil {
		stopCameras(p.fresh)
		return err
	}
	d.alerts.Raised = func(e store.Event) {
		box := detect.Box{X: float64(e.Box[0]), Y: float64(e.Box[1]), W: float64(e.Box[2]), H: float64(e.Box[3])}
		d.learning.Remember(e.ID, e.CameraID, e.Track, e.Action, box)
	}
	d.archive, d.alerts.Changed = recording.New(d.recordingSettings(&cfg)), d.pin
	d.learning = learning.New(cfg.StateDir, d.log)
	d.learning.Configure(p.learning)
	d.install(p)
	d.adopt(&cfg)
	return nil
}

// runAlerts outlasts ctx, so that what the cameras raise as they stop is still stored.
func (d *Daemon) runAlerts(ctx context.Context) (stop func() error) {
	d.alerts.Reload = func() error { return d.reload(ctx) }
	hub, cancel := context.WithCancel(context.WithoutCancel(ctx))
	closed := make(chan error)
	go func() {
		d.alerts.Run(hub, func() bool { return !slices.ContainsFunc(d.Cameras(), (*camera.Camera).Stuck) })
		closed <- d.alerts.Close()
	}()
	return func() error {
		cancel()
		return <-closed
	}
}
