package notify

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// MaxPause is the longest pause, so that a forgotten one ends.
const MaxPause = 24 * time.Hour

type object = map[string]any

var notInID = regexp.MustCompile(`[^a-z0-9]+`)

func digest(text string) string { return fmt.Sprintf("%.3x", sha256.Sum256([]byte(text))) }

// slug returns a name in the letters that a discovery topic allows, and distinct from every other name's.
func slug(name string) string {
	return notInID.ReplaceAllString(strings.ToLower(name), "_") + "_" + digest(name)
}

func (m *mqtt) discoveryPrefix() (prefix string, on bool) {
	prefix = cmp.Or(m.settings.Discovery, "homeassistant")
	return prefix, prefix != "off" && prefix != "false"
}

// announce publishes Home Assistant's discovery messages, and withdraws those of cameras that are gone.
func (m *mqtt) announce(client paho.Client) {
	prefix, on := m.discoveryPrefix()
	if !on {
		return
	}
	node := "watchd_" + slug(m.box.Node())
	messages := map[string][]byte{}
	for _, c := range m.box.Cameras() {
		device := node + "_" + slug(c.ID)
		for _, e := range m.entities(m.root + "/" + c.Name) {
			id := strings.ReplaceAll(strings.ToLower(e.name), " ", "_")
			message := object{
				"name": e.name, "unique_id": device + "_" + id, "availability": []object{{"topic": m.root + "/status"}},
				"device": object{"identifiers": []string{device}, "name": m.box.Name() + " " + c.Name, "manufacturer": "watchd", "model": "Camera"},
			}
			maps.Copy(message, e.keys)
			messages[fmt.Sprintf("%s/%s/%s/%s_%s/config", prefix, e.component, node, slug(c.ID), id)], _ = json.Marshal(message) // plain values
		}
	}
	for topic, message := range messages {
		client.Publish(topic, atLeastOnce, true, message)
	}
	client.Subscribe(prefix+"/+/"+node+"/+/config", 0, func(client paho.Client, old paho.Message) {
		if old.Retained() && messages[old.Topic()] == nil {
			client.Publish(old.Topic(), atLeastOnce, true, "")
		}
	})
}

type entity struct {
	component, name string
	keys            object
}

// entities returns a camera's. Only those that need a picture go unavailable with the camera: an open fall must stay on.
func (m *mqtt) entities(camera string) []entity {
	state := camera + "/state"
	// A state topic is emptied when its camera is renamed, which would make Home Assistant log an error for each template.
	read := func(expression string) string { return "{% if value %}{{ " + expression + " }}{% endif %}" }
	onOff := func(field, class string) object {
		return object{"state_topic": state, "device_class": class, "value_template": read("'ON' if value_json." + field + " else 'OFF'")}
	}
	needsPicture := func(keys object) object {
		keys["availability"], keys["availability_mode"] = []object{{"topic": m.root + "/status"}, {"topic": camera + "/status"}}, "all"
		return keys
	}
	entities := []entity{
		{"binary_sensor", "Fall", onOff("fall", "safety")},
		{"binary_sensor", "Camera fault", onOff("fault", "problem")},
		{"binary_sensor", "Occupancy", needsPicture(onOff("occupied", "occupancy"))},
		{"sensor", "Action", needsPicture(object{"state_topic": state, "value_template": read("value_json.action or 'nobody'"), "icon": "mdi:walk"})},
		{"sensor", "Bed", needsPicture(object{"state_topic": state, "value_template": read("value_json.bed or 'unknown'"), "icon": "mdi:bed"})},
		{"binary_sensor", "Bed exit", onOff("bed_exit", "problem")},
		{"binary_sensor", "Out of bed", onOff("out_of_bed", "problem")},
		{"binary_sensor", "Not up", onOff("not_up", "problem")},
		{"binary_sensor", "No movement", onOff("no_movement", "problem")},
		{"sensor", "Sight", object{
			"state_topic": state, "value_template": read("value_json.sight.cause | default('good')"), "icon": "mdi:eye",
			"json_attributes_topic": state, "json_attributes_template": "{{ (value_json.sight if value else {}) | tojson }}",
		}},
		{"number", "Pause", object{
			"state_topic": state, "value_template": read("value_json.pause_minutes"), "command_topic": camera + "/pause/set",
			"min": 0, "max": MaxPause.Minutes(), "unit_of_measurement": "min", "icon": "mdi:pause",
		}},
		{"button", "Acknowledge fall", object{"command_topic": camera + "/acknowledge/set"}},
		{"button", "Close fall", object{"command_topic": camera + "/close/set"}},
	}
	if m.settings.SendsSnapshots() {
		entities = append(entities, entity{"image", "Snapshot", object{"image_topic": camera + "/snapshot", "content_type": "image/jpeg"}})
	}
	return entities
}
