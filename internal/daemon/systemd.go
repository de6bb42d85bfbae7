package daemon

import (
	"context"
	"errors"
	"fmt"
	"time"

	systemd "github.com/coreos/go-systemd/v22/daemon"
)

// feedsPerTimeout lets a busy box miss two feeds in a row, and live.
const feedsPerTimeout = 4

// tellSystemd does nothing unless the service manager listens. If a message is lost, the manager's timeouts say so.
func tellSystemd(state string) { _, _ = systemd.SdNotify(false, state) }

// supervise tells systemd that the daemon is ready, feeds its watchdog, and says when ctx has ended.
func (d *Daemon) supervise(ctx context.Context) {
	tellSystemd(systemd.SdNotifyReady)
	defer tellSystemd(systemd.SdNotifyStopping)
	timeout, err := systemd.SdWatchdogEnabled(false)
	if err != nil {
		d.log.Error("cannot feed systemd's watchdog: " + err.Error())
	}
	ticks := time.Tick(timeout / feedsPerTimeout) // nil without a watchdog
	for told := ""; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		err := d.progress(ctx, timeout/2)
		if err == nil {
			tellSystemd(systemd.SdNotifyWatchdog)
			told = ""
		} else if err.Error() != told && ctx.Err() == nil { // one hang can show first as another
			told = err.Error()
			d.log.Error(told + "; unless it recovers, systemd will restart watchd")
		}
	}
}

// progress names a part that has hung. A camera that is offline has not: a restart would not bring it back.
func (d *Daemon) progress(ctx context.Context, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, c := range d.Cameras() {
		if c.Stuck() {
			return fmt.Errorf("%s: analysis has hung", c.Name())
		}
	}
	if !d.alerts.Responsive(ctx) {
		return errors.New("the alerts have hung")
	}
	if err := d.port.answers(ctx); err != nil {
		return fmt.Errorf("the HTTP server has hung: %w", err)
	}
	return nil
}

// notifyReloading tells systemd that a reload has begun. Call done however it ends.
func notifyReloading() (done func()) {
	tellSystemd(systemd.SdNotifyReloading)
	return func() { tellSystemd(systemd.SdNotifyReady) }
}
