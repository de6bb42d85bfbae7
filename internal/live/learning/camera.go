package learning

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"watchd/adapt"
	"watchd/flow"
	"watchd/internal/datafile"
	"watchd/recognize"
)

// retryAfter is the pause after a failure of the machine, such as a full disk.
const retryAfter = time.Minute

// Camera is one camera's learning. Its exported methods are safe for concurrent use.
type Camera struct {
	id       string
	settings Settings
	all      *Learning
	dir      string
	log      *zap.Logger

	trails           trails
	takes            takes
	windows, dropped atomic.Int64
	base             atomic.Pointer[recognize.Model] // the settings', for analysis to read
	live             atomic.Pointer[recognize.Model]
	status           atomic.Pointer[Status]

	// Learning.work guards the rest.
	sources       []string // the IDs of the cameras that it learns from
	record        record
	basePrint     uint64
	taught, start *recognize.Model
	learner       *adapt.Learner
	bridge        *bridge // nil without sources
	readapt       bool    // start has changed under the learner
	unsaved       bool    // the learner has seen more than its file holds
	notBefore     time.Time
}

// name needs no lock.
func (c *Camera) name() string { return c.status.Load().Camera }

func (c *Camera) open() {
	c.base.Store(c.settings.Base)
	c.basePrint, c.record, c.bridge, c.notBefore = fingerprint(c.settings.Base), record{}, nil, time.Time{}
	if len(c.sources) > 0 {
		c.bridge = newBridge(c)
	}
	c.restore()
	c.renewLearner()
	c.load("memory", func(data []byte) error {
		learner, err := adapt.Restore(c.start, data)
		if err == nil {
			c.learner = learner
		}
		return err
	})
	c.stow()
	c.show()
}

// stow keeps the camera's sample out of memory between jobs. It would be most of what a camera takes.
func (c *Camera) stow() {
	if err := c.learner.Stow(filepath.Dir(c.all.dir)); err != nil {
		c.log.Debug("keeping the sample in memory: " + err.Error())
	}
}

func (c *Camera) renewLearner() {
	if c.learner != nil {
		c.learner.Close()
	}
	c.learner = adapt.New(c.start)
}

// load decodes one of the camera's files, if it is there.
func (c *Camera) load(name string, decode func([]byte) error) {
	data, err := datafile.Read(filepath.Join(c.dir, name))
	if err == nil {
		err = decode(data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.log.Warn("going on without " + filepath.Join(c.dir, name) + ": " + err.Error())
	}
}

// saveMemory keeps what the camera has seen. Its loss would cost only time, so a failure is just logged.
func (c *Camera) saveMemory() {
	if !c.unsaved || !c.settings.Adapt && c.bridge == nil {
		return
	}
	defer c.stow()
	err := writeFrom(filepath.Join(c.dir, "memory"), c.learner.Write)
	if err == nil && c.bridge != nil {
		err = c.bridge.save()
	}
	if c.unsaved = err != nil; c.unsaved {
		c.log.Warn("cannot keep what the camera has seen: " + err.Error())
	}
}

func (c *Camera) absorb(b batch) {
	if !slices.Contains(c.all.list(), c) {
		return // it was removed while the batch waited
	}
	if b.broken {
		c.learner.EndAll()
	}
	for i := range b.sightings {
		s := &b.sightings[i]
		if s.doubtful || s.fresh == flow.T {
			c.learner.End(s.track)
		}
		if !s.doubtful {
			c.learner.Add(s.track, &s.window, s.fresh)
		}
	}
	c.windows.Add(int64(len(b.sightings)))
	c.unsaved = true
	for _, target := range c.all.list() {
		if target.bridge != nil {
			target.bridge.absorb(b)
		}
	}
}

// catchUp rebuilds the layers that are out of date, lowest first.
func (c *Camera) catchUp(ctx context.Context) {
	c.stow()
	if c.record.Frozen || time.Now().Before(c.notBefore) {
		return
	}
	stale := c.record.Inputs != c.inputs(c.all.current())
	if !stale && !c.bridgeDue() && !c.adaptDue() {
		return
	}
	// A job takes some tens of megabytes, which a small box should get back at once.
	defer debug.FreeOSMemory()
	defer c.stow()
	var err error
	if stale {
		err = c.rebuild(ctx, c.causeOfChange())
	}
	if err == nil && c.bridgeDue() {
		err = c.bridge.learn(ctx)
	}
	if err == nil && c.adaptDue() {
		err = c.adapt()
	}
	if err != nil && ctx.Err() == nil {
		c.notBefore = time.Now().Add(retryAfter)
		c.log.Error("keeping the model in use: " + err.Error())
	}
}

func (c *Camera) bridgeDue() bool { return c.bridge != nil && c.bridge.due() }
func (c *Camera) adaptDue() bool  { return c.settings.Adapt && (c.readapt || c.learner.Due()) }

func (c *Camera) causeOfChange() string {
	switch was, now := c.record.Inputs, c.inputs(c.all.current()); {
	case was.Settings == "":
		return "repair"
	case was.Base != now.Base:
		return "upgrade"
	case was.Settings != now.Settings:
		return "configuration"
	case was.Count > now.Count:
		return "undo"
	}
	return "lesson"
}

// rebuild starts again from the base model and the lessons. Bridging and adapting then follow by themselves.
func (c *Camera) rebuild(ctx context.Context, cause string) error {
	model, err := c.teach(ctx, c.all.current())
	if errors.Is(err, ErrRefused) {
		// The lessons passed when they were given, so a new base or another camera's lessons are the cause.
		c.refuse(err)
		model, err = c.teachWhatPasses(ctx)
	}
	if err != nil {
		return err
	}
	return c.publish(model, cause, taughtLayer)
}

func (c *Camera) adapt() error {
	c.readapt = false
	model, err := c.learner.Candidate(adapt.Guard{Labelled: c.checks(c.start)})
	defer c.saveMemory()
	switch {
	case errors.Is(err, adapt.ErrTooLittle):
		return nil
	case err != nil:
		c.refuse(err)
		return c.commit(c.record)
	}
	return c.publish(model, "adapted", liveLayer)
}

func (c *Camera) refuse(why error) {
	c.record.Refused++
	c.record.LastRefusal = why.Error()
	c.log.Info("refused a candidate model: " + why.Error())
	c.show()
}
