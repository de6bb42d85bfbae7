package evaluate

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"watchd/internal/falls"
	"watchd/internal/files/labels"
	"watchd/watch"
)

// An alert catches a fall from this long before its start to this long after its end.
const early, late = 500 * time.Millisecond, 3 * time.Second

// Alerts gathers the fall alerts of any number of videos, from any goroutines. The zero value is ready.
type Alerts struct {
	mu     sync.Mutex
	videos map[string]*watched
}

type watched struct {
	alerts       []time.Duration
	last, inView time.Duration
}

// Watch takes a video's next result.
func (a *Alerts) Watch(video string, r *watch.Result) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.videos == nil {
		a.videos = map[string]*watched{}
	}
	v := a.videos[video]
	if v == nil {
		v = &watched{}
		a.videos[video] = v
	}
	if len(r.People) > 0 {
		v.inView += r.Time - v.last
	}
	v.last = r.Time
	for _, e := range r.Events {
		if e.Action == falls.Fall {
			v.alerts = append(v.alerts, e.Time)
		}
	}
}

// Print writes each labelled fall of the videos watched with its alert's delay, each false alert, and the totals.
func (a *Alerts) Print(w io.Writer, rows []labels.Row) error {
	var text strings.Builder
	var labelled, caught, wrong int
	var inView time.Duration
	for _, rows := range labels.ByVideo(rows) {
		v := a.videos[rows[0].Video]
		if v == nil {
			continue
		}
		inView += v.inView
		left := slices.Clone(v.alerts)
		for _, row := range rows {
			if !strings.EqualFold(row.Label, falls.Fall) {
				continue
			}
			labelled++
			end := min(row.End, v.last)
			fmt.Fprintf(&text, "%s: fall at %.1f s: ", row.Video, row.Start.Seconds())
			i := slices.IndexFunc(left, func(at time.Duration) bool { return at >= row.Start-early && at <= end+late })
			if i < 0 {
				text.WriteString("MISSED\n")
				continue
			}
			fmt.Fprintf(&text, "caught, delay %.1f s\n", (left[i] - end).Seconds())
			caught, left = caught+1, slices.Delete(left, i, i+1)
		}
		for _, at := range left {
			fmt.Fprintf(&text, "%s: FALSE ALERT at %.1f s\n", rows[0].Video, at.Seconds())
		}
		wrong += len(left)
	}
	fmt.Fprintf(&text, "Falls caught: %d of %d\nFalse alerts: %d in %.2f hours with a person in view", caught, labelled, wrong, inView.Hours())
	if inView > 0 {
		fmt.Fprintf(&text, ", %.1f an hour", float64(wrong)/inView.Hours())
	}
	_, err := fmt.Fprintf(w, "\n%s\n", &text)
	return err
}
