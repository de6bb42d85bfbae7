package notify

import (
	"encoding/json"
	"path"

	paho "github.com/eclipse/paho.mqtt.golang"

	"watchd/internal/alerting/store"
)

// A broker keeps a retained message until it is cleared. This file clears those that must not
// stay: the topics under a name that is gone, and the real picture of a camera in privacy mode.

// cameraTopics are those that are retained under a camera's name.
var cameraTopics = []string{"state", "status", "snapshot"}

func clearTopic(client paho.Client, topic string) { client.Publish(topic, atLeastOnce, true, "") }

// cameraIDs returns them by name.
func (m *mqtt) cameraIDs() map[string]string {
	ids := map[string]string{}
	for _, c := range m.box.Cameras() {
		ids[c.Name] = c.ID
	}
	return ids
}

// withdraw clears the topics of each name that no longer stands for the camera that it did.
func (m *mqtt) withdraw(before, now map[string]string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for name, id := range before {
		if m.client == nil || now[name] == id {
			continue
		}
		for _, leaf := range cameraTopics {
			topic := m.root + "/" + name + "/" + leaf
			delete(m.retained, topic) // so that the name's new camera, if any, publishes its own
			clearTopic(m.client, topic)
		}
	}
}

// sweep clears what was left by changes made while there was no connection. It comes before the
// states are published, since it goes by the ones that the broker still has.
func (m *mqtt) sweep(client paho.Client) {
	onRetained := func(filter string, do func(name string, message paho.Message)) {
		client.Subscribe(filter, 0, func(_ paho.Client, message paho.Message) {
			if message.Retained() {
				do(path.Base(path.Dir(message.Topic())), message)
			}
		})
	}
	onRetained(m.root+"/+/state", func(name string, message paho.Message) {
		was := Camera{ID: name} // a state from before there were IDs has none
		_ = json.Unmarshal(message.Payload(), &was)
		switch id, known := m.cameraIDs()[name]; {
		case !known:
			for _, leaf := range cameraTopics {
				clearTopic(client, m.root+"/"+name+"/"+leaf)
			}
		case id != was.ID:
			clearTopic(client, m.root+"/"+name+"/snapshot")
		}
	})
	// The box's ID under a name shows that the topics there are its own, and not another box's.
	onRetained("watchd/+/id", func(name string, message paho.Message) {
		if name != m.box.Name() && string(message.Payload()) == m.box.ID() {
			onRetained("watchd/"+name+"/#", func(_ string, old paho.Message) { clearTopic(client, old.Topic()) })
		}
	})
	client.Publish(m.root+"/id", atLeastOnce, true, m.box.ID())
}

// retainSnapshot publishes an event's picture under the name that its camera has now. It holds the
// lock from asking for the picture on, so that a real one cannot follow guardSnapshot's clearing.
func (m *mqtt) retainSnapshot(e store.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for name, id := range m.cameraIDs() {
		if id != e.CameraID || m.client == nil {
			continue
		}
		if picture := m.box.Snapshot(e.ID); picture != nil {
			m.client.Publish(m.root+"/"+name+"/snapshot", atLeastOnce, true, picture)
		}
	}
}

// guardSnapshot clears a camera's picture when it may no longer be shown, and once more on each
// connection, as that may have come about meanwhile. The caller holds m.mu.
func (m *mqtt) guardSnapshot(c Camera) {
	hidden := c.Privacy || !m.settings.SendsSnapshots()
	if hidden && !m.guarded[c.ID] {
		clearTopic(m.client, m.root+"/"+c.Name+"/snapshot")
	}
	m.guarded[c.ID] = hidden
}
