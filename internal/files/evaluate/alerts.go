package evaluate

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"watchd/internal/alerting/rules"
	"watchd/internal/files/analyze"
	"watchd/internal/files/labels"
	"watchd/watch"
)

// An alert catches a fall from this long before its start to this long after its end.
const early, late = 500 * time.Millisecond, 3 * time.Second

// Alerts gathers the alerts of any number of videos, from any goroutines. The zero value has the default rules.
type Alerts struct {
	Rules *analyze.Rules

	mu     sync.Mutex
	videos map[string]*video
}

type video struct {
	judge        func(*watch.Result) []rules.Event
	falls, downs []time.Duration
	last, inView time.Duration
}

// Watch takes a video's next result.
func (a *Alerts) Watch(path string, r *watch.Result) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.videos == nil {
		a.videos = map[string]*video{}
	}
	v := a.videos[path]
	if v == nil {
		v = &video{judge: a.Rules.Judge()}
		a.videos[path] = v
	}
	if len(r.People) > 0 {
		v.inView += r.Time - v.last
	}
	v.last = r.Time
	for _, e := range v.judge(r) {
		switch e.Action {
		case watch.Fall:
			v.falls = append(v.falls, r.Time)
		case watch.Down:
			v.downs = append(v.downs, r.Time)
		}
	}
}

// Falls is how the alerts compare with the labelled falls.
type Falls struct {
	Labelled    int       `json:"labelled"`
	Caught      int       `json:"caught"`
	False       int       `json:"false_alerts"`
	HoursInView float64   `json:"hours_in_view"`
	Outcomes    []Outcome `json:"outcomes"`
}

// Outcome is one labelled fall or one false alert. Times are in seconds.
type Outcome struct {
	Video  string  `json:"video"`
	At     float64 `json:"t"`
	Result string  `json:"result"` // caught, missed or false
	// Delay is from the end of a fall that was caught to its alert.
	Delay *float64 `json:"delay,omitempty"`
}

// Falls judges the videos that were watched. A down is false if no fall, or lie, is labelled before it.
func (a *Alerts) Falls(rows []labels.Row) Falls {
	f := Falls{Outcomes: []Outcome{}}
	for _, rows := range labels.ByVideo(rows) {
		path, v := rows[0].Video, a.videos[rows[0].Video]
		if v == nil {
			continue
		}
		f.HoursInView += v.inView.Hours()
		left, downs := slices.Clone(v.falls), slices.Clone(v.downs)
		for _, row := range rows {
			fell := strings.EqualFold(row.Label, watch.Fall)
			if fell || strings.EqualFold(row.Label, "lie") {
				downs = slices.DeleteFunc(downs, func(at time.Duration) bool { return at >= row.Start })
			}
			if !fell {
				continue
			}
			outcome, end := Outcome{Video: path, At: row.Start.Seconds(), Result: "missed"}, min(row.End, v.last)
			if i := slices.IndexFunc(left, func(at time.Duration) bool { return at >= row.Start-early && at <= end+late }); i >= 0 {
				outcome.Result, outcome.Delay = "caught", new((left[i] - end).Seconds())
				f.Caught, left = f.Caught+1, slices.Delete(left, i, i+1)
			}
			f.Labelled, f.Outcomes = f.Labelled+1, append(f.Outcomes, outcome)
		}
		for _, at := range append(left, downs...) {
			f.False, f.Outcomes = f.False+1, append(f.Outcomes, Outcome{Video: path, At: at.Seconds(), Result: "false"})
		}
	}
	return f
}

// Print writes each labelled fall with its alert's delay, each false alert, and the totals.
func (f Falls) Print(w io.Writer) error {
	var text strings.Builder
	for _, o := range f.Outcomes {
		switch o.Result {
		case "caught":
			fmt.Fprintf(&text, "%s: fall at %.1f s: caught, delay %.1f s\n", o.Video, o.At, *o.Delay)
		case "missed":
			fmt.Fprintf(&text, "%s: fall at %.1f s: MISSED\n", o.Video, o.At)
		default:
			fmt.Fprintf(&text, "%s: FALSE ALERT at %.1f s\n", o.Video, o.At)
		}
	}
	fmt.Fprintf(&text, "Falls caught: %d of %d\nFalse alerts: %d in %.2f hours with a person in view", f.Caught, f.Labelled, f.False, f.HoursInView)
	if f.HoursInView > 0 {
		fmt.Fprintf(&text, ", %.1f an hour", float64(f.False)/f.HoursInView)
	}
	_, err := fmt.Fprintf(w, "\n%s\n", &text)
	return err
}
