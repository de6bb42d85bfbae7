package config_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap/zapcore"

	"watchd/internal/config"
)

const hall = "cameras:\n  hall:\n    source: rtsp://192.0.2.10/stream\n"

func parse(text string) (config.Config, error) { return config.Parse("/etc/c.yaml", []byte(text)) }

func TestTheSampleLoadsWithItsExamplesToo(t *testing.T) {
	sample, err := config.Load("../../config.yaml")
	require.NoError(t, err)
	require.Equal(t, config.Default().Listen, sample.Listen)

	text, err := os.ReadFile("../../config.yaml")
	require.NoError(t, err)
	whole, err := parse(regexp.MustCompile(`(?m)^( *)# ( *[a-z_]+:)`).ReplaceAllString(string(text), "$1$2"))
	require.NoError(t, err)
	require.Equal(t, "p@ss #1", whole.Cameras[1].Password)
}

func TestCamerasKeepTheirOrderAndPathsStartAtTheFile(t *testing.T) {
	c, err := parse("state_dir: state\nmodel: /m\nlog_level: DEBUG\ncameras:\n  z: {source: a.mp4, detector: d.onnx}\n  1: {source: /dev/video0}\n  Bad 2ème étage: {source: 'rtsp://h/a/../b'}")
	require.NoError(t, err)
	require.Equal(t, config.Config{
		Listen: "127.0.0.1:8470", StateDir: "/etc/state", Path: "/etc/c.yaml", Events: config.Default().Events, Recording: config.Default().Recording, Model: "/m", LogLevel: zapcore.DebugLevel,
		Cameras: []config.Camera{
			{Name: "z", ID: "z", Source: "/etc/a.mp4", Detector: "/etc/d.onnx"},
			{Name: "1", ID: "1", Source: "/dev/video0"},
			{Name: "Bad 2ème étage", ID: "Bad 2ème étage", Source: "rtsp://h/a/../b"},
		},
	}, c)
}

func TestPasswordsStayAsTyped(t *testing.T) {
	for typed, want := range map[string]string{"0123": "0123", "no": "no", "1e3": "1e3", "2020-01-01": "2020-01-01", `'@#%/: x'`: "@#%/: x", "a#b": "a#b"} {
		c, err := parse(hall + "    username: admin\n    password: " + typed)
		require.NoError(t, err)
		require.Equal(t, want, c.Cameras[0].Password)
	}
}

func TestCamerasCanShareSettings(t *testing.T) {
	c, err := parse("\ufeff---\r\ncameras:\r\n  a: &a {source: 'rtsp://a/', username: u, password: p}\r\n  b: {<<: *a, source: 'rtsp://b/'}\r\n---\r\n")
	require.NoError(t, err)
	require.Equal(t, config.Camera{Name: "b", ID: "b", Source: "rtsp://b/", Username: "u", Password: "p"}, c.Cameras[1])
}

func TestAMisspeltKeyIsNamedWithItsFileItsLineAndTheLikelyKey(t *testing.T) {
	for text, want := range map[string]string{
		"cameras:\n  hall:\n    sorce: x":                   `:3: cameras.hall: unknown key "sorce"; did you mean "source"?`,
		hall + "Listen: x":                                  `:4: unknown key "Listen"; did you mean "listen"?`,
		hall + "log-level: info":                            `:4: unknown key "log-level"; did you mean "log_level"?`,
		hall + "receiver: {}":                               `:4: unknown key "receiver"; did you mean "receivers"?`,
		hall + "rules:\n  a:\n    zone: bed":                `:6: rules.a: unknown key "zone"; did you mean "zones"?`,
		hall + "    zones:\n      bed:\n        ponits: []": `:6: cameras.hall.zones.bed: unknown key "ponits"; did you mean "points"?`,
	} {
		_, err := parse(text)
		require.EqualError(t, err, "/etc/c.yaml"+want)
	}
}

func TestNoCamerasMustBeSaidInSoManyWords(t *testing.T) {
	_, err := parse("cameras: {}")
	require.NoError(t, err)
	_, err = parse("cameras:\n")
	require.ErrorContains(t, err, `write "cameras: {}" for none`)
}

