package config_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/internal/config"
)

// edited is a configuration file that a test changes as the page would.
type edited struct {
	*testing.T
	path string
}

func newEdited(t *testing.T, text string) edited {
	e := edited{t, filepath.Join(t.TempDir(), "config.yaml")}
	require.NoError(t, os.WriteFile(e.path, []byte(text), 0o600))
	return e
}

func (e edited) put(section config.Section, name, body string) error {
	var keys config.Keys
	require.NoError(e, json.Unmarshal([]byte(body), &keys))
	return config.Save(e.path, func(d *config.Draft) error { return d.Put(section, name, keys) })
}

func (e edited) remove(section config.Section, name string) error {
	return config.Save(e.path, func(d *config.Draft) error { return d.Remove(section, name) })
}

func (e edited) text() string {
	text, err := os.ReadFile(e.path)
	require.NoError(e, err)
	return string(text)
}

func (e edited) secrets() []string {
	paths, err := filepath.Glob(filepath.Join(filepath.Dir(e.path), "config.secrets", "*"))
	require.NoError(e, err)
	return paths
}

func TestEntriesAreWrittenAsAPersonWould(t *testing.T) {
	e := newEdited(t, "# Mum's house\ncameras: {} # none yet\n\n# the end\n")
	require.NoError(t, e.put(config.Cameras, "hall", `{"password": "p@ss #1", "rotate": 90, "username": "admin", "source": "rtsp://192.0.2.10/a"}`))
	require.NoError(t, e.put(config.Receivers, "Ana's phone", `{"ntfy": "https://ntfy.example/topic"}`))
	require.NoError(t, e.put(config.Rules, "night", `{"when": "loiter", "hours": "22:00-06:30", "cameras": ["hall"]}`))
	require.NoError(t, e.put(config.Cameras, "hall", `{"rotate": null, "password": "second"}`))
	require.Equal(t, `# Mum's house
cameras: # none yet
  hall:
    source: rtsp://192.0.2.10/a
    username: admin
    password: {file: config.secrets/hall.password.2}

# the end

receivers:
  Ana's phone:
    ntfy: {file: config.secrets/Ana's-phone.ntfy}

rules:
  night:
    when: loiter
    cameras: [hall]
    hours: 22:00-06:30
`, e.text())
	cfg, err := config.Load(e.path)
	require.NoError(t, err)
	require.Equal(t, "second", cfg.Cameras[0].Password)
	require.Len(t, e.secrets(), 2)
	info, err := os.Stat(e.secrets()[0])
	require.NoError(t, err)
	require.EqualValues(t, 0o600, info.Mode())

	require.ErrorContains(t, e.remove(config.Cameras, "hall"), `there is no camera named "hall"`, "a rule needs it")
	require.NoError(t, e.remove(config.Rules, "night"))
	require.NoError(t, e.remove(config.Cameras, "hall"))
	require.NoError(t, e.remove(config.Receivers, "Ana's phone"))
	require.ErrorIs(t, e.remove(config.Cameras, "hall"), config.ErrAbsent)
	require.Equal(t, "# Mum's house\ncameras: {} # none yet\n\n# the end\n\nreceivers: {}\n\nrules: {}\n", e.text())
	require.Empty(t, e.secrets())
}

func TestAddingAndRemovingACameraLeavesTheFileAsItWas(t *testing.T) {
	for _, text := range []string{
		commented, strings.ReplaceAll(commented, "\n", "\r\n"), "{cameras: {a: {source: a.mp4}}}\n", "cameras: {a: {source: a.mp4}} # one\n",
		"cameras:\n  a: &all\n    source: a.mp4\n  b:\n    <<: *all\n    source: b.mp4\n    learn_from:\n    - a\nname: box\n",
	} {
		e := newEdited(t, text)
		require.NoError(t, e.put(config.Cameras, "null", `{"source": "rtsp://admin:canary@192.0.2.10/a", "room": "12"}`), text)
		require.NotContains(t, e.text(), "canary")
		require.NoError(t, e.remove(config.Cameras, "null"), text)
		require.Equal(t, text, e.text())
	}
}

