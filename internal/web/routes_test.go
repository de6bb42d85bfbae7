package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/store"
	"watchd/internal/config"
	"watchd/internal/daemon"
	"watchd/internal/web"
	"watchd/internal/web/access"
)

// Who may use a route is decided here, and not read from the router. Any route that is in no list is for admins.
var (
	open = []string{
		"GET /healthz", "GET /signin", "POST /signin", "POST /signout", "GET /acknowledge/{code}", "POST /acknowledge/{code}",
		"GET /page/base.css", "GET /page/icon.svg", "GET /page/signin.js", "GET /page/icon.png", "GET /page/manifest.json",
	}

	viewable = []string{
		"GET /{$}", "GET /page/{file}", "GET /api/openapi.yaml", "GET /metrics", "GET /api/alerts", "GET /api/activity", "GET /api/ice",
		"GET /api/cameras", "GET /api/cameras/{camera}", "GET /api/cameras/{camera}/snapshot", "GET /api/cameras/{camera}/zones", "GET /api/cameras/{camera}/map", "GET /api/cameras/{camera}/mp4",
		"POST /api/cameras/{camera}/webrtc", "OPTIONS /api/cameras/{camera}/webrtc", "PATCH /api/cameras/{camera}/webrtc/{session}", "DELETE /api/cameras/{camera}/webrtc/{session}",
		"POST /api/cameras/{camera}/whep", "OPTIONS /api/cameras/{camera}/whep", "PATCH /api/cameras/{camera}/whep/{session}", "DELETE /api/cameras/{camera}/whep/{session}",
		"GET /api/cameras/{camera}/recording", "GET /api/cameras/{camera}/recording/timeline", "GET /api/cameras/{camera}/recording/next",
		"GET /api/cameras/{camera}/recording/boxes", "GET /api/cameras/{camera}/recording/picture",
		"GET /api/events", "GET /api/events.csv", "GET /api/events/live", "GET /api/events/filters", "GET /api/events/{event}",
		"GET /api/events/{event}/snapshot", "GET /api/events/{event}/clip", "GET /api/events/{event}/boxes",
		"GET /api/incidents", "GET /api/incidents/{incident}", "GET /api/report", "GET /api/report.csv",
		"GET /api/days", "GET /api/days.csv", "GET /api/counts", "GET /api/counts.csv",
	}

	forCarers = []string{
		"GET /api/cameras/{camera}/talk",
		"POST /api/events/{event}/acknowledge", "POST /api/events/{event}/close", "PUT /api/cameras/{camera}/pause", "DELETE /api/cameras/{camera}/pause",
		"POST /api/incidents/{incident}/acknowledge", "POST /api/incidents/{incident}/hand-back", "POST /api/incidents/{incident}/notes", "POST /api/incidents/{incident}/close",
	}
)

var fill = strings.NewReplacer("{$}", "", "{camera}", "hall", "{event}", "1", "{incident}", "1", "{lesson}", "1", "{file}", "app.js", "{token}", "admin", "{", "", "}", "")

// bodies would each change something, if an admin sent them.
var bodies = []string{`{"minutes":5}`, `{"outcome":"helped"}`, `{"note":"mine"}`, `{"verdict":"wrong"}`, `{"right":false}`, `{"frozen":true}`, `{"name":"mine","role":"admin"}`, `{"masks":[{"name":"all","points":[[0,0],[1,0],[1,1]]}]}`}

// household is a whole daemon with an open fall, a camera and a receiver that fail, and "canary" in each secret and path.
type household struct {
	*testing.T
	url, folder, peer, viewer string
}

func newHousehold(t *testing.T) household {
	peer := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(peer.Close)
	h := household{T: t, folder: stateWith(t, token), peer: peer.Listener.Addr().(*net.TCPAddr).String()}
	file := filepath.Join(h.folder, "config.yaml")
	require.NoError(t, os.WriteFile(file, []byte(strings.ReplaceAll(`
listen: 127.0.0.1:0
state_dir: .
cameras:
  hall: {source: "rtsp://canary:canary1@PEER/canary2"}
  porch: {source: canary.mp4}
receivers:
  phone: {webhook: "http://PEER/canary3", secret: canary4}
heartbeat: {url: "http://PEER/canary5"}
webrtc: {turn: "turn:127.0.0.1:9", turn_username: canary6, turn_password: canary7}
`, "PEER", h.peer)), 0o600))
	cfg, err := config.Load(file)
	require.NoError(t, err)
	events, err := store.Open(h.folder, store.Limits{})
	require.NoError(t, err)
	fall := store.Event{ID: 1, Camera: "hall", Action: "fall", Time: time.Now(), Open: true, Urgent: true, Incident: 1}
	require.NoError(t, events.Save(store.Changes{Events: map[int64]store.Event{1: fall}}))
	require.NoError(t, events.Close())
	tokens, err := access.Open(h.folder)
	require.NoError(t, err)
	_, h.viewer, err = tokens.Create("canary8", access.View)
	require.NoError(t, err)

	d, err := daemon.New(cfg, io.Discard)
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- d.Run(ctx) }()
	t.Cleanup(func() {
		stop()
		require.NoError(t, <-stopped)
	})
	h.url = d.URL()
	h.send("POST /api/alerts/test", "", token)
	require.Eventually(t, func() bool {
		_, cameras := h.send("GET /api/cameras", "", token)
		_, alerts := h.send("GET /api/alerts", "", token)
		return strings.Contains(cameras, "canary.mp4") && strings.Contains(cameras, h.peer) && strings.Contains(alerts, "heartbeat")
	}, 30*time.Second, 20*time.Millisecond, "an admin is told the causes")
	return h
}

