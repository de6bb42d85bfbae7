// Package learning gives each live camera a model of its own, and keeps improving it.
//
// A camera's model is built in layers, each from the one before:
//
//	base     the default model, or the configured one
//	taught   with the lessons of the camera and of those that it learns from
//	start    bridged from those cameras, if that validates
//	live     adapted to the camera's unlabelled windows
//
// No layer is ever made from its own output, so a lesson can be undone, and a new base
// loses nothing that was taught. Analysis only copies windows into a bounded queue; one
// goroutine does the rest for all cameras.
package learning

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"watchd/recognize"
)

// queueLength is in batches for each camera: half a minute, which outlasts the longest job.
const queueLength = 16

// The kinds of error that a user's request can meet. Any other is a fault of the machine.
var (
	ErrNotFound = errors.New("not found")
	ErrInvalid  = errors.New("invalid")
	ErrRefused  = errors.New("refused")
)

// reason is an error of one of those kinds, in words for the user.
type reason struct {
	kind error
	text string
}

func (r reason) Error() string { return r.text }
func (r reason) Unwrap() error { return r.kind }

func because(kind error, format string, args ...any) error {
	return reason{kind, fmt.Sprintf(format, args...)}
}

// Learning is all cameras' learning. Once it is configured, its methods are safe for concurrent use.
type Learning struct {
	dir     string
	log     *zap.Logger
	epoch   time.Time                 // zero on the clock that the cameras share
	cameras atomic.Pointer[[]*Camera] // replaced, and never changed
	queue   chan batch
	moments chan moment
	wake    chan struct{}
	// lessons are oldest first. The list is replaced and never changed, so reading it waits for no job.
	lessons atomic.Pointer[[]*lesson]
	// work is held to change the lessons, or any camera's models.
	work sync.Mutex
	// turn ends when Configure needs the work, which a job then gives up.
	turn    context.Context
	endTurn context.CancelFunc
}

// Settings are a camera's.
type Settings struct {
	// ID is what its files and lessons go by. Without one, the name serves.
	ID    string
	Name  string
	Base  *recognize.Model
	Adapt bool
	// Sources names the cameras that it learns from. They must exist, and form no cycle.
	Sources []string
	// Use puts a model to use. It is nil for a camera that keeps its pipeline.
	Use func(*recognize.Model)
}

// Run learns until ctx ends.
func (l *Learning) Run(ctx context.Context) {
	for {
		l.catchUp(ctx)
		select {
		case <-ctx.Done():
			l.each(func(c *Camera) { c.saveMemory() })
			return
		case b := <-l.queue:
			l.absorb(b)
		case m := <-l.moments:
			l.keepMoment(m)
		case <-l.wake:
		}
	}
}

// offer queues a batch, if there is room.
func (l *Learning) offer(b batch) bool {
	if len(l.queue) >= queueLength*len(l.list()) {
		return false
	}
	select {
	case l.queue <- b:
		return true
	default:
		return false
	}
}

// absorb takes in a batch, and those behind it.
func (l *Learning) absorb(b batch) {
	l.work.Lock()
	defer l.work.Unlock()
	b.camera.absorb(b)
	for range len(l.queue) {
		b = <-l.queue
		b.camera.absorb(b)
	}
}

// catchUp does each job that is due.
func (l *Learning) catchUp(ctx context.Context) {
	l.each(func(c *Camera) {
		job, stop := context.WithCancel(ctx)
		defer stop()
		defer context.AfterFunc(l.turn, stop)()
		if job.Err() == nil && l.turn.Err() == nil {
			c.catchUp(job)
		}
	})
}

// each lets a user's request in between one camera and the next.
func (l *Learning) each(do func(*Camera)) {
	for _, c := range l.list() {
		l.work.Lock()
		if slices.Contains(l.list(), c) {
			do(c)
		}
		l.work.Unlock()
	}
}

// nudge has Run look for jobs.
func (l *Learning) nudge() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// Camera returns the camera with a name.
func (l *Learning) Camera(name string) (*Camera, error) {
	cameras := l.list()
	i := slices.IndexFunc(cameras, func(c *Camera) bool { return c.name() == name })
	if i < 0 {
		return nil, because(ErrNotFound, "there is no camera named %q", name)
	}
	return cameras[i], nil
}

// withID returns nil for a camera that is not configured.
func (l *Learning) withID(id string) *Camera {
	cameras := l.list()
	if i := slices.IndexFunc(cameras, func(c *Camera) bool { return c.id == id }); i >= 0 {
		return cameras[i]
	}
	return nil
}

// Statuses returns each camera's, in the order of their settings.
func (l *Learning) Statuses() []Status {
	statuses := []Status{}
	for _, c := range l.list() {
		statuses = append(statuses, c.Status())
	}
	return statuses
}
