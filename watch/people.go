package watch

import (
	"time"

	"watchd/detect"
	"watchd/internal/people"
	"watchd/recognize"
)

// secondLook is the look that a pipeline waits for, if any.
type secondLook struct {
	*detect.SecondLook
	request *people.Request
	askedAt time.Time
	answer  <-chan *detect.Survey
}

// followPeople turns the frame's tracks into the result's people and events.
func (p *Pipeline) followPeople(r *Result) {
	p.sightings = p.sightings[:0]
	for _, person := range p.tracked {
		if p.alertScores = p.alertScores[:0]; r.Model != nil {
			p.alertScores = r.Model.AlertScores(p.alertScores, person.Window, person.Scores)
		}
		p.sightings = append(p.sightings, people.Sight(person.Track, person.Window, r.Model, p.alertScores))
	}
	p.monitor.Observe(people.Frame{Time: r.Time, Picture: &p.picture, Damaged: r.Damaged, Sightings: p.sightings})
	if p.HasSecondLook() {
		p.lookAgain(!r.Received.IsZero())
	}
	r.Events, r.Room, r.Turned = p.monitor.Judge(r.Events, r.Time), p.monitor.Room(), p.monitor.Turned()
	p.known = p.monitor.People(p.known[:0])
	r.Moving = p.monitor.Moving() || !p.HasSecondLook() && len(p.tracked) > 0 && p.Stirring()
	for _, known := range p.known {
		var person Person
		if known.Sighting >= 0 {
			person = p.tracked[known.Sighting]
		} else {
			person = untracked(known)
		}
		person.ID, person.Box, person.State = known.ID, known.Box, known.State
		r.People = append(r.People, person)
	}
}

// HasSecondLook reports whether the pipeline has one.
func (p *Pipeline) HasSecondLook() bool { return p.look.SecondLook != nil }

// lookAgain asks for a second look if one is wanted, and takes any answer. A live camera never waits
// for it. A file does, so that the same video always gives the same results.
func (p *Pipeline) lookAgain(live bool) {
	l := &p.look
	if l.request == nil {
		if l.request, l.askedAt = p.monitor.Want(&p.picture), time.Now(); l.request == nil {
			return
		}
		if !live {
			p.review(l.Look(l.request.Shot), live)
			return
		}
		l.answer = l.Ask(l.request.Shot, l.request.Urgent)
	}
	select {
	case survey := <-l.answer:
		p.review(survey, live)
	default:
	}
}

func (p *Pipeline) review(survey *detect.Survey, live bool) {
	const current = 300 * time.Millisecond // a later answer no longer says where a walker is
	for _, box := range p.monitor.Review(p.look.request, survey) {
		if !live || time.Since(p.look.askedAt) < current {
			p.finder.(detector).Expect(&p.picture, box)
		}
	}
	p.Stages.Look.Since(p.look.askedAt)
	p.look.request = nil
}

// untracked describes someone whom only the second look sees. They keep still, so their state names their action.
func untracked(known people.Person) (person Person) {
	posture := detect.Lying
	switch person.Action, person.Score, person.Confidence = recognize.Lie, known.Score, known.Score; {
	case known.State == detect.OnFeet:
		posture, person.Action = detect.Upright, "stand"
	case known.State == detect.Seated, known.State == detect.OnFloor && known.Box.H > 1.2*known.Box.W:
		posture, person.Action = detect.Sitting, "sit"
	}
	person.Posture[posture] = 1
	return person
}

// SetPlaces takes what the user has said about the room, in fractions of the picture. To lie in a rest
// zone is to rest. The boxes of alarms that were mistaken settle what the room's map leaves in doubt.
func (p *Pipeline) SetPlaces(rest []detect.Polygon, mistaken []detect.Box) {
	p.monitor.SetPlaces(people.Places{Rest: rest, Mistaken: mistaken})
}

// Resume tells of someone who has been on the floor for a time, since before this pipeline began, and returns
// their ID. The box is in fractions of the picture. They raise Down when it is due, and Up as usual.
func (p *Pipeline) Resume(box detect.Box, lasted time.Duration) (id int) {
	return p.monitor.Resume(box, lasted)
}

// Dismiss ends someone's Fall and Down without an Up. They raise no other until they have moved from where they lie.
func (p *Pipeline) Dismiss(id int) { p.monitor.Dismiss(id) }
