package alerts

import (
	"image"
	"sync"
	"time"

	"watchd/capture"
	"watchd/detect"
	"watchd/internal/alerting/clips"
	"watchd/internal/alerting/rules"
	"watchd/internal/config"
	"watchd/internal/live/sight"
	"watchd/stream"
	"watchd/watch"
)

// maxFramesWaiting bounds the memory of snapshots not yet made. Past it they come from a key frame.
const maxFramesWaiting = 8

// Pipeline is what the hub needs of a live camera's watch.Pipeline.
type Pipeline interface {
	rules.People
	SetMasks([]detect.Polygon)
	SetPlaces(rest []detect.Polygon, mistaken []detect.Box)
}

// Camera is one camera's part of the hub. Its methods are safe for concurrent use.
type Camera struct {
	hub *Hub
	id  string

	mu         sync.Mutex
	name       string // changed only while the hub is locked too
	privacy    bool
	recorder   *clips.Recorder
	feed       func() sight.Feed
	pipeline   Pipeline      // nil until one is attached
	mistaken   []detect.Box  // see Hub.TellMistakes
	before     time.Duration // how long before its event a clip starts
	engine     *rules.Engine
	layout     config.Layout
	trusted    bool      // whether the clock was right at the last tick
	pauseEnds  time.Time // zero unless paused
	size       image.Point
	labels     []stream.Label
	room       *detect.Room
	remembered string // what its sight has learned, as last saved
	routine    string // its beds and its perspective, as last saved
	sightings  sightings
	counted    time.Time          // activity has been counted up to here
	activity   map[string]float64 // seconds by action, not yet saved
}

// raising is what one frame or tick raised.
type raising struct {
	camera  *Camera
	events  []rules.Event
	takes   []*clips.Take  // by event; nil where there is no clip to make
	frame   *capture.Frame // nil on a tick
	size    image.Point
	time    time.Time
	privacy bool // the pictures hold only outlines
}

func (h *Hub) newCamera(id string) *Camera {
	return &Camera{
		hub: h, id: id, activity: map[string]float64{}, engine: rules.New(&h.house, id, nil, config.Layout{}),
		recorder: clips.NewRecorder(0), feed: func() sight.Feed { return sight.Feed{} },
	}
}

func (cam *Camera) configure(cfg *config.Config, camera *config.Camera) {
	cam.mu.Lock()
	defer cam.mu.Unlock()
	if cam.privacy != camera.Privacy {
		cam.recorder.Forget()
	}
	cam.name, cam.privacy = camera.Name, camera.Privacy
	cam.layout = camera.Layout()
	cam.before, _ = cfg.Events.Clip()
	cam.recorder.SetBefore(cam.before)
	cam.direct()
	cam.engine.Sight().SetRotate(camera.Rotate)
	cam.hand(cam.engine.Configure(cfg.RulesFor(camera), cam.layout), nil, time.Now())
}

// Camera returns the hub's part for a configured camera, or nil.
func (h *Hub) Camera(camera string) *Camera { return h.setup.Load().camera(camera) }

// Attach joins it to a live camera that has not yet run. Any earlier one must have stopped.
// None of that one's pictures goes into a later snapshot or clip, since privacy may have been turned on.
func (cam *Camera) Attach(feed func() sight.Feed, pipeline Pipeline) {
	cam.mu.Lock()
	defer cam.mu.Unlock()
	cam.feed, cam.pipeline, cam.recorder = feed, pipeline, clips.NewRecorder(cam.before)
	cam.direct()
	if cam.engine.Restart(pipeline) {
		cam.hub.log.Warn(cam.name + ": someone was last seen on the floor; that holds until they are seen up, or the event is closed")
	}
}

// direct tells the pipeline what the user has said about the room. The camera must be locked.
func (cam *Camera) direct() {
	if cam.pipeline != nil {
		cam.pipeline.SetMasks(cam.layout.Hidden())
		cam.pipeline.SetPlaces(cam.layout.Rest(), cam.mistaken)
	}
}

// Packet takes each packet as it arrives.
func (cam *Camera) Packet(p capture.Packet) {
	cam.mu.Lock()
	defer cam.mu.Unlock()
	if cam.pauseEnds.IsZero() {
		cam.recorder.Add(p)
	}
}

// Result takes each analysed frame, with the picture for its snapshots and labels that will not change.
func (cam *Camera) Result(r *watch.Result, shown *capture.Frame, labels []stream.Label) {
	now := time.Now()
	cam.mu.Lock()
	defer cam.mu.Unlock()
	cam.count(now)
	cam.size, cam.labels, cam.room = r.Image.Rect.Size(), labels, r.Room
	cam.recorder.See(clips.Sighting{Time: r.Time, Size: cam.size, Labels: labels})
	cam.sightings.see(r, now)
	cam.hand(cam.engine.Step(r, cam.moment(now)), shown, now)
}

func (cam *Camera) tick(now time.Time) {
	cam.mu.Lock()
	defer cam.mu.Unlock()
	feed := cam.feed()
	cam.engine.Sight().SetFeed(feed)
	cam.trusted = clockIsSynchronised()
	if cam.count(now); !feed.Online {
		cam.labels = nil
	}
	if !cam.pauseEnds.IsZero() && now.After(cam.pauseEnds) {
		cam.pauseUntil(time.Time{})
	}
	cam.hand(cam.engine.Tick(cam.moment(now), feed.Online), nil, now)
}

func (cam *Camera) moment(now time.Time) rules.Moment {
	return rules.Moment{At: now.Sub(cam.hub.started), Wall: now.In(cam.hub.Location()), Trusted: cam.trusted}
}

// hand passes events to the hub, with all that cannot be had later.
func (cam *Camera) hand(events []rules.Event, frame *capture.Frame, now time.Time) {
	if len(events) == 0 {
		return
	}
	r := raising{camera: cam, privacy: cam.privacy, size: cam.size, time: now}
	for _, e := range events {
		var take *clips.Take
		if !e.Ends {
			take = cam.recorder.Begin(frame)
			if frame != nil && r.frame == nil && len(cam.hub.inbox) < maxFramesWaiting {
				r.frame = &capture.Frame{}
				frame.CopyTo(r.frame)
			}
		}
		r.events, r.takes = append(r.events, e), append(r.takes, take)
	}
	select {
	case cam.hub.inbox <- r:
	default:
		cam.hub.log.Error(cam.name + ": an event is lost, because storing earlier ones has stalled")
		for _, take := range r.takes {
			take.Release()
		}
	}
}

// Snapshot returns the camera's last key frame as JPEG.
func (cam *Camera) Snapshot() ([]byte, error) {
	cam.mu.Lock()
	latest := cam.recorder.Latest()
	cam.mu.Unlock()
	return clips.Still(latest)
}

// Layout returns the camera's zones, lines and masks, which are read-only.
func (cam *Camera) Layout() config.Layout {
	cam.mu.Lock()
	defer cam.mu.Unlock()
	return cam.layout
}

// Room returns the map that the second look has made, or nil.
func (cam *Camera) Room() *detect.Room {
	cam.mu.Lock()
	defer cam.mu.Unlock()
	return cam.room
}
