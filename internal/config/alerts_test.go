package config_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/config"
)

const bedroom = `cameras:
  room:
    source: a.mp4
    zones:
      bed: {points: [[0, 0], [1, 0], [1, 1]]}
    lines:
      door: {points: [[0.5, 0], [0.5, 1]]}
`

func TestMistakesAboutAlertsAreNamedWithTheirLines(t *testing.T) {
	for text, want := range map[string]string{
		"rules:\n  a:\n    when: leave\n    zones: [Bed]":                `:11: rules.a.zones: there is no zone named "Bed"; choose from bed`,
		"rules:\n  a:\n    when: fall\n    cameras: hall":                `:11: rules.a.cameras: there is no camera named "hall"`,
		"rules:\n  a:\n    when: fall\n    notify: phone":                `:11: rules.a.notify: there is no receiver`,
		"rules:\n  a:\n    when: wave":                                   `:10: rules.a.when: "wave" is not one of`,
		"rules:\n  a:\n    action: wave\n    for: 5":                     `:11: rules.a.for: must be a time with its unit`,
		"rules:\n  a:\n    action: wave\n    hours: 10pm-6am":            `:11: rules.a.hours: must be from and until`,
		"rules:\n  a: {when: cross, lines: door, direction: up}":         `runs along the line`,
		"rules:\n  a: {when: nobody, for: 12h, hours: 07:00-11:00}":      `shorter than the hours`,
		"rules:\n  a: {when: not_up}":                                    `not_up needs "by"`,
		"rules:\n  a: {when: not_up, by: 25:00}":                         `rules.a.by: "25:00" is not a time`,
		"rules:\n  a: {when: bed_exit, for: 5m}":                         `write "when: out_of_bed"`,
		"morning: {at: 8am}":                                             `:8: morning.at: "8am" is not a time`,
		"morning: {at: 8:00, notify: []}":                                `morning.notify: the message would go to nobody`,
		"rules:\n  a: {when: no_movement, for: 3h, hours: 13:00-15:00}":  `shorter than the hours`,
		"morning: {at: 8:00, notify: phone}":                             `morning.notify: there is no receiver`,
		"      gate: {points: [[0.5, 0], [0.5, 1]], in: up}":             `lead across the line`,
		"rules:\n  a: {action: =1+1}":                                    `a name starts with a letter`,
		"rules:\n  <b>x: {when: fall}":                                   `a name starts with a letter`,
		"    masks:\n      a/../b: {points: [[0, 0], [1, 0], [1, 1]]}":   `a name cannot hold '/'`,
		"    masks:\n      tv: {points: [[0, 0], [640, 0], [640, 360]]}": `:9: cameras.room.masks.tv.points: [640, 0] is outside the picture`,
		"    masks:\n      tv: {points: [[0, 0], [0.5, 0.5], [1, 1]]}":   `nothing is inside`,
		"name: '#'":         `:8: name: a name starts with a letter`,
		"time_zone: London": `:8: time_zone: "London" is not a time zone`,
		"receivers:\n  a: {ntfy: 'https://ntfy.example/'}":                        `must end with a topic`,
		"receivers:\n  a: {mqtt: 'broker:1883'}":                                  `starts with mqtt://`,
		"receivers:\n  a: {webhook: 'http://h', body: '{\"a\": {{message}}}'}":    `is not JSON`,
		"receivers:\n  a: {webhook: 'http://h', body: '{\"a\": \"{{mesage}}\"}'}": `no field named "mesage"`,
		"receivers:\n  a: {webhook: 'http://h'}\nescalation: {to: a}":             `:10: escalation.to: names every receiver`,
	} {
		_, err := config.Parse("c.yaml", []byte(bedroom+text))
		require.ErrorContains(t, err, want, text)
	}
}

func TestWritingARuleLeavesTheBuiltInOnesOn(t *testing.T) {
	cfg, err := config.Parse("c.yaml", []byte(bedroom+"rules:\n  a: {action: wave}\n  b: {when: Frozen, enabled: false}\n  c: {action: fall}"))
	require.NoError(t, err)
	var inForce []string
	for _, r := range cfg.RulesFor(&cfg.Cameras[0]) {
		inForce = append(inForce, r.Name+":"+r.When+r.Action)
	}
	require.Equal(t, []string{"a:wave", "c:fall", ":down", ":offline", ":covered", ":impaired"}, inForce)
}

func TestHoursPastMidnightBelongToTheDayBefore(t *testing.T) {
	cfg, err := config.Parse("c.yaml", []byte(bedroom+"time_zone: Europe/London\nrules:\n  a: {action: wave, for: 1 min 30s, hours: 22:00 - 6:30, days: Saturday}"))
	require.NoError(t, err)
	require.Equal(t, 90*time.Second, cfg.Rules[0].For.Or(0))
	// The clocks go forward in this night.
	for at, want := range map[string]bool{
		"2027-03-27T05:00:00Z": false, "2027-03-27T21:59:00Z": false, "2027-03-27T22:00:00Z": true,
		"2027-03-28T05:29:00Z": true, "2027-03-28T05:30:00Z": false, "2027-03-28T22:00:00Z": false,
	} {
		local, err := config.ParseTime(at, cfg.Location())
		require.NoError(t, err)
		require.Equal(t, want, cfg.Rules[0].During(local), at)
	}
}

func FuzzRule(f *testing.F) {
	f.Add("1h30m", "22:00-06:00, 8.15 to 9.00", "mon, tue", "5 GiB")
	f.Fuzz(func(t *testing.T, length, hours, days, size string) {
		text := strings.NewReplacer("$1", length, "$2", hours, "$3", days, "$4", size).
			Replace("events: {max_size: $4}\nrules:\n  a:\n    action: wave\n    for: $1\n    hours: $2\n    days: $3\n")
		if cfg, err := config.Parse("c.yaml", []byte(bedroom+text)); err == nil {
			require.Positive(t, cfg.Events.MaxSize)
			require.GreaterOrEqual(t, cfg.Rules[0].For.Or(0), time.Duration(0))
		}
	})
}
