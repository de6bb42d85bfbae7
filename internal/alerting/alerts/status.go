package alerts

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
	"watchd/internal/config"
)

// troubles holds what is wrong at present, by subject.
type troubles struct {
	mu      sync.Mutex
	current map[string]string
}

// forget drops subjects that no longer exist.
func (t *troubles) forget(subjects ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, subject := range subjects {
		delete(t.current, subject)
	}
}

// reporter returns a function that takes each outcome on one subject, and logs failures and their end.
func (h *Hub) reporter(subject string) func(error) {
	return func(err error) {
		t := &h.troubles
		t.mu.Lock()
		defer t.mu.Unlock()
		_, known := t.current[subject]
		switch {
		case err != nil:
			t.current[subject] = h.mask(err.Error())
			h.log.Named(subject).Warn(t.current[subject])
		case known:
			delete(t.current, subject)
			h.log.Named(subject).Info("in order again")
		}
	}
}

// Warnings returns what a valid configuration leaves undone, in sentences.
func Warnings(cfg *config.Config) (warnings []string) {
	if len(cfg.Cameras) == 0 {
		return []string{`there are no cameras yet: add one under "cameras"`}
	}
	if len(cfg.Receivers) == 0 {
		return []string{`alerts reach nobody: events show only on the page until you add a phone or Home Assistant under "receivers" in the configuration`}
	}
	if !slices.ContainsFunc(cfg.Receivers, func(r config.Receiver) bool { return r.Twilio == "" && slices.Contains(cfg.Told(""), r.Name) }) {
		warnings = append(warnings, "a camera's fault would reach nobody, since only alarms are phoned; add a receiver of another kind")
	}
	for _, room := range cfg.Rooms {
		if !slices.ContainsFunc(cfg.Cameras, func(c config.Camera) bool { return strings.EqualFold(c.Room, room.Key) }) {
			warnings = append(warnings, fmt.Sprintf(`no camera watches %s; give one "room: %[1]s"`, room.Key))
		}
	}
	warnings = append(warnings, namesakeRooms(cfg)...)
	for _, camera := range cfg.Cameras {
		told := slices.DeleteFunc(cfg.RulesFor(&camera), func(r config.Rule) bool { return r.When != config.Fall || len(cfg.Told(r.Name)) == 0 })
		switch {
		case len(told) == 0:
			warnings = append(warnings, fmt.Sprintf("a fall on %s would reach nobody", camera.Name))
		case !slices.ContainsFunc(told, func(r config.Rule) bool { return r.Zones == nil && r.Always() }):
			warnings = append(warnings, fmt.Sprintf("a fall on %s reaches someone only in the zones or hours of its rules, such as %q, which replace the built-in one", camera.Name, told[0].Name))
		}
	}
	return warnings
}

// namesakeRooms returns a sentence for each camera in a room that has another room's name, since an alert would not say where to go.
func namesakeRooms(cfg *config.Config) (warnings []string) {
	for i := range cfg.Cameras {
		room := cfg.RoomOf(&cfg.Cameras[i])
		j := slices.IndexFunc(cfg.Cameras[:i], func(c config.Camera) bool {
			other := cfg.RoomOf(&c)
			return other.ID != room.ID && strings.EqualFold(other.Name, room.Name) && other.Resident == room.Resident
		})
		if j >= 0 {
			warnings = append(warnings, fmt.Sprintf(`the cameras %s and %s are in two rooms that are both called %s; give them the same "room", or name the rooms apart`,
				cfg.Cameras[j].Name, cfg.Cameras[i].Name, room.Name))
		}
	}
	return warnings
}

// UnknownActions returns a sentence for each rule whose action is not among those given.
func UnknownActions(cfg *config.Config, actions []string) (warnings []string) {
	for _, r := range cfg.Rules {
		switch {
		case r.Action == "" || slices.ContainsFunc(actions, func(a string) bool { return strings.EqualFold(a, r.Action) }):
		case config.IsTrigger(r.Action):
			warnings = append(warnings, fmt.Sprintf(`the rule %q never fires; write "when: %s" in place of "action"`, r.Name, r.Action))
		default:
			warnings = append(warnings, fmt.Sprintf("the rule %q never fires unless %q is taught; the model knows %s", r.Name, r.Action, strings.Join(actions, ", ")))
		}
	}
	return warnings
}

// Status is the state of alerting as the API shows it.
type Status struct {
	Box      string `json:"box"`
	TimeZone string `json:"time_zone"`
	// ReachesNobody says that no receiver works, or that there are Unreached cameras.
	ReachesNobody bool `json:"reaches_nobody"`
	// Unreached names the cameras on which a fall would at first be told to no receiver that works.
	Unreached []string `json:"unreached"`
	Warnings  []string `json:"warnings"`
	// SecondLook says that its model is loaded.
	SecondLook bool `json:"second_look"`
	// Faults are those of the warnings that say something has failed.
	Faults        []string         `json:"faults"`
	Receivers     []ReceiverStatus `json:"receivers"`
	Cameras       []notify.Camera  `json:"cameras"`
	Storage       store.Usage      `json:"storage"`
	Configuration FileState        `json:"configuration"`
}

