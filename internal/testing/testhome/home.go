// Package testhome scripts someone's days in a bedroom, as the pipeline would report them, and plays them to the rules.
package testhome

import (
	"image"
	"math/rand/v2"
	"slices"
	"time"

	"watchd/capture"
	"watchd/detect"
	"watchd/flow"
	"watchd/internal/alerting/rules"
	"watchd/internal/config"
	"watchd/internal/routine/days"
	"watchd/watch"
)

// The sleeper, who is person 1, in the bed of Bedroom.
var (
	Lying     = posed(detect.Resting, detect.Lying, "lie", detect.Box{X: 10, Y: 45, W: 50, H: 20})
	SittingUp = posed(detect.Seated, detect.Sitting, "sit", detect.Box{X: 18, Y: 33, W: 32, H: 32})
	OnEdge    = posed(detect.Resting, detect.Sitting, "get_up", detect.Box{X: 40, Y: 42, W: 22, H: 40})
	Standing  = posed(detect.OnFeet, detect.Upright, "stand", detect.Box{X: 50, Y: 32, W: 16, H: 52})
)

func posed(state detect.State, posture detect.Posture, action string, box detect.Box) watch.Person {
	p := watch.Person{Track: detect.Track{ID: 1, Box: box}, State: state, Action: action}
	p.Posture[posture] = 1
	return p
}

// Bedroom returns a map with a piece of furniture at the left.
func Bedroom(furniture detect.Surface) *detect.Room {
	room := &detect.Room{}
	for i := range room.Cells {
		surface := detect.Floor
		if x, y := i%detect.RoomColumns, i/detect.RoomColumns; x >= 2 && x < 26 && y >= 21 && y < 37 {
			surface = furniture
		}
		room.Cells[i][surface] = 255
	}
	return room
}

// Home is one camera with its rules and its diary.
type Home struct {
	*rules.Engine
	Now  rules.Moment
	Room *detect.Room
	Dice *rand.Rand
	// Still says that nobody moves in the frames to come, and Offline that none come.
	Still, Offline bool
	// Events holds the action of each so far.
	Events []string

	cfg     config.Config
	diary   days.Diary
	records []days.Record
	frame   capture.Frame
	noise   []uint8 // rows of stripes, of which each frame shows others, so that the camera is neither blank nor frozen
}

// New starts the first camera of a configuration at a time.
func New(cfg config.Config, start time.Time, seed uint64) *Home {
	h := &Home{Now: rules.Moment{Wall: start, Trusted: true}, Room: Bedroom(detect.Bed), Dice: rand.New(rand.NewPCG(seed, 1)), cfg: cfg}
	h.frame.Image, h.noise = image.NewYCbCr(image.Rect(0, 0, Width, Height), image.YCbCrSubsampleRatio420), make([]uint8, 20*Width*Height)
	for i := range h.noise {
		h.noise[i] = uint8(60 + 100*(i%Width/13%2) + h.Dice.IntN(12))
	}
	h.start()
	return h
}

func (h *Home) start() {
	camera := &h.cfg.Cameras[0]
	h.Engine = rules.New(&rules.House{}, camera.Name, h.cfg.RulesFor(camera), camera.Layout())
}

// Reboot replaces the engine with one that has only what the daemon stores.
func (h *Home) Reboot() {
	memory := h.Routine(h.Now)
	h.start()
	h.Now.At = 0
	h.RestoreRoutine(memory, h.Now)
}

func (h *Home) pass(length time.Duration, judge func() []rules.Event) {
	h.Now.At, h.Now.Wall = h.Now.At+length, h.Now.Wall.Add(length)
	for _, e := range judge() {
		h.Events = append(h.Events, e.Action)
	}
	if over := h.diary.Add(h.Now.Wall, h.Glance()); over != nil {
		h.records = append(h.records, *over)
	}
}

// Frame plays one.
func (h *Home) Frame(people ...watch.Person) {
	if h.Offline {
		h.pass(flow.Step, func() []rules.Event { return h.Tick(h.Now, false) })
		return
	}
	frame := &h.frame
	for row := range slices.Chunk(frame.Image.Y, Width) {
		copy(row, h.noise[Width*h.Dice.IntN(len(h.noise)/Width):])
	}
	frame.Time = h.Now.At + flow.Step
	h.pass(flow.Step, func() []rules.Event {
		return h.Step(&watch.Result{Frame: frame, People: people, Room: h.Room, Moving: len(people) > 0 && !h.Still}, h.Now)
	})
}

// Show plays frames with the same people in them.
func (h *Home) Show(length time.Duration, people ...watch.Person) {
	for range length / flow.Step {
		h.Frame(people...)
	}
}

// Until lets time pass with all as it was last seen.
func (h *Home) Until(wall time.Time) {
	const step = 5 * time.Second
	for h.Now.Wall.Before(wall) {
		h.pass(min(step, wall.Sub(h.Now.Wall)), func() []rules.Event { return h.Tick(h.Now, !h.Offline) })
	}
}

// Wait is Until for a length of time.
func (h *Home) Wait(length time.Duration) { h.Until(h.Now.Wall.Add(length)) }

// GoToBed ends with the sleeper hidden by the blanket.
func (h *Home) GoToBed() {
	h.Show(2*time.Second, Standing)
	h.Show(4*time.Second, Lying)
	h.Frame()
}

// GetUp ends with the room empty.
func (h *Home) GetUp() {
	h.Show(time.Second, Lying)
	h.Show(time.Second, OnEdge)
	h.Show(2*time.Second, Standing)
	h.Frame()
}

// Records returns every day so far.
func (h *Home) Records() []days.Record {
	return append(slices.Clone(h.records), h.diary.Record.Clone())
}

// Days sums them up, newest first.
func (h *Home) Days() []days.Day { return days.Summarise(h.Records(), h.Now.Wall, len(h.records)+1) }
