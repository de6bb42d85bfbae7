package learning

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"go.uber.org/zap"
)

// mostCameras is as many as a configuration may name. Fewer use only their share of the queue.
const mostCameras = 64

// New returns a Learning that will keep its files in a state folder, once it is configured.
func New(stateDir string, log *zap.Logger) *Learning {
	l := &Learning{
		dir: filepath.Join(stateDir, "learning"), log: log, epoch: time.Now(),
		queue: make(chan batch, queueLength*mostCameras), moments: make(chan moment, queueLength), wake: make(chan struct{}, 1),
	}
	l.cameras.Store(&[]*Camera{})
	l.turn, l.endTurn = context.WithCancel(context.Background())
	return l
}

func (l *Learning) list() []*Camera { return *l.cameras.Load() }

// Configure sets the cameras, and gives each one that is new or changed its last good model. A damaged
// file is logged and passed over: nothing here may keep a camera from being watched. Calls must not overlap.
func (l *Learning) Configure(all []Settings) {
	if l.lessons.Load() == nil {
		l.loadLessons()
	}
	if slices.EqualFunc(l.list(), all, func(c *Camera, s Settings) bool { return s.Use == nil && c.has(s, all) && c.namedAs(s) }) {
		return
	}
	l.endTurn()
	defer l.lock()()
	l.turn, l.endTurn = context.WithCancel(context.Background())

	var cameras, stale []*Camera
	for _, s := range all {
		c := l.withID(s.id())
		fresh := c == nil
		if fresh {
			c = l.newCamera(s)
		}
		if s.Use != nil {
			c.settings.Use = s.Use
			c.trails.restart()
		}
		if c.settings.Name != s.Name { // its analysis, which also logs, has stopped
			c.settings.Name, c.log = s.Name, l.log.Named(s.Name)
		}
		if fresh || !c.has(s, all) {
			c.saveMemory()
			c.settings.Base, c.settings.Adapt, c.sources = s.Base, s.Adapt, s.sourceIDs(all)
			stale = append(stale, c)
		}
		c.settings.Sources = s.Sources
		cameras = append(cameras, c)
	}
	for _, c := range *l.cameras.Swap(&cameras) {
		if !slices.Contains(cameras, c) {
			c.saveMemory()
			c.learner.Close()
		}
	}
	for _, c := range stale {
		c.open()
	}
	for _, c := range cameras {
		c.settings.Use(c.Model())
		c.show()
	}
}

// newCamera returns a camera that the API may look at before it is open.
func (l *Learning) newCamera(s Settings) *Camera {
	c := &Camera{id: s.id(), settings: s, all: l, dir: filepath.Join(l.dir, "cameras", s.id()), log: l.log.Named(s.Name)}
	c.live.Store(s.Base)
	c.status.Store(&Status{Camera: s.Name, Adapt: s.Adapt, Actions: s.Base.Classes, History: []Version{}})
	return c
}

// has reports whether the camera learns as its settings among all say, whatever the names.
func (c *Camera) has(s Settings, all []Settings) bool {
	return c.id == s.id() && c.settings.Adapt == s.Adapt && slices.Equal(c.sources, s.sourceIDs(all)) && c.basePrint == fingerprint(s.Base)
}

func (c *Camera) namedAs(s Settings) bool {
	return c.settings.Name == s.Name && slices.Equal(c.settings.Sources, s.Sources)
}

func (s Settings) id() string { return cmp.Or(s.ID, s.Name) }

func (s Settings) sourceIDs(all []Settings) (ids []string) {
	for _, name := range s.Sources {
		if i := slices.IndexFunc(all, func(o Settings) bool { return o.Name == name }); i >= 0 {
			ids = append(ids, all[i].id())
		}
	}
	return ids
}

// restart forgets the tracks and the clock of a pipeline that has been replaced.
func (t *trails) restart() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.byTrack, t.frame, t.pending = map[int]*trail{}, 0, batch{broken: true}
}
