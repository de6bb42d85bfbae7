package people_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"watchd/detect"
	"watchd/internal/people"
)

var (
	onSofa    = detect.Box{X: 90, Y: 90, W: 140, H: 45}
	onHeels   = detect.Box{X: 110, Y: 125, W: 70, H: 80}
	elsewhere = detect.Box{X: 420, Y: 260, W: 140, H: 45}
	sofaZone  = people.Places{Rest: []detect.Polygon{{{0.1, 0.2}, {0.4, 0.2}, {0.4, 0.4}, {0.1, 0.4}}}}
)

// acts plays someone whom both looks see.
func (r *room) acts(seconds float64, action string, state detect.State, box detect.Box) *room {
	return r.with(figure(state, box)).show(seconds, person(1, action, box))
}

func (r *room) falls() *room {
	return r.acts(2, "walk", detect.OnFeet, standing).acts(0.5, "fall", detect.OnFeet, seated).acts(0.5, "fall", detect.OnFloor, lying)
}

// stays plays someone whom the tracker does not see.
func (r *room) stays(seconds float64, state detect.State, box detect.Box) *room {
	return r.with(figure(state, box)).show(seconds)
}

func (r *room) walksIn(id int) *room {
	for x := 560.0; x > standing.X; x -= 20 {
		box := detect.Box{X: x, Y: standing.Y, W: standing.W, H: standing.H}
		r.with(figure(detect.OnFeet, box)).show(0.2, person(id, "walk", box))
	}
	return r
}

