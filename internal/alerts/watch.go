package alerts

import (
	"fmt"
	"image"
	"sync"
	"time"

	"watchd/capture"
	"watchd/internal/clips"
	"watchd/internal/config"
	"watchd/internal/pipeline"
	"watchd/internal/region"
	"watchd/internal/rules"
	"watchd/stream"
)

// maxFramesWaiting bounds the memory of snapshots not yet made. Past it they come from a key frame.
const maxFramesWaiting = 8

// Watch is one camera's part of the hub. Its methods are safe for concurrent use.
type Watch struct {
	hub  *Hub
	name string

	mu        sync.Mutex
	recorder  *clips.Recorder
	online    func() bool
	setMasks  func([]region.Polygon)
	before    time.Duration // how long before its event a clip starts
	engine    *rules.Engine
	layout    config.Layout
	trusted   bool      // whether the clock was right at the last tick
	pauseEnds time.Time // zero unless paused
	size      image.Point
	labels    []stream.Label
	counted   time.Time          // activity has been counted up to here
	activity  map[string]float64 // seconds by action, not yet saved
}

// raising is what one frame or tick raised.
type raising struct {
	watch  *Watch
	events []rules.Event
	takes  []*clips.Take  // by event; nil where there is no clip to make
	frame  *capture.Frame // nil on a tick
	size   image.Point
	time   time.Time
}

func (h *Hub) newWatch(name string) *Watch {
	return &Watch{
		hub: h, name: name, activity: map[string]float64{}, engine: rules.New(&h.house, name, nil, config.Layout{}),
		recorder: clips.NewRecorder(0), online: func() bool { return false }, setMasks: func([]region.Polygon) {},
	}
}

func (w *Watch) configure(cfg *config.Config, camera *config.Camera) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.layout, w.before = camera.Layout(), cfg.Events.ClipBefore.Or(8*time.Second)
	w.recorder.SetBefore(w.before)
	w.setMasks(w.layout.Hidden())
	w.hand(w.engine.Configure(cfg.RulesFor(camera), w.layout), nil, time.Now())
}

// Watch returns a configured camera's watch, or nil.
func (h *Hub) Watch(camera string) *Watch { return h.setup.Load().watch(camera) }

// Attach joins the watch to a camera that has not yet run. Any earlier one must have stopped.
// None of that one's pictures goes into a later snapshot or clip, since privacy may have been turned on.
func (w *Watch) Attach(online func() bool, setMasks func([]region.Polygon)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.online, w.setMasks, w.recorder = online, setMasks, clips.NewRecorder(w.before)
	setMasks(w.layout.Hidden())
	if w.engine.Restart() {
		w.hub.log.Warn(w.name + ": someone was last seen on the floor; that holds until they are seen up, or the event is closed")
	}
}

// Packet takes each packet as it arrives.
func (w *Watch) Packet(p capture.Packet) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.pauseEnds.IsZero() {
		w.recorder.Add(p)
	}
}

// Result takes each analysed frame, with the picture for its snapshots and labels that will not change.
func (w *Watch) Result(r *pipeline.Result, shown *capture.Frame, labels []stream.Label) {
	now := time.Now()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.count(now)
	w.size, w.labels = r.Image.Rect.Size(), labels
	w.recorder.See(clips.Sighting{Time: r.Time, Size: w.size, Labels: labels})
	w.hand(w.engine.Step(r, w.moment(now)), shown, now)
}

func (w *Watch) tick(now time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	online := w.online()
	w.trusted = clockIsSynchronised()
	if w.count(now); !online {
		w.labels = nil
	}
	if !w.pauseEnds.IsZero() && now.After(w.pauseEnds) {
		w.pauseUntil(time.Time{})
	}
	w.hand(w.engine.Tick(w.moment(now), online), nil, now)
}

func (w *Watch) moment(now time.Time) rules.Moment {
	return rules.Moment{At: now.Sub(w.hub.started), Wall: now.In(w.hub.Location()), Trusted: w.trusted}
}

// hand passes events to the hub, with all that cannot be had later.
func (w *Watch) hand(events []rules.Event, frame *capture.Frame, now time.Time) {
	if len(events) == 0 {
		return
	}
	r := raising{watch: w, size: w.size, time: now}
	for _, e := range events {
		var take *clips.Take
		if !e.Ends {
			take = w.recorder.Begin(frame)
			if frame != nil && r.frame == nil && len(w.hub.inbox) < maxFramesWaiting {
				r.frame = &capture.Frame{}
				frame.CopyTo(r.frame)
			}
		}
		r.events, r.takes = append(r.events, e), append(r.takes, take)
	}
	select {
	case w.hub.inbox <- r:
	default:
		w.hub.log.Error(w.name + ": an event is lost, because storing earlier ones has stalled")
		for _, take := range r.takes {
			take.Release()
		}
	}
}

// Snapshot returns the camera's last key frame as JPEG.
func (w *Watch) Snapshot() ([]byte, error) {
	w.mu.Lock()
	latest := w.recorder.Latest()
	w.mu.Unlock()
	return clips.Still(latest)
}

// Layout returns the camera's zones, lines and masks, which are read-only.
func (w *Watch) Layout() config.Layout {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.layout
}

// SetLayout saves new zones, lines and masks in the configuration file, and applies them.
func (w *Watch) SetLayout(layout config.Layout) error {
	w.hub.saving.Lock()
	defer w.hub.saving.Unlock()
	if err := config.SaveLayout(w.hub.setup.Load().Path, w.name, layout); err != nil {
		return err
	}
	if err := w.hub.Reload(); err != nil {
		return fmt.Errorf("saved, but not in force until the file is mended: %w", err)
	}
	return nil
}
