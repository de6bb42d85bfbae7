package days_test

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"watchd/capture"
	"watchd/flow"
	"watchd/internal/routine/days"
	"watchd/internal/routine/gait"
	"watchd/internal/testing/testhome"
	"watchd/watch"
)

// walkFor plays four weeks of twelve walks a day. From the fifteenth day they are through another lens, at a share of the speed.
func walkFor(seed uint64, before, after testhome.Lens, share float64) (oldestFirst []days.Day) {
	dice, frame := rand.New(rand.NewPCG(seed, 2)), &capture.Frame{Image: &image.YCbCr{Rect: image.Rect(0, 0, testhome.Width, testhome.Height)}}
	var meter gait.Meter
	var records []days.Record
	var at time.Duration
	now := time.Date(2027, 6, 1, 13, 0, 0, 0, time.UTC)
	for day := range 28 {
		lens, speed := before, 0.8*(1+0.02*dice.NormFloat64())
		if day >= 14 {
			lens, speed = after, share*speed
		}
		var diary days.Diary
		now = now.AddDate(0, 0, 1)
		for id := range 12 {
			for _, person := range lens.Walk(dice, id+1, speed*(1+0.06*dice.NormFloat64()), gait.Stature) {
				at += flow.Step
				if m := meter.See(&watch.Result{Frame: frame, People: []watch.Person{person}}, at); m.Speed > 0 {
					diary.Add(now, days.Glance{Walks: []days.Walk{{View: fmt.Sprint(meter.View), Speed: m.Speed}}})
				}
			}
		}
		diary.Add(now, days.Glance{})
		records = append(records, diary.Record)
	}
	all := days.Summarise(records, now, len(records))
	slices.Reverse(all)
	return all
}

func TestASlowingOfATenthShowsWithinAWeekAndAMovedCameraDoesNot(t *testing.T) {
	t.Parallel()
	slower := func(d days.Day) bool { return slices.Contains(changed(d), days.Speed) }
	for i, lens := range []testhome.Lens{corner, {Focal: 0.6, Tilt: 35, Above: 2.6}, {Focal: 1.2, Tilt: 16, Above: 2.1}, {Focal: 0.9, Tilt: 5, Above: 1.3}} {
		slowed := walkFor(uint64(i), lens, lens, 0.9)
		first := slices.IndexFunc(slowed, slower)
		t.Log(lens, "usual", slowed[20].Usual[days.Speed], "shown on day", first-13)
		assert.True(t, first >= 14 && first < 21, "%v: first shown on day %d", lens, first)
		assert.InEpsilon(t, 0.8, slowed[20].Usual[days.Speed], 0.15, lens)
		for _, by := range []testhome.Lens{{}, {Tilt: 1.5}, {Tilt: -1.5}, {Tilt: 4}, {Tilt: -4}, {Pan: 20}, {Tilt: 10, Above: 0.4}, {Above: -0.3}, {Focal: 0.2}} {
			moved := testhome.Lens{Focal: lens.Focal + by.Focal, Tilt: lens.Tilt + by.Tilt, Pan: by.Pan, Above: lens.Above + by.Above}
			all := walkFor(uint64(i), lens, moved, 1)
			assert.False(t, slices.ContainsFunc(all, slower), "%v moved by %v", lens, by)
			assert.True(t, slices.ContainsFunc(all[21:], func(d days.Day) bool { return d.Speed > 0 }), "%v moved by %v gives no speed", lens, by)
		}
	}
}
