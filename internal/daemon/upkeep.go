package daemon

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"watchd/internal/alerting/store"
	"watchd/internal/datafile"
	"watchd/internal/identity"
	"watchd/internal/web/access"
)

// upkeepEvery is how often the box is looked over.
const upkeepEvery = 2 * time.Second

// losses says what follows when each file has been set aside.
var losses = map[string]string{
	store.File:        "earlier events may be missing",
	identity.File:     "a camera that was renamed has lost its learning, and Home Assistant may show new entities",
	"tokens.json":     "the named tokens no longer work, and must be made again",
	access.AdminFile:  "there is a new admin token; one of your own needs 16 characters or more",
	"session.key":     "everyone must sign in again",
	"signed-out.json": "everyone must sign in again",
	"tls.crt":         "there is a new certificate for browsers to accept",
}

// upkeep tells of the faults that the daemon runs on through, and of their end, until ctx ends.
func (d *Daemon) upkeep(ctx context.Context) {
	for ticks := time.Tick(upkeepEvery); ; {
		d.checkFolder()
		d.checkSetAside()
		d.checkSecrets()
		d.saveRooms()
		d.alerts.SetFault("second look", d.secondLookFault, "The second look's model cannot be loaded, so many people on the floor would be missed")
		d.alerts.SetFault("IDs", d.ids.Save(), "")
		d.alerts.SetFault("tokens", d.port.tokens.Trouble(), "")
		d.alerts.SetFault("recordings", d.archive.Trouble(), "Recordings are being lost, because their disk is full, slow or gone. The cameras are still watched, and alerts go on")
		var stalled error
		if d.logged.Stalled() {
			stalled = errors.New("nothing is reading standard error, so lines wait or are lost; alerts go on")
		}
		d.alerts.SetFault("log", stalled, "")
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

func (d *Daemon) checkFolder() {
	folder := d.Config().StateDir
	err := unix.Access(folder, unix.W_OK)
	if err != nil {
		err = fmt.Errorf("cannot write in %s: %w; check the disk, and who owns the folder", folder, err)
	}
	d.alerts.SetFault("state folder", err, "The box cannot write to its disk. Alerts go on, without pictures, and nothing is kept")
}

// checkSetAside holds each damaged file for a fault until the user takes it away, and so has heard of it.
func (d *Daemon) checkSetAside() {
	folder := d.Config().StateDir
	found := datafile.SetAsideIn(folder)
	for _, name := range slices.Sorted(maps.Keys(losses)) {
		var err error
		aside := strings.Join(found[name], ", ")
		if aside != "" {
			err = fmt.Errorf("it was damaged, so %s; it lies untouched in %s as %s, and this warning ends when that is moved or deleted", losses[name], folder, aside)
		}
		d.alerts.SetFault(name, err, fmt.Sprintf("A damaged file has been set aside as %s, so %s. The cameras are still watched", aside, losses[name]))
	}
}

func (d *Daemon) checkSecrets() {
	var keys, causes []string
	for _, missing := range d.Config().Missing {
		keys, causes = append(keys, missing.Key), append(causes, missing.Cause)
	}
	var err error
	if len(keys) > 0 {
		err = fmt.Errorf("what needs these is out of use: %s", strings.Join(causes, "; "))
	}
	d.alerts.SetFault("secrets", err, "A secret is missing, so the camera, receiver or service that needs it is out of use: "+strings.Join(keys, ", "))
}
