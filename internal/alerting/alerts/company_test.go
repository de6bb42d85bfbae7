package alerts

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/rules"
	"watchd/internal/live/sight"
	"watchd/watch"
)

func TestACameraCanTellOnlyAfterItHasLookedForAWhile(t *testing.T) {
	cam, now := new(Hub).newCamera("hall"), time.Now()
	cam.engine.Sight().SetFeed(sight.Feed{Online: true})
	cam.engine.Tick(rules.Moment{Wall: now}, true)
	play := func(length time.Duration) bool {
		for until := now.Add(length); now.Before(until); now = now.Add(time.Second) {
			cam.sightings.see(&watch.Result{}, now)
		}
		return cam.canTell(now)
	}
	require.False(t, play(findingTakes/2))
	require.True(t, play(findingTakes))
	now = now.Add(time.Minute)
	require.False(t, cam.canTell(now), "its frames have stopped")
	require.False(t, play(findingTakes/2))
	require.True(t, play(findingTakes))
	cam.engine.Sight().Pause(true)
	cam.engine.Tick(rules.Moment{At: time.Second, Wall: now}, true)
	require.False(t, play(time.Second))
}
