package daemon

import (
	"context"
	"time"

	"watchd/capture"
	"watchd/internal/alerting/alerts"
	"watchd/internal/alerting/store"
	"watchd/internal/config"
	"watchd/internal/live/camera"
	"watchd/internal/recording"
	"watchd/stream"
	"watchd/watch"
)

// What is pinned of a fall: the minutes that led to it, and the wait for help as far as it is known.
const fallBefore, fallAfter, longestFall = 5 * time.Minute, 10 * time.Minute, time.Hour

func (d *Daemon) recordingSettings(cfg *config.Config) recording.Settings {
	return recording.Settings{
		Folder: cfg.Recording.Folder, StateDir: cfg.StateDir, Now: d.alerts.SteadyTime, Pins: d.storedPins,
		Keep: cfg.Recording.Age(), KeepPinned: cfg.Events.Age(), KeepConfirmed: cfg.Events.RecordsAge(),
		// Recordings give way well before the clips on the same disk have to.
		MaxBytes: int64(cfg.Recording.MaxSize), MinFree: int64(max(cfg.Recording.MinFree, 2*cfg.Events.MinFree)),
	}
}

// observer returns whom a fresh camera tells of what it sees: its alerts, and its recorder if it has one.
func (d *Daemon) observer(f *feed, alerting *alerts.Camera) camera.Observer {
	if !f.settings.Records() {
		return alerting
	}
	f.recorder = d.archive.Record(f.settings.ID, f.settings.Record == config.RecordPeople)
	return recorded{alerting, f.recorder}
}

type recorded struct {
	*alerts.Camera
	recorder *recording.Recorder
}

func (r recorded) Packet(p capture.Packet) {
	r.Camera.Packet(p)
	r.recorder.Pause(r.Paused())
	r.recorder.Packet(p)
}

func (r recorded) Result(result *watch.Result, shown *capture.Frame, labels []stream.Label) {
	r.Camera.Result(result, shown, labels)
	r.recorder.See(recording.Sighting{Time: result.Time, Size: result.Image.Rect.Size(), Labels: labels})
}

// runArchive outlasts ctx, so that what the cameras have received as they stop is still written.
func (d *Daemon) runArchive(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		d.archive.Run(ctx)
	}()
	return func() {
		cancel()
		<-stopped
	}
}

// pin keeps the footage around an event for longer. It is told of each change to one.
func (d *Daemon) pin(e store.Event, confirmed bool) {
	if e.CameraID != "" {
		d.archive.Pin(e.ID, pinOf(e, confirmed, d.Config().Events))
	}
}

// storedPins gives save the pins of all events, a page at a time.
func (d *Daemon) storedPins(save func(map[int64]recording.Pin) error) error {
	for page := (store.Filter{Limit: 1000}); ; {
		events, err := d.alerts.Events(page)
		if err != nil || len(events) == 0 {
			return err
		}
		pins := map[int64]recording.Pin{}
		for _, e := range events {
			if page.Before = e.Cursor(); e.CameraID != "" {
				pins[e.ID] = pinOf(e, d.alerts.IsConfirmed(e), d.Config().Events)
			}
		}
		if err := save(pins); err != nil {
			return err
		}
	}
}

func pinOf(e store.Event, confirmed bool, settings config.Events) recording.Pin {
	before, after := settings.Clip()
	pin := recording.Pin{Camera: e.CameraID, From: e.Time.Add(-before), To: e.Time.Add(after), Grade: recording.Routine}
	if e.Urgent {
		pin.From, pin.To = e.Time.Add(-fallBefore), e.Time.Add(min(max(e.Ended.Sub(e.Time), fallAfter), longestFall))
	}
	switch {
	case confirmed, e.Urgent && e.Verdict == "right":
		pin.Grade = recording.Confirmed
	case e.Urgent && e.Verdict == "":
		pin.Grade = recording.Urgent
	}
	return pin
}
