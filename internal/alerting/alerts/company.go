package alerts

import (
	"slices"
	"time"

	"watchd/detect"
	"watchd/internal/alerting/rules"
	"watchd/internal/alerting/store"
	"watchd/watch"
)

const (
	// arrivalTakes is how long a second person must be in view, so that a track which splits for a moment is no arrival.
	arrivalTakes = 2 * time.Second
	// sightingLasts bridges the frames in which someone is missed, and outlasts the gap between an idle camera's frames.
	sightingLasts = 3 * time.Second
	// findingTakes is how long a camera that has just come back needs to find someone who lies still.
	findingTakes = 10 * time.Second
)

// sightings is what a camera has lately seen that bears on an incident.
type sightings struct {
	onFloor time.Time // when someone was last seen there
	// The last spell with two people or more, one of them on their feet.
	companyFrom, companyUntil time.Time
	// The last unbroken spell of analysed frames.
	framesFrom, framesUntil time.Time
}

func (s *sightings) see(r *watch.Result, now time.Time) {
	if now.Sub(s.framesUntil) > sightingLasts {
		s.framesFrom = now
	}
	s.framesUntil = now
	count, standing, risen := 0, false, 0
	for _, e := range r.Events {
		if e.Action == rules.Up { // the earlier sightings were probably of them
			s.onFloor, risen = time.Time{}, e.Track
		}
	}
	for i := range r.People {
		if p := &r.People[i]; !p.Lifeless {
			count, standing = count+1, standing || p.State == detect.OnFeet
			if p.State == detect.OnFloor && p.ID != risen {
				s.onFloor = now
			}
		}
	}
	if count > 1 && standing {
		if now.Sub(s.companyUntil) > time.Second {
			s.companyFrom = now
		}
		s.companyUntil = now
	}
}

// view is what the cameras of an incident's room see now.
type view struct {
	onFloor bool
	// witness is a camera that sees a second person, if any does.
	witness string
}

func (h *Hub) look(i *store.Incident, now time.Time) (v view) {
	s := h.setup.Load()
	for n, cam := range s.cameras {
		if cam.id != i.CameraID && s.RoomOf(&s.Cameras[n]).ID != i.RoomID {
			continue
		}
		cam.mu.Lock()
		seen := cam.sightings
		cam.mu.Unlock()
		v.onFloor = v.onFloor || now.Sub(seen.onFloor) < sightingLasts
		if now.Sub(seen.companyUntil) < sightingLasts && seen.companyUntil.Sub(seen.companyFrom) >= arrivalTakes {
			v.witness = s.Cameras[n].Name
		}
	}
	return v
}

// mayBeDown reports whether a camera of the room sees someone on the floor, or last saw them there and cannot tell now.
func (h *Hub) mayBeDown(i *store.Incident, now time.Time) bool {
	return h.look(i, now).onFloor || slices.ContainsFunc(h.openEvents(i), func(o *openEvent) bool {
		cam := h.setup.Load().cameraWithID(o.CameraID)
		return cam != nil && !cam.canTell(now)
	})
}

// canTell reports whether the camera would see someone who is on the floor now.
func (cam *Camera) canTell(now time.Time) bool {
	cam.mu.Lock()
	defer cam.mu.Unlock()
	seen := cam.sightings
	return now.Sub(seen.framesUntil) < sightingLasts && now.Sub(seen.framesFrom) >= findingTakes && cam.engine.Sight().State().Sees
}

// observe is part of a change. It notes a second person's arrival, ends an incident of which nothing
// is left, and reports whether a second person is there.
func (h *Hub) observe(i *store.Incident, now time.Time) (attended bool) {
	v := h.look(i, now)
	if attended = v.witness != ""; attended && i.Arrived.IsZero() {
		if i.Arrived = h.now(); i.TakenBy != "" { // this answers a reminder, but never the first alarm
			i.Chase.Unanswered, i.Chase.Told = time.Time{}, now
		}
		h.note(i, didArrive, v.witness, "")
		h.keep(i)
	}
	switch {
	case len(h.openEvents(i)) == 0 && (!i.IsFall() || !v.onFloor):
		h.note(i, didEnd, byWatchd, "")
		h.finish(i, rules.Up)
	case !lasts(i.Action) && attended && i.TakenBy != "":
		h.note(i, didEnd, byWatchd, "")
		h.finish(i, didArrive)
	}
	return attended
}