// ReceiverStatus leaves out the address, which may be a secret.
type ReceiverStatus struct {
	Name    string `json:"name"`
	Kind    string `json:"kind"`
	Waiting int    `json:"waiting"`
	Error   string `json:"error,omitempty"`
	Rehearsal

	Delivery *notify.Delivery `json:"-"`
}

// Status returns the state at this moment.
func (h *Hub) Status() Status {
	h.checkDisk()
	cfg := h.setup.Load()
	s := Status{
		Box: h.Name(), TimeZone: h.Location().String(), Warnings: append([]string{}, Warnings(cfg.Config)...),
		Receivers: []ReceiverStatus{}, Cameras: h.Cameras(), Storage: h.store.Usage(),
	}
	s.Configuration, s.SecondLook = *h.file.Load(), h.SecondLook
	s.Configuration.NoFile = cfg.Path == ""
	s.Faults = s.Configuration.Warnings()
	s.Warnings = append(slices.Clone(s.Faults), s.Warnings...)
	h.troubles.mu.Lock()
	current := maps.Clone(h.troubles.current)
	h.troubles.mu.Unlock()
	for _, subject := range slices.Sorted(maps.Keys(current)) {
		fault := subject + ": " + current[subject]
		s.Warnings, s.Faults = append(s.Warnings, fault), append(s.Faults, fault)
	}
	var working []string
	for _, r := range cfg.Receivers {
		kind, _ := r.Kind()
		trouble := current["receiver "+r.Name]
		if cfg.queues[r.Name].NeedsConnection() {
			trouble = cmp.Or(current[r.Name+" connection"], trouble)
		}
		h.mu.Lock()
		rehearsal := h.rehearsal(r.Name)
		h.mu.Unlock()
		s.Receivers = append(s.Receivers, ReceiverStatus{r.Name, kind, cfg.queues[r.Name].Len(), trouble, rehearsal, &cfg.queues[r.Name].Delivery})
		if trouble == "" {
			working = append(working, r.Name)
		}
	}
	s.Unreached = unreached(cfg.Config, working)
	s.ReachesNobody = len(working) == 0 || len(s.Unreached) > 0
	return s
}

// unreached leaves out a camera whose fall rule is turned off, which is not meant to tell of falls.
func unreached(cfg *config.Config, working []string) []string {
	names := []string{}
	for _, camera := range cfg.Cameras {
		falls := slices.DeleteFunc(cfg.RulesFor(&camera), func(r config.Rule) bool { return r.When != config.Fall })
		reaches := func(r config.Rule) bool {
			return slices.ContainsFunc(cfg.Told(r.Name), func(name string) bool { return slices.Contains(working, name) })
		}
		if len(falls) > 0 && !slices.ContainsFunc(falls, reaches) {
			names = append(names, camera.Name)
		}
	}
	return names
}

// Cameras returns each camera's state.
func (h *Hub) Cameras() []notify.Camera {
	h.mu.Lock()
	defer h.mu.Unlock()
	cameras := make([]notify.Camera, len(h.setup.Load().cameras))
	for i, cam := range h.setup.Load().cameras {
		cam.mu.Lock()
		c := notify.Camera{ID: cam.id, Privacy: cam.privacy, Name: cam.name, Online: cam.feed().Online, Sight: cam.engine.Sight().State()}
		if c.Bed, c.BedExit = cam.engine.Bed(); c.Bed != "" {
			now := time.Now()
			c.BedSince = now.Add(cam.engine.BedSince() - now.Sub(h.started)).In(h.Location()).Truncate(time.Minute)
		}
		if cam.pauseEnds.IsZero() {
			c.People, c.Action, c.Occupied = cam.engine.Presence()
		} else {
			c.PauseEnds, c.PauseMinutes = cam.pauseEnds.In(h.Location()).Round(time.Second), max(1, int(math.Ceil(time.Until(cam.pauseEnds).Minutes())))
		}
		cam.mu.Unlock()
		for _, o := range h.open {
			c.Fall = c.Fall || o.CameraID == c.ID && config.OnFloor(o.Action)
			if o.CameraID == c.ID {
				c.OutOfBed, c.NotUp = c.OutOfBed || o.Action == config.OutOfBed, c.NotUp || o.Action == config.NotUp
				c.NoMovement = c.NoMovement || o.Action == config.NoMovement
			}
			c.Fault = c.Fault || o.CameraID == c.ID && slices.Contains(config.Faults, o.Action)
		}
		cameras[i] = c
	}
	return cameras
}