// send returns the status, and the headers with the body.
func (h household) send(line, body, token string) (int, string) {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(h.Context(), method, h.url+path, strings.NewReader(body))
	require.NoError(h, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(h, err)
	defer response.Body.Close()
	var text strings.Builder
	require.NoError(h, response.Header.WriteSubset(&text, map[string]bool{"Date": true}))
	if response.Header.Get("Content-Type") != "text/event-stream" {
		_, err = io.Copy(&text, response.Body)
		require.NoError(h, err)
	}
	return response.StatusCode, text.String()
}

// state returns all that a request could change.
func (h household) state() map[string]string {
	state := map[string]string{}
	for _, path := range []string{"/api/events/1", "/api/incidents", "/api/cameras/hall/zones", "/api/learning", "/api/lessons", "/api/tokens"} {
		_, state[path] = h.send("GET "+path, "", token)
	}
	_, alerts := h.send("GET /api/alerts", "", token)
	_, fields, _ := strings.Cut(alerts, "{")
	var status struct{ Cameras []map[string]any }
	require.NoError(h, json.Unmarshal([]byte("{"+fields), &status))
	for _, camera := range status.Cameras {
		delete(camera, "sight") // it changes by itself, as each camera's failure becomes known
	}
	state["pauses"] = fmt.Sprint(status.Cameras)
	require.NoError(h, filepath.WalkDir(h.folder, func(path string, _ fs.DirEntry, err error) error {
		if slices.Contains([]string{".yaml", ".json", ".token", ".key"}, filepath.Ext(path)) {
			text, _ := os.ReadFile(path)
			state[path] = string(text)
		}
		return err
	}))
	return state
}

func TestNoRouteLeaksOrChangesAnythingWithoutAnAdminToken(t *testing.T) {
	h := newHousehold(t)
	before := h.state()
	require.Subset(t, web.Patterns(), slices.Concat(open, viewable))
	for _, pattern := range web.Patterns() {
		line, isOpen := fill.Replace(pattern), slices.Contains(open, pattern)
		tries := bodies
		if strings.HasPrefix(line, "GET ") {
			tries = []string{""}
		}
		for _, body := range tries {
			status, anonymous := h.send(line+"?token="+token, body, "")
			require.True(t, isOpen || status == http.StatusUnauthorized, "%s without a token: %d", line, status)
			require.NotContains(t, anonymous, "hall", line)
			require.NotContains(t, anonymous, "Set-Cookie", line)

			status, viewed := h.send(line, body, h.viewer)
			if !isOpen {
				require.NotEqual(t, http.StatusUnauthorized, status, line)
				require.Equal(t, !slices.Contains(viewable, pattern), status == http.StatusForbidden, "%s with a view-only token: %d", line, status)
			}
			for _, secret := range []string{"canary", h.peer, h.folder, token, h.viewer} {
				require.NotContains(t, anonymous+viewed, secret, line)
			}
		}
	}
	require.Equal(t, before, h.state())

	h.send("PUT /api/cameras/hall/pause", bodies[0], token)
	require.NotEqual(t, before, h.state(), "a change would have shown")

	_, made := h.send("POST /api/tokens", `{"name":"Ana","role":"carer"}`, token)
	carer := regexp.MustCompile(`"token":"(\w+)"`).FindStringSubmatch(made)[1]
	for _, pattern := range slices.DeleteFunc(web.Patterns(), func(p string) bool { return slices.Contains(open, p) }) {
		status, seen := h.send(fill.Replace(pattern), "", carer)
		require.Equal(t, !slices.Contains(slices.Concat(viewable, forCarers), pattern), status == http.StatusForbidden, "%s with a carer's token: %d", pattern, status)
		require.NotContains(t, seen, "canary", pattern)
	}
	_, log := h.send("GET /api/log", "", token)
	for _, entry := range []string{`"what":"made","by":"admin","note":"carer`, `"what":"paused","by":"admin"`, `"what":"resumed","by":"Ana"`, `"what":"closed","by":"Ana"`, `"what":"downloaded","by":"canary8"`} {
		require.Contains(t, log, entry)
	}
}
