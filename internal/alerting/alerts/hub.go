// Package alerts joins rules, the store, clips and delivery for the live cameras.
//
// A camera's goroutines talk only to its Camera, which never waits. The Hub stores what
// the Cameras raise, and then tells receivers and pages of it. A disk that fails or stalls holds up neither.
package alerts

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"watchd/internal/alerting/rules"
	"watchd/internal/alerting/store"
	"watchd/internal/config"
	"watchd/internal/routine/days"
)

const (
	// tickEvery is how often rules and repeats advance without a frame.
	tickEvery = 500 * time.Millisecond
	// choresEvery is how often activity is saved and the disk looked at.
	choresEvery = time.Minute
	// inboxLength is far more events than can be raised while one is stored.
	inboxLength = 4096
)

// Hub is safe for concurrent use.
type Hub struct {
	// Raised, if it is set before Run, is told of each event that a camera raises. It must not wait.
	Raised func(store.Event)
	// Changed, likewise, is told of every event as it or its incident changes, and whether that is a confirmed fall.
	Changed func(e store.Event, confirmed bool)
	// SecondLook, which is set before Run, says that the cameras have one.
	SecondLook bool
	// Reload, which is set before Run, applies the configuration file once Edit has saved it.
	Reload func() error

	setup     atomic.Pointer[setup] // replaced while the hub is locked
	file      atomic.Pointer[FileState]
	steady    atomic.Pointer[time.Time] // the start, by the clock that ages go by
	key       string                    // signs acknowledgement codes
	started   time.Time
	log       *zap.Logger
	mask      func(string) string
	store     *store.Store
	house     rules.House
	inbox     chan raising
	pings     chan struct{}
	configs   chan configuring
	films     chan *film
	troubles  troubles
	snapshots atomic.Int32           // how many are being written
	editing   sync.Mutex             // held while the configuration file is rewritten
	editor    atomic.Pointer[string] // who is doing that

	mu          sync.Mutex
	lastID      int64
	open        map[int64]*openEvent
	incidents   map[int64]*store.Incident  // the open ones
	coverage    map[string]*store.Coverage // by room, not yet saved
	diaries     map[string]*days.Diary     // by room
	ticked      time.Time
	downloads   map[[2]string]time.Time // the latest, by who and what
	drills      map[string]time.Time    // by room: until when a rehearsal is expected
	filming     map[int64]*film
	unsaved     store.Changes
	writing     *batch   // nil unless a write is under way
	diskFails   bool     // the last write failed, or is overdue
	outgoing    []func() // run once unsaved has been tried
	subscribers map[chan store.Event]struct{}
	diskTold    time.Time
}

// Open opens the store, and picks up where the last run ended. mask takes secrets out of errors.
func Open(cfg config.Config, log *zap.Logger, mask func(string) string) (*Hub, error) {
	s, err := store.Open(cfg.StateDir, limitsOf(cfg.Events))
	if err != nil {
		return nil, err
	}
	h := &Hub{
		started: time.Now(), log: log, mask: mask, store: s,
		inbox: make(chan raising, inboxLength), films: make(chan *film, filmQueue),
		pings: make(chan struct{}), configs: make(chan configuring),
		open: map[int64]*openEvent{}, filming: map[int64]*film{}, unsaved: noChanges(), subscribers: map[chan store.Event]struct{}{},
		incidents: map[int64]*store.Incident{}, coverage: map[string]*store.Coverage{}, ticked: time.Now(), downloads: map[[2]string]time.Time{},
		diaries: map[string]*days.Diary{}, troubles: troubles{current: map[string]string{}},
		drills: map[string]time.Time{},
	}
	h.file.Store(&FileState{NeedsRestart: []string{}})
	h.setup.Store(h.newSetup(&cfg, &setup{Config: &config.Config{}}))
	h.resume()
	for _, warning := range Warnings(&cfg) {
		log.Warn(warning)
	}
	return h, nil
}

