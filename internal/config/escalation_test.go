package config_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/config"
)

const threePhones = "cameras: {}\nreceivers: {a: &hook {webhook: 'http://127.0.0.1'}, b: *hook, c: *hook}\n"

func TestEachStepOfAnEscalationHasItsDelayAndItsHours(t *testing.T) {
	cfg, err := config.Parse("c.yaml", []byte(threePhones+"escalation: {steps: [{to: c}, {after: 1m, to: b, hours: 22:00-06:00}]}"))
	require.NoError(t, err)
	e, noon := cfg.Escalation, time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	require.Equal(t, []string{"a"}, cfg.Told(""))
	require.Equal(t, time.Minute, e.FirstDelay())
	require.Empty(t, e.Due(2*time.Minute, noon))
	require.Equal(t, []string{"b"}, e.Due(2*time.Minute, noon.Add(12*time.Hour)))
	require.Equal(t, []string{"c"}, e.Due(5*time.Minute, noon))
	require.Equal(t, []string{"b", "c"}, e.Due(5*time.Minute, time.Time{}))
}

func TestMistakesInStepsRoomsAndServicesNameTheirPlace(t *testing.T) {
	const receiver = "cameras: {}\nreceivers:\n  a: "
	key, account := strings.Repeat("k", 30), "AC"+strings.Repeat("0", 32)
	for text, want := range map[string]string{
		threePhones + "escalation:\n  steps:\n    - to: b\n    - {aftr: 1m}":          `c.yaml:6: escalation.steps.2: unknown key "aftr"`,
		threePhones + "escalation: {steps: [{after: 1m}]}":                            `escalation.steps.1: a step needs "to"`,
		threePhones + "escalation: {steps: {to: b}}":                                  "escalation.steps: expected a list",
		threePhones + "escalation: {steps: [{to: d}]}":                                `escalation.steps: there is no receiver named "d"`,
		threePhones + "escalation: {to: b, steps: [{to: c}]}":                         "escalation.steps: takes the place of",
		threePhones + "escalation: {still_down: 0}":                                   "escalation.still_down: must be at least 1s",
		threePhones + "rules: {a: {when: fall, urgent: false}}":                       "rules.a.urgent: fall is always urgent",
		threePhones + `rooms: {a: {resident: "x\ny"}}`:                                "rooms.a.resident: must be one line",
		"cameras: {a: {source: a.mp4, room: a/b}}":                                    "cameras.a.room: a name cannot hold",
		"cameras: {a: {source: a.mp4, rotate: '90'}}":                                 "cameras.a.rotate: must be 0, 90, 180 or 270, without quotes",
		receiver + "{email: ana@example.org}":                                         "receivers.a.email: must be an address that starts with smtp://",
		receiver + "{email: 'smtp://example.org:99999'}":                              "receivers.a.email: its port must be from 1 to 65535",
		receiver + "{email: 'smtp://a.org', from: a@a.org, to: b@a.org, password: p}": `receivers.a.password: needs "username"`,
		receiver + "{pushover: ana@example.org}":                                      "receivers.a.pushover: must be the user key",
		receiver + "{pushover: " + key + "}":                                          `pushover needs "token"`,
		receiver + "{twilio: 07700 900123}":                                           "receivers.a.twilio: must be the number to call",
		receiver + "{twilio: +447700900123, from: +447700900456}":                     `twilio needs "username"`,
		receiver + "{twilio: +15550100, from: +15550101, username: " + account + "}":  `twilio needs "password"`,
		receiver + "{email: ana@example.org, from: a@example.org, to: b@example.org}": "receivers.a.email: must be an address that starts with smtp://",
		receiver + "{email: 'smtp://example.org', from: a@example.org, to: ana}":      `receivers.a.to: "ana" is not an email address`,
	} {
		_, err := config.Parse("c.yaml", []byte(text))
		require.ErrorContains(t, err, want)
	}
}

func TestABlankRoomNameIsNone(t *testing.T) {
	cfg, err := config.Parse("c.yaml", []byte("cameras: {a: {source: a.mp4, room: r1}}\nrooms: {r1: {name: ' ', resident: ' '}}"))
	require.NoError(t, err)
	require.Equal(t, config.Room{Key: "r1", ID: "room r1", Name: "r1"}, cfg.RoomOf(&cfg.Cameras[0]))
}
