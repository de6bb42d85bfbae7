package people_test

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strings"
	"time"

	"watchd/detect"
	"watchd/internal/people"
)

// room plays a script to a monitor, and keeps its events as "action:person@second".
type room struct {
	people.Monitor
	step, now time.Duration
	damaged   bool
	events    []string

	frame   *image.YCbCr
	picture detect.Picture
	dark    bool

	// truth is who is really there. They are drawn, and a stand-in for the second look sees them, after a delay.
	truth   []detect.Figure
	delay   time.Duration
	looks   int
	request *people.Request
	survey  *detect.Survey
	dueAt   time.Duration
}

func newRoom(step time.Duration) *room {
	r := &room{step: step}
	r.resize(640, 360)
	return r
}

func (r *room) resize(width, height int) {
	r.frame = image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
}

// resized changes the resolution, and returns a sighting as it then looks.
func (r *room) resized(x, y float64, s people.Sighting) people.Sighting {
	r.resize(int(640*x), int(360*y))
	s.Box = s.Box.Stretched(x, y)
	return s
}

func figure(state detect.State, box detect.Box) detect.Figure {
	f := detect.Figure{Box: box, Score: 0.9}
	f.State[state] = 1
	return f
}

// with sets who is really there.
func (r *room) with(truth ...detect.Figure) *room {
	r.truth = truth
	luma := &image.Gray{Pix: r.frame.Y, Stride: r.frame.YStride, Rect: r.frame.Rect}
	clear(luma.Pix)
	for _, f := range truth {
		b := f.Box
		draw.Draw(luma, image.Rect(int(b.X), int(b.Y), int(b.X+b.W), int(b.Y+b.H)), image.NewUniform(color.Gray{Y: 200 - 30*uint8(slices.Index(f.State[:], slices.Max(f.State[:])))}), image.Point{}, draw.Src)
	}
	return r
}

func (r *room) show(seconds float64, sightings ...people.Sighting) *room {
	for end := r.now + time.Duration(seconds*float64(time.Second)); r.now < end; r.now += r.step {
		r.picture.Set(r.frame)
		r.Observe(people.Frame{Time: r.now, Picture: &r.picture, Damaged: r.damaged, Sightings: sightings})
		if r.SecondLook {
			r.look()
		}
		for _, e := range r.Judge(nil, r.now) {
			r.events = append(r.events, fmt.Sprintf("%s:%d@%d", e.Action, e.Track, e.Time/time.Second))
		}
		r.People(nil)
	}
	return r
}

func (r *room) look() {
	if request := r.Want(&r.picture); request != nil {
		area := request.Shot.Area()
		r.request, r.dueAt, r.looks = request, r.now+r.delay, r.looks+1
		r.survey = &detect.Survey{Area: area, Whole: area == r.picture.Bounds(), Cell: area.W / 28, Contrast: 40}
		if r.dark {
			r.survey.Contrast = 2
		}
		for _, f := range r.truth {
			if f.Box.Within(area) > 0.5 && f.Score > 0 {
				r.survey.People = append(r.survey.People, f)
			}
		}
	}
	if r.request != nil && r.now >= r.dueAt {
		r.Review(r.request, r.survey)
		r.request = nil
	}
}

// actions returns the events without their times.
func (r *room) actions() string {
	var actions []string
	for _, e := range r.events {
		action, _, _ := strings.Cut(e, "@")
		actions = append(actions, action)
	}
	return strings.Join(actions, " ")
}

func fractions(b detect.Box) detect.Box { return b.Stretched(1.0/640, 1.0/360) }