func TestErrorsNameTheLineAndTheCauseButNoPassword(t *testing.T) {
	many := "cameras:\n"
	for i := range 65 {
		many += fmt.Sprintf("  c%d: {source: a.mp4}\n", i)
	}
	for text, want := range map[string]string{
		hall + "    pass: hunter2":                                   `:4: cameras.hall: unknown key "pass"; did you mean "password"?`,
		"```yaml\n" + hall:                                           ":1: found character that cannot start any token",
		hall + "    username:\u00a0a\n    password: b":               ":4: a no-break space",
		hall + "colour: x":                                           `:4: unknown key "colour"; the keys here are listen, `,
		hall + "  Hall: {source: x}":                                 ":4: cameras: this key is already on line 2",
		hall + "listen: 8470":                                        `:4: listen: "8470" is not an address and a port`,
		hall + "log_level: loud":                                     ":4: log_level: must be debug, info, warn or error",
		hall + "    rotate: 45":                                      ":4: cameras.hall.rotate: must be 0, 90, 180 or 270",
		hall + "    rotate: left":                                    ":4: cameras.hall.rotate: must be 0, 90, 180 or 270",
		hall + "    aspect: wide":                                    ":4: cameras.hall.aspect: must be a width and a height such as 16:9",
		hall + "    aspect: 16:0":                                    ":4: cameras.hall.aspect: must be a width and a height such as 16:9",
		hall + "    aspect: 0:0":                                     ":4: cameras.hall.aspect: must be a width and a height such as 16:9",
		hall + "    transport: quic":                                 ":4: cameras.hall.transport: must be tcp or udp",
		hall + "    password: #hunter2":                              ":4: cameras.hall.password: has no value",
		hall + "    password: !hunter2":                              ":4: cameras.hall.password: has no value",
		hall + "    password: &hunter2":                              ":4: cameras.hall.password: has no value",
		hall + "    password: [hunter2]":                             ":4: cameras.hall.password: must be text",
		hall + "    password: *hunter2":                              ":4: * refers to an anchor",
		hall + "    password: @hunter2":                              ":4: found character that cannot start any token",
		hall + "    password:hunter2: x":                             `:4: cameras.hall: put a space after "password:"`,
		hall + "    password hunter2: x":                             `:4: cameras.hall: put a colon after "password"`,
		"cameras: {a: {password: x,hunter2}}":                        ":1: cameras.a.password: a comma ends it",
		"cameras: {a: {password: x, y:hunter2}}":                     ":1: cameras.a.password: a comma ends it",
		"cameras: {a: {password: x,hunter2: y}}":                     ":1: cameras.a.password: a comma ends it",
		"cameras: {a: {password: x, privcy: true}}":                  `:1: cameras.a: unknown key "privcy"`,
		"name: a\n" + hall + "   username: a\n\n#":                   ":5: this does not fit in here",
		hall + "    password: 'a'hunter2'\n  b: {}":                  ":4: this does not fit in here",
		"name: a\ncameras: {} # none\n\n# a\n  hall:\n    source: x": ":5: delete the {} on line 2",
		hall + "---\nlisten: x":                                      ":4: a second document",
		"":                                                           ":1: name at least one camera",
		"cameras:\n  - source: x":                                    ":1: cameras: expected names",
		"cameras:\n  hall: rtsp://h/":                                `:2: cameras.hall: expected keys such as "source: …"`,
		"cameras:\n  hall:\n":                                        `:2: cameras.hall: "source" must name`,
		"cameras:\n  '<b>x': {source: x}":                            ":2: cameras: a name starts with a letter or a digit, not '<'",
		"cameras:\n  '=1+1': {source: x}":                            ":2: cameras: a name starts with a letter or a digit, not '='",
		"cameras:\n  a/../b: {source: x}":                            ":2: cameras: a name cannot hold '/'",
		"cameras: &c {<<: *c}":                                       ":1: aliases expand",
		many:                                                         ":1: cameras: there are 65, and the limit is 64",
		strings.Repeat("#", 1<<20+1):                                 ": a configuration may be at most 1 MiB",
		"cameras:\n  a:\n    source: rtsp://u:hunter2/x@h/":          ":3: cameras.a.source: cannot tell where the password",
	} {
		_, err := parse(text)
		require.ErrorContains(t, err, "/etc/c.yaml"+want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(hall)
	f.Add("cameras: {a: &a {source: x}, b: {<<: [*a]}}\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := parse(text); err == nil {
			require.NotNil(t, c.Cameras)
		} else {
			require.True(t, strings.HasPrefix(err.Error(), "/etc/c.yaml"), err)
		}
	})
}

func TestTheSecondLookTakesYAMLsWordsForOnAndOff(t *testing.T) {
	for value, want := range map[string]string{"Off": "off", "false": "off", "no": "off", "on": "", "true": "", "models": "/etc/models"} {
		cfg, err := config.Parse("/etc/c.yaml", []byte("cameras: {}\nsecond_look: "+value))
		require.NoError(t, err)
		require.Equal(t, want, cfg.SecondLook, value)
	}
}
