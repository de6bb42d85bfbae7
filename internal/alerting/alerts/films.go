package alerts

import (
	"context"
	"errors"
	"time"

	"watchd/internal/alerting/clips"
	"watchd/internal/alerting/store"
)

const (
	// maxFilms bounds the clips in the making. A quarter is kept for urgent events.
	maxFilms = 64
	// filmQueue has room for a backlog of drafts, and then for each film and its draft.
	filmQueue = 3 * maxFilms
)

// film is an event's clip in the making.
type film struct {
	event   int64
	take    *clips.Take
	ends    time.Time
	footage clips.Footage
	cut     bool          // it has been handed to develop
	draft   bool          // a first version, which a whole one will replace
	done    chan struct{} // closed once the clip exists, or never will
}

func (h *Hub) snapshotOf(r raising) (jpeg []byte) {
	var err error
	if r.frame != nil {
		jpeg, err = clips.Snapshot(r.frame)
	} else {
		jpeg, err = r.camera.Snapshot()
	}
	if !errors.Is(err, clips.ErrNoPicture) {
		h.reporter("making snapshots")(err)
	}
	return jpeg
}

// startFilm is part of a change.
func (h *Hub) startFilm(e store.Event, take *clips.Take) {
	if take == nil {
		return
	}
	if busy := max(len(h.filming), len(h.films)); busy >= maxFilms || !e.Urgent && busy >= maxFilms*3/4 {
		h.reporter("making clips")(errors.New("events come faster than their clips can be made, so some have none"))
		take.Release()
		return
	}
	_, after := h.setup.Load().Events.Clip()
	h.filming[e.ID] = &film{event: e.ID, take: take, ends: time.Now().Add(after), done: make(chan struct{})}
	// A fall is written at once as well, where that is cheap, in case the power fails or the camera is paused.
	if e.Urgent {
		h.outgoing = append(h.outgoing, func() { h.films <- &film{event: e.ID, take: take, footage: take.Footage(), draft: true} })
	}
}

// finishFilms hands on the films that are due.
func (h *Hub) finishFilms(due func(*film) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, f := range h.filming {
		if !f.cut && due(f) {
			f.cut, f.footage = true, f.take.Footage()
			f.take.Release()
			h.films <- f
		}
	}
}

// develop writes clips, one at a time so that encoding takes at most one core.
func (h *Hub) develop() {
	for f := range h.films {
		if len(f.footage.Packets) > 0 && (!f.draft || clips.Copies(f.footage)) {
			h.reporter("making clips")(h.write(f))
		}
		if !f.draft {
			h.mu.Lock()
			delete(h.filming, f.event)
			if e, err := h.event(f.event); err == nil {
				h.push(e)
			}
			h.mu.Unlock()
			close(f.done)
		}
	}
}

func (h *Hub) write(f *film) error {
	var start time.Duration
	err := h.store.PutWith(f.event, store.Clip, func(path string) (err error) {
		start, err = clips.Clip(path, f.footage)
		return err
	})
	if err != nil {
		return err
	}
	boxes, err := f.footage.Boxes(start, f.take.At)
	if err != nil {
		return err
	}
	return h.store.Put(f.event, store.Boxes, boxes)
}

// File returns where an event's file is, if it has one. It waits for a clip in the making.
func (h *Hub) File(ctx context.Context, id int64, kind store.Kind) (path string, exists bool) {
	h.mu.Lock()
	f := h.filming[id]
	h.mu.Unlock()
	if f != nil && (kind == store.Clip || kind == store.Boxes) {
		select {
		case <-f.done:
		case <-ctx.Done():
		}
	}
	return h.store.Path(id, kind)
}
