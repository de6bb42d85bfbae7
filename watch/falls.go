package watch

import "watchd/internal/falls"

// watchForFalls adds the frame's fall, down and up events to its result.
func (p *Pipeline) watchForFalls(r *Result) {
	p.sightings = p.sightings[:0]
	for _, person := range r.People {
		if p.alertScores = p.alertScores[:0]; r.Model != nil {
			p.alertScores = r.Model.AlertScores(p.alertScores, person.Window, person.Scores)
		}
		p.sightings = append(p.sightings, falls.Sight(person.Track, person.Window, r.Model, p.alertScores))
	}
	r.Events = p.monitor.Step(r.Events, r.Time, r.Damaged, p.sightings)
}
