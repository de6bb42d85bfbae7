package pipeline

import "watchd/internal/falls"

// watchForFalls adds the frame's fall, down and up events to its result.
func (p *Pipeline) watchForFalls(r *Result) {
	p.sightings = p.sightings[:0]
	for _, person := range r.People {
		p.sightings = append(p.sightings, falls.Sight(person.Track, person.Window, r.Model, person.Scores))
	}
	r.Events = p.watcher.Step(r.Events, r.Time, r.Damaged, p.sightings)
}
