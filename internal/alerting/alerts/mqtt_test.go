package alerts_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/internal/testing/testpeer"
)

const roomTopic = "watchd/flat 2/" + room

func TestAnAlertWaitsForTheBrokerAndTheFallSensorStaysOnUntilThePersonIsUp(t *testing.T) {
	t.Parallel()
	m := testpeer.NewBroker(t)
	b := start(t, t.TempDir(), "receivers: {home: {mqtt: 'mqtt://"+m.Address+"'}}")
	b.report("fall", 1)
	eventually(t, "a failure", func() bool { return b.Status().ReachesNobody && b.Status().Receivers[0].Waiting == 1 })
	m.Start()
	m.Await("watchd/flat 2/alerts", `"kind":"raised"`)
	m.Await("watchd/flat 2/status", "online")
	m.Await(roomTopic+"/snapshot", "\xff\xd8")
	m.Await(roomTopic+"/state", `"occupied":true,"people":1,"action":"lie","fall":true`)

	m.Publish(roomTopic+"/acknowledge/set", 1, false, "PRESS")
	m.Await("watchd/flat 2/alerts", `"acknowledged_by":"home"`)
	m.Publish(roomTopic+"/pause/set", 1, false, "30.0")
	m.Await(roomTopic+"/state", `"pause_minutes":30`)
	m.Await(roomTopic+"/state", `"fall":true,"fault":false`)
	b.report("up", 1)
	m.Await(roomTopic+"/state", `"fall":false`)
	b.stop()
	m.Await("watchd/flat 2/status", "offline")
}

// documented holds, for each of Home Assistant's MQTT platforms, the keys that it requires and others that it takes.
var documented = map[string]struct{ required, optional string }{
	"binary_sensor": {"state_topic", "device_class value_template"},
	"sensor":        {"state_topic", "value_template json_attributes_topic json_attributes_template"},
	"number":        {"command_topic", "state_topic value_template min max unit_of_measurement"},
	"button":        {"command_topic", ""},
	"image":         {"image_topic", "content_type"},
}

func TestDiscoveryFollowsHomeAssistantsSchema(t *testing.T) {
	t.Parallel()
	m := testpeer.NewBroker(t)
	m.Start()
	m.Publish(roomTopic+"/pause/set", 1, true, "30").Wait()
	state, settings := t.TempDir(), "receivers: {home: {mqtt: 'mqtt://"+m.Address+"'}}"
	b := start(t, state, settings)
	m.Await("watchd/flat 2/status", "online")

	ids, some := map[any]bool{}, ""
	for topic, payload := range m.Messages() {
		if !strings.HasPrefix(topic, "homeassistant/") {
			continue
		}
		require.Regexp(t, `^homeassistant/\w+/[a-zA-Z0-9_-]+/[a-zA-Z0-9_-]+/config$`, topic)
		var message map[string]any
		require.NoError(t, json.Unmarshal([]byte(payload), &message))
		schema := documented[strings.Split(topic, "/")[1]]
		require.Contains(t, message, schema.required)
		require.Subset(t, strings.Fields("name unique_id icon device availability availability_mode "+schema.required+" "+schema.optional), slices.Collect(maps.Keys(message)))
		require.NotEmpty(t, message["device"].(map[string]any)["identifiers"])
		for _, a := range message["availability"].([]any) {
			m.Await(fmt.Sprint(a.(map[string]any)["topic"]), "online")
		}
		ids[message["unique_id"]], some = true, topic
	}
	require.Len(t, ids, 14)
	require.Zero(t, b.Cameras()[0].PauseMinutes, "a retained command is stale")

	b.stop()
	stale := strings.Replace(some, "mum_s_room", "attic", 1)
	m.Publish(stale, 1, true, "{}")
	m.Await(stale, "{}")
	start(t, state, settings)
	eventually(t, "the withdrawal of a camera that is gone", func() bool { return m.Messages()[stale] == "" })
}
