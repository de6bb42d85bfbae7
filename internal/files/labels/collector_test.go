package labels_test

import (
	"strings"
	"testing"
	"time"

	"watchd/capture"
	"watchd/detect"
	"watchd/flow"
	"watchd/internal/files/labels"
	"watchd/watch"
)

func TestRowsGetTheirMostProminentPerson(t *testing.T) {
	rows, err := labels.Parse("l.csv", []byte("video,label,start,end\na,late,2,3\na,early,0,1\na,instant,1.01,1.02\na,whole,,\na,absent,9,10\n"))
	if err != nil {
		t.Fatal(err)
	}
	collector := labels.NewCollector(rows, true)
	for tick := range 50 {
		var window flow.Window
		for k := range window {
			window[k] = []float32{float32(tick + k - flow.T + 1)}
		}
		r := &watch.Result{Frame: &capture.Frame{Time: time.Duration(tick) * flow.Step}}
		r.People = append(r.People, watch.Person{Track: detect.Track{ID: 1, Box: detect.Box{W: 10, H: 10}}, Window: &window, Fresh: 1})
		if tick > 20 && tick != 30 {
			r.People = append(r.People, watch.Person{Track: detect.Track{ID: 2, Box: detect.Box{W: 20, H: 20}}, Window: &window, Fresh: 1})
		}
		collector.Add(r)
	}
	spans := collector.Spans()
	for i, want := range []struct{ id, sightings int }{{2, 12}, {1, 16}, {1, 1}, {2, 28}, {0, 0}} {
		if len(spans[i].Sightings) != want.sightings {
			t.Errorf("%s: %d sightings, want %d", spans[i].Label, len(spans[i].Sightings), want.sightings)
		}
		for _, s := range spans[i].Sightings {
			if tick := float32(flow.Tick(s.Time)); s.ID != want.id || s.Window[flow.T-1][0] != tick || s.Window[0][0] != tick-flow.T+1 {
				t.Errorf("%s at %v: track %d with the window %v", spans[i].Label, s.Time, s.ID, s.Window)
			}
		}
	}
	if err := labels.CheckSeen(spans, nil); err == nil || !strings.Contains(err.Error(), `l.csv:6: nobody was found in any row labelled "absent"`) {
		t.Errorf("got %v", err)
	}
}
