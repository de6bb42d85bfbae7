package analyze

import (
	"cmp"
	"time"

	"watchd/internal/alerting/rules"
	"watchd/internal/config"
	"watchd/internal/files/batch"
	"watchd/watch"
)

// Rules takes recordings for one camera's, and runs its rules on them.
type Rules struct {
	Config *config.Config
	Camera *config.Camera
	// Start is when each recording began. If it is zero, every hour counts.
	Start time.Time
}

// Apply gives the camera's view, masks and rest zones to the analysis. Nil rules have none.
func (o *Rules) Apply(files *batch.Files) {
	if o != nil {
		layout := o.Camera.Layout()
		files.View, files.Masks, files.Rest = o.Camera.View(), layout.Hidden(), layout.Rest()
	}
}

// Judge returns the function that runs the daemon's rules on one video's results. Nil rules are the default ones.
func (o *Rules) Judge() func(*watch.Result) []rules.Event { return o.judge(nil) }

// judge also keeps a diary, if there is one.
func (o *Rules) judge(d *diary) func(*watch.Result) []rules.Event {
	o = cmp.Or(o, &Rules{Config: &config.Config{}, Camera: &config.Camera{}})
	engine := rules.New(&rules.House{}, o.Camera.Name, o.Config.RulesFor(o.Camera), o.Camera.Layout())
	return func(r *watch.Result) []rules.Event {
		now := rules.Moment{At: r.Time, Trusted: true}
		if !o.Start.IsZero() {
			now.Wall = o.Start.Add(r.Time)
		}
		events := engine.Step(r, now)
		if d != nil {
			d.add(now.Wall, engine.Glance())
		}
		return events
	}
}

// eventLines returns the function that gives each frame's events: without rules, the pipeline's own.
func (o *Rules) eventLines(video string, d *diary) func(*watch.Result) []eventLine {
	if o == nil {
		return func(r *watch.Result) (lines []eventLine) {
			for _, e := range r.Events {
				lines = append(lines, eventLine{Type: "event", Video: video, T: seconds(e.Time), Action: e.Action, Track: e.Track})
			}
			return lines
		}
	}
	judge := o.judge(d)
	return func(r *watch.Result) (lines []eventLine) {
		for _, e := range judge(r) {
			lines = append(lines, eventLine{"event", video, seconds(r.Time), e.Action, e.Track, e.Rule, e.Zone, e.Direction})
		}
		return lines
	}
}