// resume goes on without whatever it cannot read.
func (h *Hub) resume() {
	defer h.change()()
	if err := h.store.Trouble(); err != nil {
		h.noteSaving(err)
	}
	var idErr, keyErr error
	h.lastID, idErr = h.store.LastID()
	if h.key, keyErr = h.setting("key"); h.key == "" {
		h.key = rand.Text()
		h.unsaved.Settings["key"] = h.key
	}
	h.countCoverage(time.Now()) // so that the first save has every room
	h.recordConfiguration(h.setup.Load().Config)
	h.reporter("reading events")(errors.Join(idErr, keyErr, h.resumeDelivery(), h.resumeIncidents(), h.resumePauses(h.setup.Load().cameras), h.resumeSight(h.setup.Load().cameras)))
	h.reporter("reading what cameras know of their beds")(h.resumeRoutine(h.setup.Load().cameras))
}

// Close makes a last try at what is unsaved, and closes the store. Run must have returned, if it was called.
func (h *Hub) Close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	for range 2 { // the write under way, and one for what has changed since
		h.save()
		h.awaitWrite(diskPatience)
	}
	return h.store.Close()
}

// Run works until ctx ends, which should be after the cameras have stopped. The heartbeat goes out only while well.
func (h *Hub) Run(ctx context.Context, well func() bool) {
	var workers sync.WaitGroup
	workers.Go(h.develop)
	running := jobs{}
	h.startJobs(ctx, running, well)
	for ticks := time.Tick(tickEvery); ctx.Err() == nil || len(h.inbox) > 0; {
		select {
		case r := <-h.inbox:
			h.take(r)
		case <-ticks:
			h.tick()
		case c := <-h.configs:
			h.configure(c.cfg, running)
			h.startJobs(ctx, running, well)
			close(c.done)
		case <-h.pings:
		case <-ctx.Done():
		}
	}
	h.finishFilms(func(*film) bool { return true })
	close(h.films)
	workers.Wait()
	for name := range running {
		running.stop(name)
	}
	h.saveActivity()
	h.saveCoverage()
	h.saveSight()
	h.saveDays()
}

// Responsive waits for Run's loop to come round. It does not while the hub is stuck, as on a dying disk.
func (h *Hub) Responsive(ctx context.Context) bool {
	select {
	case h.pings <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (h *Hub) tick() {
	now := time.Now()
	for _, cam := range h.setup.Load().cameras {
		cam.tick(now)
	}
	h.finishFilms(func(f *film) bool { return now.After(f.ends) })
	defer h.change()()
	h.countCoverage(now)
	h.keepDays(now.In(h.Location()))
	h.chase(now)
}

func (h *Hub) doChores(ctx context.Context, settings config.Events) {
	const expireEvery, retryAfter = time.Hour, 10 * time.Second
	var expired time.Time
	for ticks := time.Tick(min(choresEvery, settings.Keep.Or(choresEvery))); ; {
		var retry <-chan time.Time // so that a passing failure does not show for a whole minute
		h.saveActivity()
		h.saveCoverage()
		h.saveSight()
		h.saveDays()
		h.sendMorning()
		h.checkDisk()
		if time.Since(expired) >= min(expireEvery, settings.Keep.Or(expireEvery)) {
			var err error
			now := h.store.SteadyTime(time.Now(), time.Since(h.started))
			h.steady.Store(new(now.Add(-time.Since(h.started))))
			for more := true; more && ctx.Err() == nil; {
				more, err = h.store.Expire(now)
			}
			if h.reporter("deleting old events")(err); err == nil {
				expired = time.Now()
			} else {
				retry = time.After(retryAfter)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		case <-retry:
		}
	}
}

// SteadyTime returns the time that ages count to, which does not leap ahead with a wrong clock. It is zero until Run has begun.
func (h *Hub) SteadyTime() time.Time {
	if start := h.steady.Load(); start != nil {
		return start.Add(time.Since(h.started))
	}
	return time.Time{}
}

// now returns the time as events show it.
func (h *Hub) now() time.Time { return time.Now().In(h.Location()).Truncate(time.Millisecond) }

// Location returns the box's time zone.
func (h *Hub) Location() *time.Location { return h.setup.Load().location }
