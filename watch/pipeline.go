package watch

import (
	"sync/atomic"
	"time"

	"watchd/capture"
	"watchd/detect"
	"watchd/flow"
	"watchd/internal/people"
	"watchd/recognize"
)

// forgetAfter is how long a track's window outlives its last sighting, in case it returns.
const forgetAfter = 5 * time.Second

// Pipeline is the one path from a decoded frame to people, their actions and their events, for one
// video or camera. The daemon and every command use it, so what is measured on files is what runs live.
//
// Model, SetModel, SetMasks, SetPlaces, Resume, Dismiss and Memory may be called from any goroutine.
type Pipeline struct {
	// Stages counts the work. A live camera adds its own stages.
	Stages Stages

	finder Finder
	model  atomic.Pointer[recognize.Model]

	next        int64      // the first tick that has not been analysed
	frame       detect.Box // the bounds of the last picture
	masker      masker
	picture     detect.Picture
	describer   flow.Describer
	tracks      map[int]*history
	monitor     people.Monitor
	look        secondLook
	memory      atomic.Pointer[Memory]
	rememberAt  time.Duration
	tracked     []Person
	known       []people.Person
	alertScores recognize.Scores
	sightings   []people.Sighting
	result      Result
}

// history is what the pipeline remembers of a track.
type history struct {
	ring     *flow.Ring
	seen     time.Duration
	scores   recognize.Scores
	smoother smoother
}

// New returns a pipeline that owns finder. With a nil model it makes windows but no actions.
func New(finder Finder, model *recognize.Model) *Pipeline {
	p := &Pipeline{finder: finder, tracks: map[int]*history{}}
	p.model.Store(model)
	d, detects := finder.(detector)
	p.look.SecondLook, p.monitor.SecondLook, p.monitor.GivenIDs = d.look, d.look != nil, !detects
	return p
}

// Close frees the finder.
func (p *Pipeline) Close() {
	p.remember()
	p.finder.Close()
}

// Model returns the model in use.
func (p *Pipeline) Model() *recognize.Model { return p.model.Load() }

// SetModel swaps the model from the next frame on. Tracks keep their windows.
func (p *Pipeline) SetModel(model *recognize.Model) { p.model.Store(model) }

// Due reports whether Step would analyse a frame at this time: the first in each flow.Step.
func (p *Pipeline) Due(at time.Duration) bool { return flow.Tick(at) >= p.next }

// Step analyses a frame, or returns nil if it is not due.
func (p *Pipeline) Step(frame *capture.Frame) *Result {
	if !p.Due(frame.Time) {
		return nil
	}
	p.next = flow.Tick(frame.Time) + 1
	began := time.Now()
	if frame.Repeated {
		p.picture.Repeat()
	} else {
		p.picture.Set(p.masker.apply(frame))
	}
	p.resize(p.picture.Bounds())
	r := &p.result
	*r = Result{Frame: frame, People: r.People[:0], Events: r.Events[:0], Model: p.Model()}
	for id, h := range p.tracks {
		if frame.Time-h.seen > forgetAfter {
			delete(p.tracks, id)
		}
	}
	tracks := p.finder.Find(&p.picture, frame)
	p.Stages.Detect.Since(began)
	p.tracked = p.tracked[:0]
	for _, track := range tracks {
		p.tracked = append(p.tracked, p.recognize(track, frame.Time, r.Model))
	}
	p.followPeople(r)
	if frame.Time >= p.rememberAt {
		p.rememberAt = frame.Time + rememberEvery
		p.remember()
	}
	return r
}

func (p *Pipeline) recognize(track detect.Track, at time.Duration, model *recognize.Model) Person {
	h := p.tracks[track.ID]
	if h == nil {
		h = &history{ring: flow.NewRing()}
		p.tracks[track.ID] = h
	}
	h.seen = at
	person := Person{Track: track, Action: recognize.Unknown}
	began := time.Now()
	person.Fresh = p.describer.Describe(h.ring, &p.picture, track, at)
	p.Stages.Describe.Since(began)
	if person.Window = h.ring.Window(); person.Window == nil || model == nil {
		return person
	}
	defer p.Stages.Recognize.Since(time.Now())
	h.scores = model.Score(h.scores, person.Window)
	person.Action, person.Confidence = h.smoother.add(model, h.scores, person.Fresh)
	person.Scores, person.Smoothed = h.scores, h.smoother.mean
	return person
}
