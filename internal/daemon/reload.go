package daemon

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"time"

	"watchd/internal/alerting/alerts"
	"watchd/internal/config"
	"watchd/internal/native/av"
)

const (
	// lookEvery is how often the file is read. An edit applies once two looks agree.
	lookEvery = 500 * time.Millisecond
	// retryEvery is how often a refused file is tried again, since the fault may be in one that it names.
	// So is one that names secrets: one that has gone must be known of before it stops the next start.
	retryEvery = 10 * time.Second
	// writerPatience is how long a program may take over writing the file before the user is told.
	writerPatience = 10 * time.Second
	// releaseEvery is how often the memory of ended cameras, viewers and clips goes back to the system.
	releaseEvery = 10 * time.Second
)

// follower is the one goroutine that changes the configuration, and starts and stops cameras.
type follower struct {
	*Daemon
	file         *config.File
	seen, tried  look
	triedAt      time.Time
	settledAt    time.Time // when nobody was last writing
	needsRestart []string
	failed       bool
}

type look struct {
	text []byte
	err  error
}

func (l look) same(other look) bool {
	return bytes.Equal(l.text, other.text) && fmt.Sprint(l.err) == fmt.Sprint(other.err)
}

// follow runs the cameras, and applies each change of the configuration file, until ctx ends.
func (d *Daemon) follow(ctx context.Context) {
	startCameras(ctx, d.feeds())
	defer func() { stopCameras(d.feeds()) }()

	f := follower{Daemon: d, settledAt: time.Now()}
	var ticks <-chan time.Time
	if info, err := os.Stat(d.Config().Path); d.Config().Path != "" && (err != nil || info.Mode().IsRegular()) {
		if f.file, err = config.OpenFile(d.Config().Path); err != nil {
			d.log.Warn("cannot tell when the configuration is half written: " + err.Error())
		}
		defer f.file.Close()
		ticks = time.Tick(lookEvery)
	}
	for releases := time.Tick(releaseEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			f.poll(ctx)
		case <-releases:
			av.ReleaseMemory()
		case <-d.Hangups:
			done := notifyReloading()
			if err := f.reload(ctx); f.file == nil || errors.Is(err, config.ErrBeingWritten) {
				d.log.Warn("not reloaded: " + err.Error())
			}
			done()
		case reply := <-d.reloads:
			reply <- f.reload(ctx)
		}
	}
}

// reload has follow apply the file at once, and returns the outcome.
func (d *Daemon) reload(ctx context.Context) error {
	reply := make(chan error)
	select {
	case d.reloads <- reply:
		return <-reply
	case <-ctx.Done():
		return errors.New("watchd is stopping")
	}
}

func (f *follower) look() (now look, writing bool) {
	now.text, now.err = f.file.Read()
	if writing = errors.Is(now.err, config.ErrBeingWritten); !writing {
		f.settledAt = time.Now()
	}
	return now, writing
}

func (f *follower) poll(ctx context.Context) {
	now, writing := f.look()
	steady := now.same(f.seen) && (!writing || time.Since(f.settledAt) > writerPatience)
	f.seen = now
	due := (f.failed || len(f.Config().Secrets)+len(f.Config().Missing) > 0) && time.Since(f.triedAt) > retryEvery
	if steady && (due || !now.same(f.tried)) {
		_ = f.try(ctx, now, false) // try has told of it
	}
}

// reload also reads anew the models and secrets that an unchanged file names.
func (f *follower) reload(ctx context.Context) error {
	if f.file == nil {
		return errors.New("there is no configuration file to read again")
	}
	now, writing := f.look()
	if writing {
		f.tried = now // so that it is applied once it is whole
		return now.err
	}
	return f.try(ctx, now, true)
}

// try puts all of a file in force, or none of it, and tells the log and the page.
func (f *follower) try(ctx context.Context, file look, always bool) error {
	f.tried, f.triedAt = file, time.Now()
	err := file.err
	if err == nil {
		err = f.applyText(ctx, file.text, always || f.failed)
	}
	state := alerts.FileState{NeedsRestart: f.needsRestart}
	if f.failed = err != nil; f.failed {
		state.Error = f.secrets.Line(err.Error())
		err = errors.New(state.Error)
	}
	f.alerts.SetFileState(state)
	return err
}

func (f *follower) applyText(ctx context.Context, text []byte, always bool) error {
	running := f.Config()
	// A secret that was missing at the start holds up no edit.
	cfg, err := config.ParseLacking(running.Path, text, func(key string) bool {
		return slices.ContainsFunc(running.Missing, func(m config.MissingSecret) bool { return m.Key == key })
	})
	if err != nil {
		return err
	}
	if f.Override != nil {
		f.Override(&cfg)
	}
	f.ids.Assign(&cfg)
	if err := f.checkEdit(ctx, &cfg); err != nil {
		return err
	}
	needsRestart := cfg.KeepFixed(running)
	if always || !reflect.DeepEqual(&cfg, running) {
		if err := f.apply(ctx, &cfg); err != nil {
			return err
		}
	}
	if f.needsRestart = needsRestart; needsRestart == nil && cfg.Missing == nil {
		f.keepLastGood(text)
	}
	return nil
}

// apply changes nothing until all that can fail has been done.
func (d *Daemon) apply(ctx context.Context, cfg *config.Config) error {
	p, err := d.prepare(cfg)
	if err != nil {
		return err
	}
	d.adopt(cfg)
	d.level.SetLevel(cfg.LogLevel)
	stopCameras(p.dropped)
	d.learning.Configure(p.learning)
	d.alerts.Configure(context.WithoutCancel(ctx), cfg)
	d.archive.Configure(d.recordingSettings(cfg))
	d.install(p)
	startCameras(ctx, p.fresh)
	if old := d.cfg.Swap(cfg); old.PublicURL != cfg.PublicURL || !slices.Equal(old.AllowedHosts, cfg.AllowedHosts) {
		d.port.rename()
	}
	d.log.Info("applied " + cfg.Path + p.summary())
	return nil
}
