package watch_test

import (
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"watchd/internal/scene"
	"watchd/watch"
)

var days = flag.Int("days", 0, "play this many generated days in each room, at about a minute each")

// A week has too many frames to draw. Whatever moves has all of them, and stillness has ever fewer.
func TestGeneratedDaysRaiseTheirFallsAndLittleElse(t *testing.T) {
	if *days == 0 {
		t.Skip("make week runs it")
	}
	for name, room := range map[string]func(int) *scene.Day{"bedroom": scene.Bedroom, "living room": scene.LivingRoom} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			camera, mistakes := newCamera(t, withSecondLook), 0
			for number := range *days {
				day, found := room(number), false
				view := day.View(0, 426, 240)
				for at := 0.0; at < scene.DaySeconds; {
					picture, _ := view.Frame(at)
					day.Light(picture, at)
					for _, e := range camera.step(picture, float64(number)*scene.DaySeconds+at).Events {
						t.Logf("day %d, %v after noon: %s", number, time.Duration(at)*time.Second, e.Action)
						if planted := at > day.FellAt && at < day.RoseAt; e.Action != watch.Up && planted {
							found = true
						} else if e.Action != watch.Up {
							mistakes++
						}
					}
					still, more := day.Since(at)
					at += max(min(still/8, more, 20), 0.08)
				}
				assert.True(t, found, "the fall of day %d, %v after noon", number, time.Duration(day.FellAt)*time.Second)
			}
			looks, _ := camera.Stages.Look.Read()
			t.Logf("%d false alerts; %d second looks a day", mistakes, int(looks) / *days)
			assert.LessOrEqual(t, mistakes, 1)
		})
	}
}
