package evaluate_test

import (
	"strings"
	"testing"
	"time"

	"watchd/capture"
	"watchd/internal/files/evaluate"
	"watchd/internal/files/labels"
	"watchd/watch"
)

func TestOneAlertCatchesAFallAndAllOthersAreFalse(t *testing.T) {
	var alerts evaluate.Alerts
	for second := range 3601 {
		at := time.Duration(second) * time.Second
		r := &watch.Result{Frame: &capture.Frame{Time: at}}
		if second <= 1800 {
			r.People = make([]watch.Person, 2)
		}
		if action := map[int]string{13: "fall", 14: "fall", 43: "down", 106: "fall"}[second]; action != "" {
			r.Events = []watch.Event{{Time: at, Action: action}}
		}
		alerts.Watch("a.mp4", r)
	}
	var out strings.Builder
	err := alerts.Print(&out, []labels.Row{
		{Video: "a.mp4", Label: "Fall", Start: 10 * time.Second, End: 12 * time.Second},
		{Video: "a.mp4", Label: "fall", Start: 100 * time.Second, End: 102 * time.Second},
		{Video: "a.mp4", Label: "walk", End: labels.ToEnd},
		{Video: "unwatched.mp4", Label: "fall", End: labels.ToEnd},
	})
	const want = `
a.mp4: fall at 10.0 s: caught, delay 1.0 s
a.mp4: fall at 100.0 s: MISSED
a.mp4: FALSE ALERT at 14.0 s
a.mp4: FALSE ALERT at 106.0 s
Falls caught: 1 of 2
False alerts: 2 in 0.50 hours with a person in view, 4.0 an hour
`
	if err != nil || out.String() != want {
		t.Errorf("got %s, %v", &out, err)
	}
}
