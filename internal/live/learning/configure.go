package learning

import (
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
	if slices.EqualFunc(l.list(), all, func(c *Camera, s Settings) bool { return s.Use == nil && c.has(s) }) {
		return
	}
	l.endTurn()
	defer l.lock()()
	l.turn, l.endTurn = context.WithCancel(context.Background())

	var cameras, stale []*Camera
	for _, s := range all {
		c, err := l.Camera(s.Name)
		if err != nil {
			c = l.newCamera(s)
		}
		if s.Use != nil {
			c.settings.Use = s.Use
			c.trails.restart()
		}
		if err != nil || !c.has(s) {
			c.saveMemory()
			c.settings.Base, c.settings.Adapt, c.settings.Sources = s.Base, s.Adapt, s.Sources
			stale = append(stale, c)
		}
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
	}
}

// newCamera returns a camera that the API may look at before it is open.
func (l *Learning) newCamera(s Settings) *Camera {
	c := &Camera{settings: s, all: l, dir: filepath.Join(l.dir, "cameras", s.Name), log: l.log.Named(s.Name)}
	c.live.Store(s.Base)
	c.status.Store(&Status{Camera: s.Name, Adapt: s.Adapt, Actions: s.Base.Classes, History: []Version{}})
	return c
}

func (c *Camera) has(s Settings) bool {
	return c.settings.Name == s.Name && c.settings.Adapt == s.Adapt && slices.Equal(c.settings.Sources, s.Sources) && c.basePrint == fingerprint(s.Base)
}

// restart forgets the tracks and the clock of a pipeline that has been replaced.
func (t *trails) restart() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.byTrack, t.frame, t.pending = map[int]*trail{}, 0, batch{broken: true}
}
