package people_test

import (
	"strings"
	"testing"
	"time"

	"watchd/detect"
	"watchd/internal/people"
)

var (
	standing = detect.Box{X: 100, Y: 50, W: 40, H: 150}
	seated   = detect.Box{X: 100, Y: 100, W: 60, H: 100}
	lying    = detect.Box{X: 90, Y: 160, W: 140, H: 45}
	far      = detect.Box{X: 500, Y: 50, W: 40, H: 150}
)

func person(id int, action string, box detect.Box) people.Sighting {
	s := people.Sighting{Track: detect.Track{ID: id, Box: box, Score: 0.9, Travelled: true, Alive: true}}
	s.Add(action, 1)
	return s
}

// fall takes three seconds.
func (r *room) fall() *room {
	return r.show(2, person(1, "walk", standing)).show(0.5, person(1, "fall", seated)).show(0.5, person(1, "fall", lying))
}

func TestTheQuickLookAloneRaisesEvents(t *testing.T) {
	down, inBed := person(1, "lie", lying), person(1, "lie", lying)
	inBed.Raised = 0.95
	for _, c := range []struct {
		name, want string
		play       func(*room)
	}{
		{"a fall is raised once, then down, then up", "fall:1@3 down:1@32 up:1@64", func(r *room) {
			r.fall().show(20, down).show(1, person(1, "fall", lying)).show(39, down).show(5, person(1, "stand", standing))
		}},
		{"getting up in time stops down", "fall:1@3 up:1@14", func(r *room) {
			r.fall().show(10, down).show(40, person(1, "walk", standing))
		}},
		{"a slow slide to the floor raises down alone", "down:1@37", func(r *room) {
			r.show(2, person(1, "stand", standing)).show(5.2, person(1, "sit_down", seated)).show(100, down)
		}},
		{"and so it does if the light then goes out", "down:1@37", func(r *room) {
			r.show(2, person(1, "stand", standing)).show(5.2, person(1, "sit_down", seated)).show(5, down).show(100)
		}},
		{"a lost track ends nothing, and a new one carries on", "fall:1@3 down:1@32 up:1@607", func(r *room) {
			r.fall().show(2, down).show(600).show(1, person(7, "lie", lying)).show(3, person(7, "stand", standing))
		}},
		{"a fall out of sight is raised", "fall:1@4", func(r *room) { r.fall().show(5) }},
		{"but not one out of the picture", "", func(r *room) {
			leaving := person(1, "fall", lying)
			leaving.AtEdge = true
			r.fall().show(0.1, leaving).show(5)
		}},
		{"a wrong label on a body that has not risen ends nothing", "fall:1@3", func(r *room) {
			r.fall().show(2, down).show(20, person(1, "stand", lying))
		}},
		{"somebody else on their feet ends nothing", "fall:1@3", func(r *room) {
			r.fall().show(2, down).show(20, person(2, "walk", far))
		}},
		{"nor does a helper who walks off with the track", "fall:1@3 down:1@32", func(r *room) {
			r.fall().show(2, down).show(40, person(1, "walk", standing), person(2, "lie", lying))
		}},
		{"a stumble is no fall", "", func(r *room) { r.fall().show(5, person(1, "walk", standing)) }},
		{"nor is the model's word without a drop", "", func(r *room) {
			r.show(2, down).show(2, person(1, "fall", lying)).show(5, down)
		}},
		{"two tracks on one body raise one fall", "fall:1@3", func(r *room) {
			r.show(2, person(1, "walk", standing), person(2, "walk", standing))
			r.show(1, person(1, "fall", lying), person(2, "fall", lying)).show(5, down, person(2, "lie", lying))
		}},
		{"a night in bed raises nothing, though the sleeper is lost and found", "", func(r *room) {
			r.show(2, person(1, "sit", seated)).show(10, inBed).show(200, down).show(300).show(100, person(2, "lie", lying))
		}},
		{"sliding off the bed raises down", "down:1@130", func(r *room) {
			r.show(100.2, inBed).show(60, person(1, "lie", detect.Box{X: 90, Y: 200, W: 140, H: 45}))
		}},
		{"a bed stays a bed when the resolution changes", "", func(r *room) {
			r.show(10, inBed).show(60, r.resized(2, 2.5, down))
		}},
		{"nobody gets up because the picture shrinks", "fall:1@3", func(r *room) {
			r.fall().show(2, down).show(20, r.resized(0.5, 0.5, person(1, "stand", lying)))
		}},
		{"or falls because it grows", "", func(r *room) {
			r.show(2, down).show(2, r.resized(3, 3, person(1, "fall", lying))).show(5, person(1, "lie", lying.Stretched(3, 3)))
		}},
		{"damaged frames raise nothing", "", func(r *room) {
			r.damaged = true
			r.fall().show(5, down).damaged = false
			r.show(5, person(1, "walk", standing))
		}},
		{"unless whole ones bear them out", "fall:1@8", func(r *room) {
			r.damaged = true
			r.fall().show(5, down).damaged = false
			r.show(5, down)
		}},
	} {
		for _, step := range []time.Duration{80 * time.Millisecond, 125 * time.Millisecond} {
			r := newRoom(step)
			if c.play(r); strings.Join(r.events, " ") != c.want {
				t.Errorf("%s, with steps of %v: got %q, want %q", c.name, step, r.events, c.want)
			}
		}
	}
}
