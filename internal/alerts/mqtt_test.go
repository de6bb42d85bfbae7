package alerts_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/stretchr/testify/require"
)

// broker is a real Mosquitto, with a client that keeps each topic's last message.
type broker struct {
	testing.TB
	paho.Client
	address string

	mu   sync.Mutex
	last map[string]string
}

func newBroker(t *testing.T) *broker {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	return &broker{TB: t, address: free.Addr().String(), last: map[string]string{}}
}

func (b *broker) start() {
	program, err := exec.LookPath("mosquitto")
	if err != nil {
		program = "/usr/sbin/mosquitto" // not on an ordinary user's PATH
	}
	_, port, _ := net.SplitHostPort(b.address)
	cmd := exec.Command(program, "-p", port) // without a configuration it listens on loopback only
	require.NoError(b, cmd.Start())
	b.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	eventually(b, "the broker", func() bool {
		b.Client = paho.NewClient(paho.NewClientOptions().AddBroker(b.address).SetAutoReconnect(false))
		token := b.Connect()
		return token.Wait() && token.Error() == nil
	})
	b.Subscribe("#", 1, func(_ paho.Client, m paho.Message) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.last[m.Topic()] = string(m.Payload())
	}).Wait()
}

func (b *broker) messages() map[string]string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return maps.Clone(b.last)
}

func (b *broker) await(topic, part string) {
	b.Helper()
	eventually(b, topic+" with "+part, func() bool { return strings.Contains(b.messages()[topic], part) })
}

const roomTopic = "watchd/flat 2/" + room

func TestAnAlertWaitsForTheBrokerAndTheFallSensorStaysOnUntilThePersonIsUp(t *testing.T) {
	t.Parallel()
	m := newBroker(t)
	b := start(t, t.TempDir(), "receivers: {home: {mqtt: 'mqtt://"+m.address+"'}}")
	b.report("fall", 1)
	eventually(t, "a failure", func() bool { return b.Status().ReachesNobody && b.Status().Receivers[0].Waiting == 1 })
	m.start()
	m.await("watchd/flat 2/alerts", `"kind":"raised"`)
	m.await("watchd/flat 2/status", "online")
	m.await(roomTopic+"/snapshot", "\xff\xd8")
	m.await(roomTopic+"/state", `"occupied":true,"people":1,"action":"lie","fall":true`)

	m.Publish(roomTopic+"/acknowledge/set", 1, false, "PRESS")
	m.await("watchd/flat 2/alerts", `"acknowledged_by":"home"`)
	m.Publish(roomTopic+"/pause/set", 1, false, "30.0")
	m.await(roomTopic+"/state", `"fall":true,"fault":false,"pause_minutes":30`)
	b.report("up", 1)
	m.await(roomTopic+"/state", `"fall":false`)
	b.stop()
	m.await("watchd/flat 2/status", "offline")
}

// documented holds, for each of Home Assistant's MQTT platforms, the keys that it requires and others that it takes.
var documented = map[string]struct{ required, optional string }{
	"binary_sensor": {"state_topic", "device_class value_template"},
	"sensor":        {"state_topic", "value_template"},
	"number":        {"command_topic", "state_topic value_template min max unit_of_measurement"},
	"button":        {"command_topic", ""},
	"image":         {"image_topic", "content_type"},
}

func TestDiscoveryFollowsHomeAssistantsSchema(t *testing.T) {
	t.Parallel()
	m := newBroker(t)
	m.start()
	m.Publish(roomTopic+"/pause/set", 1, true, "30").Wait()
	state, settings := t.TempDir(), "receivers: {home: {mqtt: 'mqtt://"+m.address+"'}}"
	b := start(t, state, settings)
	m.await("watchd/flat 2/status", "online")

	ids, some := map[any]bool{}, ""
	for topic, payload := range m.messages() {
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
			m.await(fmt.Sprint(a.(map[string]any)["topic"]), "online")
		}
		ids[message["unique_id"]], some = true, topic
	}
	require.Len(t, ids, 8)
	require.Zero(t, b.Cameras()[0].PauseMinutes, "a retained command is stale")

	b.stop()
	stale := strings.Replace(some, "mum_s_room", "attic", 1)
	m.Publish(stale, 1, true, "{}")
	m.await(stale, "{}")
	start(t, state, settings)
	eventually(t, "the withdrawal of a camera that is gone", func() bool { return m.messages()[stale] == "" })
}
