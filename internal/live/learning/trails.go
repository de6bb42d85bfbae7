package learning

import (
	"maps"
	"slices"
	"sync"
	"time"

	"watchd/flow"
	"watchd/watch"
)

const (
	// trailTime reaches from an alert back to before the fall.
	trailTime = 6 * time.Second
	// batchTime spares the analysis a wake-up of the learning goroutine on every frame.
	batchTime = 2 * time.Second
	// mostTrails bounds the memory that a crowd takes, at half a megabyte each.
	mostTrails = 24
	// leastScore is the detector's confidence under which a track may well be furniture.
	leastScore = 0.4
)

// sighting is a copy of one person's window in one frame.
type sighting struct {
	at     time.Duration // on the clock that the cameras share
	track  int
	window flow.Window
	// fresh of its rows are new. All are after a gap.
	fresh    int
	area     float64
	doubtful bool
}

// batch is a camera's sightings over a few seconds.
type batch struct {
	camera    *Camera
	sightings []sighting
	// broken says that the batch before it is missing.
	broken bool
}

// trail is a track's last few seconds.
type trail struct {
	sightings []sighting
	frame     int64 // of the last
}

// trails is the part of a camera that its analysis writes to.
type trails struct {
	mu      sync.Mutex
	byTrack map[int]*trail
	frame   int64
	// offset turns the video's time into the shared clock's.
	offset  time.Duration
	pending batch
	// takes counts those being recorded.
	takes int
}

// Observe copies a frame's windows, and takes out of it any fall that repeats one marked
// wrong. It is for the camera's analysis to call, and never waits for learning.
func (c *Camera) Observe(r *watch.Result) {
	c.follow(r)
	c.veto(r)
}

func (c *Camera) follow(r *watch.Result) {
	t := &c.trails
	t.mu.Lock()
	defer t.mu.Unlock()
	t.frame++
	now := t.clock(r.Received.Sub(c.all.epoch), r.Time)
	for _, person := range r.People {
		if person.Window != nil && !r.Damaged {
			t.add(person, now)
		}
	}
	oldest := now - trailTime
	if t.takes > 0 {
		oldest -= longestTake
	}
	maps.DeleteFunc(t.byTrack, func(_ int, tr *trail) bool {
		for len(tr.sightings) > 0 && tr.sightings[0].at < oldest {
			tr.sightings[0], tr.sightings = sighting{}, tr.sightings[1:]
		}
		return len(tr.sightings) == 0
	})
	if b := t.pending; len(b.sightings) > 0 && now-b.sightings[0].at >= batchTime {
		b.camera, t.pending = c, batch{sightings: make([]sighting, 0, len(b.sightings))}
		if !c.all.offer(b) {
			t.pending.broken = true
			c.dropped.Add(int64(len(b.sightings)))
		}
	}
}

// clock returns a frame's time on the shared clock. The network only ever delays a frame, so
// the least delay seen is the true one; it may creep up, as cameras' clocks drift.
func (t *trails) clock(received, at time.Duration) time.Duration {
	const creep, jump = flow.Step / 200, 5 * time.Second
	if offset := received - at; t.frame == 1 || offset > t.offset+jump {
		t.offset = offset
	} else {
		t.offset = min(offset, t.offset+creep)
	}
	return at + t.offset
}

func (t *trails) add(person watch.Person, now time.Duration) {
	tr := t.byTrack[person.ID]
	if tr == nil {
		if len(t.byTrack) == mostTrails {
			return
		}
		tr = &trail{}
		t.byTrack[person.ID] = tr
	}
	s := sighting{at: now, track: person.ID, fresh: flow.T, area: person.Box.Area(), doubtful: person.Score < leastScore || t.takes > 0}
	if tr.frame == t.frame-1 && len(tr.sightings) > 0 {
		s.fresh, s.window = person.Fresh, person.Window.CloneAfter(&tr.sightings[len(tr.sightings)-1].window, person.Fresh)
	} else {
		s.window = person.Window.Clone()
	}
	tr.sightings, tr.frame = append(tr.sightings, s), t.frame
	t.pending.sightings = append(t.pending.sightings, s)
}

// of returns a track's windows.
func (t *trails) of(track int) (windows []flow.Window) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if tr := t.byTrack[track]; tr != nil {
		for _, s := range tr.sightings {
			windows = append(windows, s.window)
		}
	}
	return windows
}

// prominent returns the windows, since a time, of the track that covered most of the picture.
func (t *trails) prominent(since time.Duration) (windows []flow.Window) {
	t.mu.Lock()
	defer t.mu.Unlock()
	most := 0.0
	for _, track := range slices.Sorted(maps.Keys(t.byTrack)) {
		var area float64
		var own []flow.Window
		for _, s := range t.byTrack[track].sightings {
			if s.at >= since {
				area, own = area+s.area, append(own, s.window)
			}
		}
		if area > most {
			most, windows = area, own
		}
	}
	return windows
}

func (t *trails) countTake(change int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.takes += change
}