// Each script must give the same events with the second look and without, unless it is only for one.
func TestOneStateForEachPerson(t *testing.T) {
	const second, quick = "second", "quick"
	for _, c := range []struct {
		name, only, want string
		play             func(*room)
	}{
		{"a fall, a wait and a rise", "", "fall:1 down:1 up:1", func(r *room) {
			r.falls().acts(40, "lie", detect.OnFloor, lying).acts(8, "stand", detect.OnFeet, standing)
		}},
		{"sitting up on the floor is not being up", "", "fall:1 down:1", func(r *room) {
			r.falls().acts(5, "lie", detect.OnFloor, lying).acts(120, "sit", detect.OnFloor, onHeels)
		}},
		{"nor is kneeling", "", "fall:1 down:1", func(r *room) {
			r.falls().acts(5, "lie", detect.OnFloor, lying).acts(120, "stand", detect.OnFloor, onHeels)
		}},
		{"being helped into a chair is", second, "fall:1 up:1", func(r *room) {
			r.falls().acts(5, "lie", detect.OnFloor, lying).acts(60, "sit", detect.Seated, seated)
		}},
		{"sitting down on the floor raises down alone", second, "down:1", func(r *room) {
			r.acts(3, "stand", detect.OnFeet, standing).acts(2, "sit_down", detect.OnFeet, seated).acts(40, "sit", detect.OnFloor, onHeels)
		}},
		{"someone on the floor from the start, whom the tracker never sees", second, "down:1", func(r *room) { r.stays(33, detect.OnFloor, lying) }},
		{"someone shown as lying, who never travelled", "", "down:1", func(r *room) {
			s := person(1, "lie", lying)
			s.Travelled, s.Score = false, 0.6
			r.with(figure(detect.OnFloor, lying)).show(40, s)
		}},
		{"a fall in a gap in the video", second, "down:1", func(r *room) {
			r.acts(3, "walk", detect.OnFeet, standing).now += 5 * time.Second
			r.stays(40, detect.OnFloor, lying)
		}},
		{"a sleeper who turns over all night", second, "", func(r *room) {
			for i := range 30 {
				r.stays(60, detect.Resting, detect.Box{X: onSofa.X + float64(i%2*20), Y: onSofa.Y + float64(i%2*20), W: onSofa.W, H: onSofa.H})
			}
		}},
		{"a sleeper whom the quick look takes for fallen", second, "", func(r *room) {
			r.acts(2, "walk", detect.OnFeet, standing).acts(0.5, "fall", detect.OnFeet, seated).acts(0.5, "fall", detect.Resting, lying).acts(90, "lie", detect.Resting, lying)
		}},
		{"rolling out of bed, unseen by the tracker", second, "fall:1 down:1", func(r *room) {
			r.stays(100, detect.Resting, onSofa).stays(40, detect.OnFloor, lying)
		}},
		{"rolling out of a rest zone", "", "fall:1 down:1", func(r *room) {
			r.SetPlaces(sofaZone)
			s := person(1, "lie", onSofa)
			s.Raised = 0.95
			r.with(figure(detect.Resting, onSofa)).show(100, s).acts(40, "lie", detect.OnFloor, lying)
		}},
		{"a rest zone overrules both looks", "", "", func(r *room) {
			r.SetPlaces(sofaZone)
			r.acts(100, "lie", detect.OnFloor, onSofa)
		}},
		{"a wrong guess of a bed ends with that stay", quick, "down:1", func(r *room) {
			s := person(1, "lie", lying)
			s.Raised = 0.95
			r.show(60, s).acts(5, "walk", detect.OnFeet, standing).acts(40, "lie", detect.OnFloor, lying)
		}},
		{"a closed alarm stays closed while they lie still", "", "down:1", func(r *room) {
			r.acts(40, "lie", detect.OnFloor, onSofa).Dismiss(1)
			r.acts(200, "lie", detect.OnFloor, onSofa)
		}},
		{"even across a restart", "", "", func(r *room) {
			before := newRoom(r.step)
			before.acts(40, "lie", detect.OnFloor, onSofa).Dismiss(1)
			r.Remember(before.acts(1, "lie", detect.OnFloor, onSofa).Memory())
			r.acts(200, "lie", detect.OnFloor, onSofa)
		}},
		{"but not once they drop off the sofa", second, "down:1 fall:1 down:1", func(r *room) {
			r.acts(40, "lie", detect.OnFloor, onSofa).Dismiss(1)
			r.acts(60, "lie", detect.OnFloor, onSofa).acts(40, "lie", detect.OnFloor, lying)
		}},
		{"without a second look either", quick, "down:1 down:1", func(r *room) {
			r.acts(40, "lie", detect.OnFloor, onSofa).Dismiss(1)
			r.acts(60, "lie", detect.OnFloor, onSofa).acts(40, "lie", detect.OnFloor, lying)
		}},
		{"a new person lies where a closed alarm was", "", "down:1 down:2", func(r *room) {
			r.acts(40, "lie", detect.OnFloor, lying).Dismiss(1)
			r.with().show(60).with(figure(detect.OnFloor, lying)).show(40, person(2, "lie", lying))
		}},
		{"after a restart, someone walks in and lies where an alarm is open", "", "down:1 down:2", func(r *room) {
			r.Resume(fractions(lying), time.Hour)
			r.with().show(100).walksIn(5).with(figure(detect.OnFeet, seated)).show(4, person(5, "sit_down", seated))
			r.with(figure(detect.OnFloor, lying)).show(40, person(5, "lie", lying))
		}},
		{"a fall from before a restart raises its down, and ends", "", "down:1 up:1", func(r *room) {
			r.Resume(fractions(lying), 5*time.Second)
			r.acts(27, "lie", detect.OnFloor, lying).acts(8, "stand", detect.OnFeet, standing)
		}},
		{"a sleeper from before a restart still rests", quick, "", func(r *room) {
			r.Remember(people.Memory{Sleepers: []detect.Box{fractions(onSofa)}})
			r.acts(100, "lie", detect.Resting, onSofa)
		}},
		{"lost packets do not hold up down", "", "down:1", func(r *room) {
			r.damaged = true
			r.acts(40, "lie", detect.OnFloor, lying)
		}},
		{"nor a fall that the second look bears out", second, "fall:1", func(r *room) {
			r.damaged = true
			r.falls().acts(10, "lie", detect.OnFloor, lying)
		}},
		{"the light goes out on someone on the floor", second, "down:1", func(r *room) {
			r.stays(10, detect.OnFloor, lying).dark = true
			r.with().show(30)
		}},
		{"a pet that the tracker takes for someone lying", second, "", func(r *room) {
			pet := figure(detect.OnFloor, lying)
			pet.Score = 0
			r.with(pet).show(100, person(1, "lie", lying))
		}},
		{"a heap of clothes that the second look half takes for someone", second, "", func(r *room) {
			heap := figure(detect.OnFloor, lying)
			heap.Score = 0.5
			r.with(heap).show(700)
			assert.LessOrEqual(t, r.looks, 6, "it is looked into only once")
		}},
		{"a sleeper too small to see uses up no looks", second, "", func(r *room) {
			r.Remember(people.Memory{Sleepers: []detect.Box{fractions(detect.Box{X: 100, Y: 100, W: 44, H: 20})}})
			assert.LessOrEqual(t, r.show(200).looks, 3)
		}},
		{"a quick crouch to pick something up", second, "", func(r *room) {
			squat := detect.Box{X: 90, Y: 130, W: 76, H: 70}
			r.acts(3, "walk", detect.OnFeet, standing).acts(0.6, "bend", detect.OnFeet, seated).acts(6, "lie", detect.OnFloor, squat).acts(5, "stand", detect.OnFeet, standing)
		}},
		{"a helper walks off with the track", second, "fall:1 down:1", func(r *room) {
			r.falls().acts(3, "lie", detect.OnFloor, lying)
			r.with(figure(detect.OnFloor, lying), figure(detect.OnFeet, far)).show(60, person(1, "walk", far))
		}},
		{"two people fall together", "", "fall:1 fall:2", func(r *room) {
			beside := func(b detect.Box) detect.Box { b.Y += 50; return b }
			both := func(seconds float64, action string, state detect.State, b detect.Box) {
				r.with(figure(state, b), figure(state, beside(b))).show(seconds, person(1, action, b), person(2, action, beside(b)))
			}
			both(2, "walk", detect.OnFeet, standing)
			both(0.5, "fall", detect.OnFeet, seated)
			both(0.5, "fall", detect.OnFloor, lying)
			both(10, "lie", detect.OnFloor, lying)
		}},
		{"a reflection raises no second alarm", second, "down:1", func(r *room) {
			reflection := figure(detect.OnFloor, elsewhere)
			reflection.Mirror = 0.9
			r.with(figure(detect.OnFloor, lying), reflection).show(60)
		}},
		{"but someone who shows only in the mirror raises one", second, "down:1", func(r *room) {
			reflection := figure(detect.OnFloor, elsewhere)
			reflection.Mirror = 0.9
			r.with(reflection).show(60)
		}},
		{"someone on a television raises none", second, "", func(r *room) {
			actor := figure(detect.OnFloor, lying)
			actor.Screen = 0.9
			r.Remember(people.Memory{Room: allOf(detect.Screen)})
			r.with(actor).show(60, person(1, "lie", lying))
		}},
		{"a wrong screen on the map hides no fall", second, "fall:1", func(r *room) {
			r.Remember(people.Memory{Room: allOf(detect.Screen)})
			r.falls().acts(10, "lie", detect.OnFloor, lying)
		}},
		{"nor does a wrong bed", second, "fall:1", func(r *room) {
			r.Remember(people.Memory{Room: allOf(detect.Bed)})
			r.falls().acts(10, "lie", detect.OnFloor, lying)
		}},
		{"an alarm marked wrong settles a place where the map shows furniture", second, "", func(r *room) {
			r.Remember(people.Memory{Room: allOf(detect.Sofa)})
			r.SetPlaces(people.Places{Mistaken: []detect.Box{fractions(lying)}})
			r.stays(60, detect.OnFloor, lying)
		}},
		{"but not plain floor", second, "down:1", func(r *room) {
			r.Remember(people.Memory{Room: allOf(detect.Floor)})
			r.SetPlaces(people.Places{Mistaken: []detect.Box{fractions(lying)}})
			r.stays(60, detect.OnFloor, lying)
		}},
	} {
		for _, delay := range []time.Duration{-1, 0, 300 * time.Millisecond, 800 * time.Millisecond, 1500 * time.Millisecond, 2500 * time.Millisecond} {
			r := newRoom(80 * time.Millisecond)
			if r.SecondLook, r.delay = delay >= 0, delay; c.only != "" && r.SecondLook != (c.only == second) {
				continue
			}
			c.play(r)
			assert.Equal(t, c.want, r.actions(), "%s, with answers after %v: %v", c.name, delay, r.events)
		}
	}
}