func TestThePageCannotNameAFileReadASecretOrEndPrivacy(t *testing.T) {
	const text = "cameras:\n  bed: {source: 'rtsp://192.0.2.10/a', username: u, password: canary, privacy: true}\n"
	e := newEdited(t, text)
	for _, try := range [][3]string{
		{"new", `{"source": "a.mp4"}`, "can name a file"},
		{"new", `{"source": "file:///a.mp4"}`, "can name a file"},
		{"new", `{"source": "/dev/v4l/by-id/../../../a.mp4"}`, "can name a file"},
		{"new", `{"source": "rtsp://192.0.2.11", "substream": "a.mp4"}`, "can name a file"},
		{"new", `{"source": "rtsp://192.0.2.11", "detector": "a.onnx"}`, "names a file"},
		{"new", `{"source": {"file": "config.yaml"}}`, "where a secret is kept"},
		{"new", `{"source": "rtsp://192.0.2.11", "username": {"env": "HOME"}}`, "where a secret is kept"},
		{"new", `{"source": "rtsp://192.0.2.11", "username": "u", "password": "p", "rotate": 45}`, "cameras.new.rotate: must be"},
		{"new", `{"sorce": "rtsp://192.0.2.11"}`, `did you mean "source"`},
		{"new", `{}`, `"source" must name`},
		{"../new", `{"source": "rtsp://192.0.2.11"}`, "a name starts"},
		{"new", `{"source": "rtsp://u:p@192.0.2.10:554/a"}`, "privacy mode"},
		{"bed", `{"privacy": false}`, "privacy mode"},
		{"bed", `{"privacy": null}`, "privacy mode"},
		{"bed", `{"substream": "rtsp://192.0.2.11/a"}`, "give the password again"},
	} {
		err := e.put(config.Cameras, try[0], try[1])
		require.ErrorIs(t, err, config.ErrRefused, try)
		require.ErrorContains(t, err, try[2])
	}
	require.ErrorIs(t, e.put(config.Receivers, "a", `{"webhook": "http://192.0.2.1", "headers": {"A": {"env": "HOME"}}}`), config.ErrRefused)
	require.Equal(t, text, e.text())
	require.Empty(t, e.secrets())

	d, err := config.Open(e.path)
	require.NoError(t, err)
	require.Equal(t, []config.Entry{{Name: "bed", Keys: config.Keys{"source": true, "username": true, "password": true, "privacy": true}}}, d.Settings().Cameras)

	require.NoError(t, e.remove(config.Cameras, "bed"))
	require.ErrorContains(t, e.put(config.Cameras, "again", `{"source": "rtsp://192.0.2.10/a"}`), "privacy mode")
	require.NoError(t, e.put(config.Cameras, "again", `{"source": "rtsp://192.0.2.10/a", "privacy": true}`))
}

func TestAnEditorsSaveIsNotOverwritten(t *testing.T) {
	e := newEdited(t, "cameras: {}\n")
	require.ErrorIs(t, config.Save(e.path, func(d *config.Draft) error {
		require.NoError(t, os.WriteFile(e.path, []byte("cameras: {} # mine\n"), 0o600))
		return d.SetGeneral(config.Keys{"name": "box"})
	}), config.ErrStale)
	require.Equal(t, "cameras: {} # mine\n", e.text())
}

func FuzzPut(f *testing.F) {
	f.Add(commented, `{"source": "rtsp://192.0.2.10/a", "rotate": null}`)
	f.Add("---\n---\ncameras: {}\n", `{"source": "rtsp://192.0.2.10/a", "room": ""}`)
	f.Fuzz(func(t *testing.T, text, body string) {
		if json.Unmarshal([]byte(body), new(config.Keys)) != nil {
			return
		}
		e := newEdited(t, text)
		if e.put(config.Cameras, "room", body) != nil {
			require.Equal(t, text, e.text())
			return
		}
		_, err := config.Load(e.path)
		require.NoError(t, err)
	})
}
