package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/notify"
	"watchd/internal/scene"
	"watchd/internal/testing/testcam"
)

// filmFall returns a video of someone who walks into the right half of the picture, and falls.
func filmFall(t *testing.T) string {
	s := scene.New()
	s.Add(-1.5, 0.5, 90).WalkTo(0.3, 0.5).Fall(0).Stay(3)
	path := filepath.Join(t.TempDir(), "fall.mp4")
	_, err := scene.Film(path, s.View(0, 480, 270), s.Seconds(), filmRate)
	require.NoError(t, err)
	return path
}

func TestAFallOverRTSPReachesAWebhookAndItsClipPlays(t *testing.T) {
	t.Parallel()
	alerts := make(chan notify.Alert, 100)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var alert notify.Alert
		if json.NewDecoder(r.Body).Decode(&alert) == nil {
			alerts <- alert
		}
	}))
	defer hook.Close()
	camera := testcam.Start(t, testcam.Options{Clip: testcam.Load(t, filmFall(t))})
	d := start(t, fmt.Sprintf("cameras: {hall: {source: '%s'}}\nreceivers: {nurse: {webhook: '%s'}}\nevents: {clip_after: 1s}\npublic_url: http://box", camera.URL(), hook.URL))

	var alert notify.Alert
	select {
	case alert = <-alerts:
	case <-time.After(patience):
		t.Fatal("no alert came")
	}
	require.Equal(t, "fall", alert.Event.Action)
	require.Equal(t, fmt.Sprint("http://box/#events/", alert.Event.ID), alert.URL)
	reply, err := http.Post(strings.Replace(alert.AcknowledgeURL, "http://box", d.url, 1), "", nil)
	require.NoError(t, err)
	require.NoError(t, reply.Body.Close())
	require.Equal(t, http.StatusOK, reply.StatusCode)

	b := newBrowser(t)
	b.open(d.link)
	evaluate[bool](b, fmt.Sprintf(`window.clip = Object.assign(document.createElement("video"), {src: "api/events/%d/clip", muted: true}); clip.play().then(() => true)`, alert.Event.ID))
	b.await("clip.currentTime > 0.5 && clip.videoWidth === 480 && clip.duration > 3")
}

func TestAnalyzeRunsAConfigurationsRules(t *testing.T) {
	t.Parallel()
	const right, all = "{points: [[0.42, 0], [1, 0], [1, 1], [0.42, 1]]", "{points: [[0, 0], [1, 0], [1, 1], [0, 1]]"
	video := filmFall(t)
	for config, want := range map[string]string{
		"zones: {mat: " + right + "}}\nrules: {a: {when: enter, zones: mat, hours: 22:00-06:00}}": "enter mat, fall , ",
		"zones: {mat: " + right + "}}\nrules: {a: {when: enter, zones: mat, hours: 08:00-09:00}}": "fall , ",
		"zones: {bed: " + all + ", rest: true}}":                                                  "",
		"masks: {tv: " + right + "}}":                                                             "",
	} {
		file := writeFile(t, "c.yaml", "cameras:\n  hall:\n    source: rtsp://192.0.2.10/stream\n    "+config)
		out, err := command(t, "analyze", "--config", file, "--start", "2027-03-01T23:00", video).Output()
		require.NoError(t, err)
		got := ""
		for text := range strings.Lines(string(out)) {
			var line struct{ Type, Action, Zone string }
			if require.NoError(t, json.Unmarshal([]byte(text), &line)); line.Type == "event" {
				got += line.Action + " " + line.Zone + ", "
			}
		}
		require.Equal(t, want, got, config)
	}
}
