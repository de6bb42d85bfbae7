package learning

import (
	"context"
	"slices"

	"watchd/recognize"
)

// Status is a camera's learning as the API shows it.
type Status struct {
	Camera  string   `json:"camera"`
	Version int      `json:"version"`
	Adapt   bool     `json:"adapt"`
	Frozen  bool     `json:"frozen"`
	Actions []string `json:"actions"`
	// Windows and WindowsDropped count since the daemon started.
	Windows        int64         `json:"windows"`
	WindowsDropped int64         `json:"windows_dropped"`
	Refused        int           `json:"refused"`
	LastRefusal    string        `json:"last_refusal"`
	History        []Version     `json:"history"`
	Bridge         *BridgeStatus `json:"bridge"`
}

// show renews what Status returns, so that a page never waits for a job.
func (c *Camera) show() {
	r := &c.record
	s := &Status{
		Camera: c.settings.Name, Version: r.current().Version, Adapt: c.settings.Adapt, Frozen: r.Frozen,
		Actions: c.Model().Classes, Refused: r.Refused, LastRefusal: r.LastRefusal, History: r.Versions,
	}
	if c.bridge != nil {
		s.Bridge = c.bridge.status()
	}
	c.status.Store(s)
}

// Status returns the camera's learning at this moment.
func (c *Camera) Status() Status {
	s := *c.status.Load()
	s.Windows, s.WindowsDropped = c.windows.Load(), c.dropped.Load()
	return s
}

// Model returns the model in use.
func (c *Camera) Model() *recognize.Model { return c.live.Load() }

// Freeze stops or resumes every change of the model but the camera's own lessons.
func (c *Camera) Freeze(frozen bool) error {
	defer c.all.lock()()
	r, err := c.withCurrentKept()
	if err != nil {
		return err
	}
	r.Frozen = frozen
	return c.commit(r)
}

// RollBack puts an earlier version to use as a new one, and freezes the camera, which would
// otherwise soon learn the same again.
func (c *Camera) RollBack(version int) error {
	defer c.all.lock()()
	if version == c.record.current().Version {
		return because(ErrRefused, "version %d is the one in use", version)
	}
	if !slices.ContainsFunc(c.record.Versions, func(v Version) bool { return v.Version == version && v.Kept }) {
		return because(ErrNotFound, "%s has not kept a version %d; it keeps its last %d", c.settings.Name, version, keptVersions)
	}
	model, err := recognize.Load(c.modelPath(version))
	if err != nil {
		return err
	}
	was := c.record.Frozen
	c.record.Frozen = true
	if err := c.publish(model, "rollback", liveLayer); err != nil {
		c.record.Frozen = was
		return err
	}
	return nil
}

// Reset forgets all that the camera learned by itself, and unfreezes it. Its lessons stay.
func (c *Camera) Reset(ctx context.Context) error {
	defer c.all.lock()()
	c.renewLearner()
	c.unsaved, c.record.Frozen = true, false
	if c.bridge != nil {
		c.bridge = newEmptyBridge(c)
	}
	c.saveMemory()
	return c.rebuild(ctx, "reset")
}

// lock is for a user's request. The function that it returns unlocks, and starts the jobs that follow from it.
func (l *Learning) lock() (unlock func()) {
	l.work.Lock()
	return func() {
		l.work.Unlock()
		l.nudge()
	}
}