func allOf(surface detect.Surface) *detect.Room {
	room := &detect.Room{}
	for i := range room.Cells {
		room.Cells[i][surface] = 255
	}
	return room
}

func TestASlowSecondLookDoesNotMakeDownLate(t *testing.T) {
	for _, delay := range []time.Duration{0, 4 * time.Second, 12 * time.Second} {
		r := newRoom(80 * time.Millisecond)
		r.SecondLook, r.delay = true, delay
		assert.Equal(t, []string{"down:1@30"}, r.stays(40, detect.OnFloor, lying).events, delay)
	}
	r := newRoom(80 * time.Millisecond)
	r.SecondLook, r.delay = true, time.Hour
	assert.Equal(t, "fall:1 down:1", r.falls().acts(34, "lie", detect.OnFloor, lying).actions(), "with no answer at all")
}

// Whatever both looks say, each person's events come in order, and the looks stay within their allowance.
func TestAnyScriptGivesEventsInOrderAtABoundedCost(t *testing.T) {
	boxes := []detect.Box{standing, seated, lying, onSofa, onHeels, far, elsewhere}
	actions := []string{"walk", "stand", "sit", "fall", "lie", "unknown"}
	for seed := range uint64(20) {
		random, r := rand.New(rand.NewPCG(seed, 1)), newRoom(160*time.Millisecond)
		r.SecondLook, r.delay = seed%4 != 0, time.Duration(random.IntN(2000))*time.Millisecond
		for r.now < 5*time.Minute {
			var truth []detect.Figure
			var sightings []people.Sighting
			for id := range random.IntN(3) {
				truth = append(truth, figure(detect.State(random.IntN(4)), boxes[random.IntN(len(boxes))]))
				sightings = append(sightings, person(1+id+2*random.IntN(3), actions[random.IntN(len(actions))], boxes[random.IntN(len(boxes))]))
			}
			r.with(truth...).show(20*random.Float64()*random.Float64(), sightings[:random.IntN(len(sightings)+1)]...)
		}
		last := map[string]string{}
		for event := range strings.FieldsSeq(r.actions()) {
			action, who, _ := strings.Cut(event, ":")
			allowed := map[string][]string{"fall": {"", "up"}, "down": {"", "up", "fall"}, "up": {"fall", "down"}}
			require.Contains(t, allowed[action], last[who], "seed %d: %v", seed, r.events)
			last[who] = action
		}
		require.LessOrEqual(t, r.looks, 16+int(r.now/(15*time.Second)))
	}
}
