package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/alerts"
	"watchd/internal/alerting/store"
	"watchd/internal/live/learning"
	"watchd/internal/testing/testpeer"
)

// belongings is all that the API holds of one camera, without its name.
type belongings struct {
	Events       []store.Event
	Lessons      []learning.Lesson
	History      []learning.Version
	Pairs        int
	Activity     []store.Activity
	Paused, Fall bool
}

func (d *daemon) belongings(camera string) (b belongings) {
	var (
		lessons []learning.Lesson
		cameras []learning.Status
		status  alerts.Status
	)
	d.get("/api/events?action=fall&action=down&camera="+camera, &b.Events)
	d.get("/api/activity?day=2027-01-02&camera="+camera, &struct{ Slots *[]store.Activity }{&b.Activity})
	d.get("/api/lessons", &lessons)
	d.get("/api/learning", &cameras)
	d.get("/api/alerts", &status)
	for i := range b.Events {
		require.Equal(d, camera, b.Events[i].Camera)
		b.Events[i].Camera, b.Events[i].Repeats = "", 0
	}
	for i := range b.Activity {
		require.Equal(d, camera, b.Activity[i].Camera)
		b.Activity[i].Camera = ""
	}
	for _, l := range lessons {
		if l.Camera == camera {
			l.Camera = ""
			b.Lessons = append(b.Lessons, l)
		}
	}
	for i, c := range cameras {
		if c.Camera == camera {
			b.History, b.Paused, b.Fall = c.History, status.Cameras[i].PauseMinutes > 0, status.Cameras[i].Fall
			if c.Bridge != nil {
				b.Pairs = c.Bridge.Pairs
			}
		}
	}
	return b
}

func TestRenamingKeepsAllThatAReleasedBoxAndItsCamerasHad(t *testing.T) {
	t.Parallel()
	broker, state := testpeer.NewBroker(t), releasedState(t)
	broker.Start()
	var entities map[string]string
	text, err := os.ReadFile(filepath.Join(released, "entities.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &entities))
	require.NotEmpty(t, entities)
	config := func(box, front, side, password string) string {
		return smallModel(t) + fmt.Sprintf(`name: %s
time_zone: UTC
events: {keep: 36500d}
receivers: {home: {mqtt: 'mqtt://%s'}}
cameras:
  %s: {source: 'rtsp://me:%[5]s@127.0.0.1:1/front'}
  %[4]s: {source: 'rtsp://127.0.0.1:1/side', learn_from: %[3]s}
`, box, broker.Address, front, side, password)
	}
	d := start(t, config("flat 2", "front", "side", "first-secret"), "--state", state)
	d.call(http.MethodPut, "/api/cameras/side/pause", `{"minutes": 60}`, http.StatusOK)
	require.Eventually(t, func() bool { return len(d.belongings("front").History) > 1 }, patience, 50*time.Millisecond, "the model with its lessons")
	wantFront, wantSide := d.belongings("front"), d.belongings("side")
	require.True(t, wantSide.Paused && wantSide.Fall && wantSide.Pairs > 0 && len(wantSide.Activity) > 0 && len(wantFront.Lessons) > 0)

	requireKept := func(box, front, side string) {
		require.Equal(t, wantFront, d.belongings(front))
		require.Equal(t, wantSide, d.belongings(side))
		root := "watchd/" + box + "/"
		broker.Await(root+side+"/state", `"id":"side"`)
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			messages := broker.Messages()
			for topic, want := range entities {
				var entity struct {
					ID     string `json:"unique_id"`
					Device struct{ Identifiers []string }
				}
				require.NoError(c, json.Unmarshal([]byte(messages[topic]), &entity), topic)
				require.Equal(c, want, entity.ID+" of "+entity.Device.Identifiers[0])
				require.Contains(c, messages[topic], `"`+root+map[bool]string{true: side, false: front}[strings.Contains(topic, "/side_")]+"/")
			}
			for topic, payload := range messages {
				if payload != "" {
					require.Regexp(c, "^homeassistant/\\w+/watchd_flat_2_\\w+/(front|side)_|/alerts$|^"+root+"(id|status|"+front+"/\\w+|"+side+"/\\w+)$", topic)
				}
			}
		}, patience, 50*time.Millisecond)
	}
	requireKept("flat 2", "front", "side")
	d.edit(config("flat 2", "side", "front", "first-secret"), true)
	require.Contains(t, d.log(), "renamed front to side; renamed side to front")
	requireKept("flat 2", "side", "front")
	d.edit(config("house", "hall", "front", "second-secret"), true)
	requireKept("house", "hall", "front")
	require.NoError(t, d.stop())
	d = start(t, config("house", "hall", "porch", "second-secret"), "--state", state)
	requireKept("house", "hall", "porch")
	require.NoError(t, d.stop())
	d = start(t, config("home", "door", "yard", "third-secret"), "--state", state)
	requireKept("home", "door", "yard")

	require.Contains(t, string(d.call(http.MethodPost, "/api/events/1798901014749/mark", `{"right": true}`, http.StatusCreated)), `"camera":"door"`)
	broker.Publish("watchd/home/yard/close/set", 1, false, "PRESS")
	broker.Await("watchd/home/yard/state", `"fall":false`)
	require.True(t, d.belongings("door").Fall)
	require.NotRegexp(t, damage+"|no longer configured", d.log())
}
