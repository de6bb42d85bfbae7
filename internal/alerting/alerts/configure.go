package alerts

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
	"watchd/internal/config"
)

// setup is a configuration, and what the hub has made of it. It is replaced, and never changed.
type setup struct {
	*config.Config
	location *time.Location
	name     string
	cameras  []*Camera
	queues   map[string]*notify.Queue
}

// camera returns the one with a name, or nil.
func (s *setup) camera(name string) *Camera {
	if i := slices.IndexFunc(s.Cameras, func(c config.Camera) bool { return c.Name == name }); i >= 0 {
		return s.cameras[i]
	}
	return nil
}

// cameraWithID returns nil for a camera that is not configured.
func (s *setup) cameraWithID(id string) *Camera {
	if i := slices.IndexFunc(s.cameras, func(cam *Camera) bool { return cam.id == id }); i >= 0 {
		return s.cameras[i]
	}
	return nil
}

// sameReceiver reports whether a receiver is the same in this setup and in another configuration.
func (s *setup) sameReceiver(r config.Receiver, cfg *config.Config) bool {
	is := func(o config.Receiver) bool { return reflect.DeepEqual(o, r) }
	return s.name == cfg.BoxName() && slices.ContainsFunc(s.Receivers, is) && slices.ContainsFunc(cfg.Receivers, is)
}

// named is the hub under the name that it has for as long as a receiver runs.
type named struct {
	*Hub
	name string
}

func (n named) Name() string { return n.name }

// newSetup keeps the old one's cameras by their IDs, and its queues by their names.
func (h *Hub) newSetup(cfg *config.Config, old *setup) *setup {
	s := &setup{Config: cfg, location: cfg.Location(), name: cfg.BoxName(), queues: map[string]*notify.Queue{}}
	h.rename(cfg.Identity.Names)
	for i := range cfg.Cameras {
		cam := old.cameraWithID(cfg.Cameras[i].ID)
		if cam == nil {
			cam = h.newCamera(cfg.Cameras[i].ID)
		}
		cam.configure(cfg, &cfg.Cameras[i])
		s.cameras = append(s.cameras, cam)
	}
	for _, r := range cfg.Receivers {
		if s.queues[r.Name] = old.queues[r.Name]; s.queues[r.Name] == nil {
			s.queues[r.Name] = h.newQueue(r.Name)
		}
		if !old.sameReceiver(r, cfg) {
			s.queues[r.Name].Redirect(notify.New(r, named{h, s.name}, h.reporter(r.Name+" connection")))
		}
	}
	return s
}

// rename is part of a change. It gives the events their cameras' present names.
func (h *Hub) rename(names map[string]string) {
	h.store.SetNames(names)
	for id, e := range h.unsaved.Events {
		h.unsaved.Events[id] = h.store.Named(e)
	}
	for _, o := range h.open {
		if e := h.store.Named(o.Event); e.Camera != o.Camera {
			h.put(e)
		}
	}
}

func limitsOf(e config.Events) store.Limits {
	return store.Limits{Age: e.Age(), Records: e.RecordsAge(), MaxBytes: int64(e.MaxSize), MinFree: int64(e.MinFree)}
}

type configuring struct {
	cfg  *config.Config
	done chan struct{}
}

// Configure has Run apply a configuration, and waits for that. Cameras that it drops must have stopped.
func (h *Hub) Configure(ctx context.Context, cfg *config.Config) {
	c := configuring{cfg, make(chan struct{})}
	select {
	case h.configs <- c:
		<-c.done
	case <-ctx.Done():
	}
}

