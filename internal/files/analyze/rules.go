package analyze

import (
	"time"

	"watchd/internal/alerting/rules"
	"watchd/internal/config"
	"watchd/watch"
)

// Rules takes recordings for one camera's, and runs its rules on them.
type Rules struct {
	Config *config.Config
	Camera *config.Camera
	// Start is when each recording began. If it is zero, every hour counts.
	Start time.Time
}

// judge returns the function that gives each frame's events: without rules, the pipeline's own.
func (o *Rules) judge(video string) func(*watch.Result) []eventLine {
	if o == nil {
		return func(r *watch.Result) (lines []eventLine) {
			for _, e := range r.Events {
				lines = append(lines, eventLine{Type: "event", Video: video, T: seconds(e.Time), Action: e.Action, Track: e.Track})
			}
			return lines
		}
	}
	engine := rules.New(&rules.House{}, o.Camera.Name, o.Config.RulesFor(o.Camera), o.Camera.Layout())
	return func(r *watch.Result) (lines []eventLine) {
		now := rules.Moment{At: r.Time, Trusted: true}
		if !o.Start.IsZero() {
			now.Wall = o.Start.Add(r.Time)
		}
		for _, e := range engine.Step(r, now) {
			lines = append(lines, eventLine{"event", video, seconds(r.Time), e.Action, e.Track, e.Rule, e.Zone, e.Direction})
		}
		return lines
	}
}
