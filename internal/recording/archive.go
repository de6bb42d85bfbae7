// Package recording keeps cameras' own packets on a disk, as segments of fragmented MP4 that are indexed by time.
//
// A camera talks only to its Recorder, which never waits. Each Recorder writes on a goroutine of
// its own, and Archive.Run looks after the disk, so one that is slow, full or gone holds up nothing else.
package recording

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// choresEvery is how often the disk is looked at. Sixteen 4K cameras write 100 MB meanwhile.
	choresEvery = 3 * time.Second
	// slowAfter is how long one piece of work may wait for the disk before the user is told.
	slowAfter = 20 * time.Second
	// troubleFor is how long a failed write is still reported, so that a disk that fails now and then is one fault.
	troubleFor = 5 * time.Minute
	// stopPatience is how long a stop waits for the last writes.
	stopPatience = 3 * time.Second
)

var (
	// ErrNothing says that nothing was recorded at the time that was asked for.
	ErrNothing = errors.New("nothing was recorded then")
	// ErrUnavailable says that the folder cannot be used at present. Trouble says why.
	ErrUnavailable = errors.New("the disk with the recordings cannot be read at present")

	errSlow = errors.New("the disk is too slow or has stopped answering, so recordings have gaps")
	errFull = errors.New("the disk is too full to record; make room, or lower recording.min_free")
)

// Settings say where recordings are kept, and for how long.
type Settings struct {
	// Folder must exist. Without one, a folder is made in StateDir.
	Folder, StateDir string
	// Keep is the age at which footage goes, and the others the least for that around an event and a confirmed fall.
	Keep, KeepPinned, KeepConfirmed time.Duration
	// MaxBytes, if set, is the most for all segments, and MinFree what they must leave of the disk.
	MaxBytes, MinFree int64
	// Now returns the time that ages count to, or zero while that is unknown. It must not jump with a wrong clock.
	Now func() time.Time
	// Pins, if set, gives save the pins of all stored events, some at a time. It is asked whenever the folder is opened,
	// since its index may be new, or may have missed the last changes before a crash.
	Pins func(save func(map[int64]Pin) error) error
}

// Archive is the recordings of all cameras. It is safe for concurrent use.
type Archive struct {
	settings atomic.Pointer[Settings]
	volume   atomic.Pointer[volume] // nil while the folder is out of use
	chores   busy
	wake     chan struct{}
	looked   chan struct{} // closed once the chores have been done
	writers  sync.WaitGroup
	encoders chan struct{} // holds a token for each export that encodes
	decoders chan struct{} // and this for each picture being made

	mu        sync.Mutex // never held while the disk is used
	recorders map[*Recorder]struct{}
	pins      map[int64]Pin // those not yet in the index
	fault     error         // of the last chores
	failure   error         // of the last write that failed
	failedAt  time.Time
}

// New returns an archive. It does not touch the disk.
func New(settings Settings) *Archive {
	a := &Archive{
		wake: make(chan struct{}, 1), looked: make(chan struct{}), encoders: make(chan struct{}, maxEncoders), decoders: make(chan struct{}, 1),
		recorders: map[*Recorder]struct{}{}, pins: map[int64]Pin{},
	}
	a.Configure(settings)
	return a
}

// Configure changes the settings.
func (a *Archive) Configure(settings Settings) {
	a.settings.Store(&settings)
	a.nudge()
}

// nudge has the chores done soon.
func (a *Archive) nudge() {
	select {
	case a.wake <- struct{}{}:
	default:
	}
}

// Run looks after the disk until ctx ends, which should be after every Recorder has been closed.
// It gives up on a disk that does not answer then.
func (a *Archive) Run(ctx context.Context) {
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for ticks := time.Tick(choresEvery); ctx.Err() == nil; {
			a.doChores()
			select {
			case <-ctx.Done():
			case <-ticks:
			case <-a.wake:
			}
		}
		a.writers.Wait()
		if v := a.volume.Swap(nil); v != nil {
			_ = a.savePins(v) // the next start restores them
			v.close()
		}
	}()
	<-ctx.Done()
	select {
	case <-stopped:
	case <-time.After(stopPatience):
	}
}

func (a *Archive) doChores() {
	defer a.chores.begin()()
	settings := a.settings.Load()
	v, err := a.mount(settings)
	if v != nil {
		var moreOpen, moreOld bool
		var openErr, oldErr error
		moreOpen, openErr = v.settle()
		pinErr := errors.Join(v.restorePins(settings), a.savePins(v))
		switch {
		case !v.pinned: // any segment may be a fall
			v.full.Store(v.free() < settings.MinFree)
		case moreOpen: // what has not been read yet may matter less than an event
			moreOld, oldErr = v.expire(settings, People)
		default:
			moreOld, oldErr = v.expire(settings, Confirmed)
		}
		if err = errors.Join(openErr, pinErr, oldErr); isDamage(err) {
			a.volume.Store(nil)
			v.discardIndex()
		} else if err == nil && (moreOpen || moreOld) {
			a.nudge()
		}
		if (v.full.Load() || v.free() == 0) && a.inUse() {
			err = errFull
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.fault = err
	select {
	case <-a.looked:
	default:
		close(a.looked)
	}
}

// mount returns the folder, opened anew if it has changed. It returns neither that nor an error while no camera needs one that is not there.
func (a *Archive) mount(settings *Settings) (*volume, error) {
	if v := a.volume.Load(); v != nil {
		if v.isAt(settings.folder()) {
			return v, nil
		}
		a.volume.Store(nil)
		v.close()
	}
	if !a.inUse() && !hasIndex(settings.folder()) {
		return nil, nil
	}
	v, err := openVolume(settings)
	if err != nil {
		return nil, fmt.Errorf("nothing is being recorded: %w", err)
	}
	a.volume.Store(v)
	return v, nil
}

// inUse reports whether any camera records.
func (a *Archive) inUse() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.recorders) > 0
}

// open returns the folder for reading. Just after the start it waits for the first chores.
func (a *Archive) open() (*volume, error) {
	select {
	case <-a.looked:
	case <-time.After(stopPatience):
	}
	v := a.volume.Load()
	switch {
	case v != nil:
		return v, nil
	case a.inUse():
		return nil, ErrUnavailable
	}
	return nil, ErrNothing
}

func (a *Archive) fail(err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.failure, a.failedAt = err, time.Now()
}

// Trouble returns why recordings are being lost, or nil. It never waits for the disk.
func (a *Archive) Trouble() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	slow := len(a.recorders) > 0 && a.chores.overdue()
	for r := range a.recorders {
		slow = slow || r.writing.overdue()
	}
	switch {
	case slow:
		return errSlow
	case a.fault == nil && time.Since(a.failedAt) < troubleFor:
		return a.failure
	}
	return a.fault
}

// busy knows since when a goroutine has been at one piece of work.
type busy struct{ since atomic.Pointer[time.Time] }

func (b *busy) begin() (end func()) {
	b.since.Store(new(time.Now()))
	return func() { b.since.Store(nil) }
}

func (b *busy) overdue() bool {
	since := b.since.Load()
	return since != nil && time.Since(*since) > slowAfter
}