// configure leaves stopped the jobs whose settings have changed.
func (h *Hub) configure(cfg *config.Config, running jobs) {
	for range len(h.inbox) { // what was raised under the old rules goes to the old receivers, or their heirs
		h.take(<-h.inbox)
	}
	h.saveActivity()
	old := h.setup.Load()
	h.stopOutdated(running, old, cfg)

	defer h.change()()
	s := h.newSetup(cfg, old)
	h.setup.Store(s)
	h.recordConfiguration(cfg)
	for _, cam := range old.cameras {
		if s.cameraWithID(cam.id) == nil {
			cam.mu.Lock()
			cam.engine.Configure(nil, config.Layout{})
			cam.mu.Unlock()
		}
	}
	h.bequeath(old, s)
	for _, o := range h.openWhere(func(o *openEvent) bool { return s.cameraWithID(o.CameraID) != old.cameraWithID(o.CameraID) }) {
		h.restore(o)
	}
	added := slices.DeleteFunc(slices.Clone(s.cameras), func(cam *Camera) bool { return old.cameraWithID(cam.id) != nil })
	h.reporter("reading pauses")(h.resumePauses(added))
	h.reporter("reading what cameras know of their rooms")(h.resumeSight(added))
	h.reporter("reading what cameras know of their beds")(h.resumeRoutine(added))
	known := Warnings(old.Config)
	for _, warning := range Warnings(cfg) {
		if !slices.Contains(known, warning) {
			h.log.Warn(warning)
		}
	}
}

func (h *Hub) stopOutdated(running jobs, old *setup, cfg *config.Config) {
	for _, r := range old.Receivers {
		if !old.sameReceiver(r, cfg) {
			running.stop("receiver " + r.Name)
			h.troubles.forget("receiver "+r.Name, "receiver "+r.Name+" backlog", r.Name+" connection")
		}
	}
	if !reflect.DeepEqual(old.Heartbeat, cfg.Heartbeat) {
		running.stop("heartbeat")
		h.troubles.forget("heartbeat")
	}
	if !reflect.DeepEqual(old.Events, cfg.Events) {
		running.stop("chores")
		h.store.SetLimits(limitsOf(cfg.Events))
	}
}

// bequeath is part of a change. What waited for a receiver that is gone goes to those who are
// newly told of such events, so that renaming or replacing a receiver loses nothing.
func (h *Hub) bequeath(old, s *setup) {
	dropped, sent := map[string]int{}, map[[2]string]bool{}
	for _, r := range old.Receivers {
		if s.queues[r.Name] != nil {
			continue
		}
		for _, alert := range old.queues[r.Name].Waiting() {
			h.forget(r.Name, alert.ID)
			before := old.concerned(alert)
			heirs := slices.DeleteFunc(s.concerned(alert), func(name string) bool { return slices.Contains(before, name) })
			if len(heirs) == 0 {
				dropped[r.Name]++
			}
			for _, heir := range heirs {
				if letter := [2]string{heir, alert.ID}; !sent[letter] {
					sent[letter] = true
					h.send(heir, alert)
				}
			}
		}
	}
	h.warnOfDropped(dropped)
}

// FileState says how the configuration file differs from what is in force.
type FileState struct {
	// Error is why its last edit changed nothing.
	Error string `json:"error,omitempty"`
	// NeedsRestart lists the changed keys that apply only at the next start.
	NeedsRestart []string `json:"needs_restart"`
	// NoFile says that the daemon was started without one, so that zones cannot be saved.
	NoFile bool `json:"no_file,omitempty"`
}

// Warnings returns the state in sentences.
func (f FileState) Warnings() []string {
	warnings := []string{}
	if f.Error != "" {
		warnings = append(warnings, "keeping the last good configuration: "+f.Error)
	}
	if len(f.NeedsRestart) > 0 {
		warnings = append(warnings, "restart watchd to apply the change to "+strings.Join(f.NeedsRestart, ", "))
	}
	return warnings
}

// SetFileState sets what Status says of the configuration file, and logs what is new in it.
func (h *Hub) SetFileState(f FileState) {
	f.NeedsRestart = append([]string{}, f.NeedsRestart...)
	known := h.file.Swap(&f).Warnings()
	for _, warning := range f.Warnings() {
		if !slices.Contains(known, warning) {
			h.log.Error(warning) // so that no log level hides it
		}
	}
}
