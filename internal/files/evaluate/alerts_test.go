package evaluate_test

import (
	"image"
	"strings"
	"testing"
	"time"

	"watchd/capture"
	"watchd/internal/config"
	"watchd/internal/files/analyze"
	"watchd/internal/files/evaluate"
	"watchd/internal/files/labels"
	"watchd/watch"
)

func TestOneAlertCatchesAFallAndAllOthersAreFalse(t *testing.T) {
	var alerts evaluate.Alerts
	picture := image.NewYCbCr(image.Rect(0, 0, 64, 36), image.YCbCrSubsampleRatio420)
	for second := range 3601 {
		at := time.Duration(second) * time.Second
		r := &watch.Result{Frame: &capture.Frame{Time: at, Image: picture}}
		if second <= 1800 {
			r.People = make([]watch.Person, 2)
		}
		if action := map[int]string{13: "fall", 14: "fall", 43: "down", 106: "fall"}[second]; action != "" {
			r.Events = []watch.Event{{Time: at, Action: action}}
		}
		alerts.Watch("a.mp4", r)
	}
	var out strings.Builder
	err := alerts.Falls([]labels.Row{
		{Video: "a.mp4", Label: "Fall", Start: 10 * time.Second, End: 12 * time.Second},
		{Video: "a.mp4", Label: "fall", Start: 100 * time.Second, End: 102 * time.Second},
		{Video: "a.mp4", Label: "walk", End: labels.ToEnd},
		{Video: "unwatched.mp4", Label: "fall", End: labels.ToEnd},
	}).Print(&out)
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

func TestTheConfigurationsRulesDecideWhatIsAnAlert(t *testing.T) {
	cfg, err := config.Parse("c.yaml", []byte("cameras: {hall: {source: a.mp4}}\nrules: {a: {when: fall, enabled: false}}"))
	if err != nil {
		t.Fatal(err)
	}
	alerts := evaluate.Alerts{Rules: &analyze.Rules{Config: &cfg, Camera: &cfg.Cameras[0]}}
	frame := &capture.Frame{Time: time.Minute, Image: image.NewYCbCr(image.Rect(0, 0, 64, 36), image.YCbCrSubsampleRatio420)}
	alerts.Watch("a.mp4", &watch.Result{Frame: frame, Events: []watch.Event{{Action: "fall"}, {Action: "down"}}})
	if got := alerts.Falls([]labels.Row{{Video: "a.mp4", End: labels.ToEnd}}); got.False != 1 {
		t.Errorf("only the down is a false alert, but got %+v", got)
	}
}
