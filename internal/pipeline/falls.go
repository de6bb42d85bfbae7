package pipeline

import "watchd/internal/falls"

// watchForFalls adds the frame's fall, down and up events to its result.
func (p *Pipeline) watchForFalls(r *Result) {
	p.sightings = p.sightings[:0]
	for _, person := range r.People {
		s := falls.Sighting{Track: person.Track}
		for class := range person.Scores {
			s.Add(r.Model.Classes[class], r.Model.Probability(person.Scores, class))
		}
		p.sightings = append(p.sightings, s)
	}
	r.Events = p.watcher.Step(r.Events, r.Time, p.sightings)
}
