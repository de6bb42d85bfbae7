package web_test

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"watchd/detect"
	"watchd/internal/alerting/alerts"
	"watchd/internal/alerting/store"
	"watchd/internal/config"
	"watchd/internal/live/sight"
	"watchd/internal/native/av"
	"watchd/internal/testing/testcam"
	"watchd/internal/web"
	"watchd/stream"
	"watchd/watch"
)

// alerting is a site with a running hub, whose store began with some events.
type alerting struct {
	site
	t           *testing.T
	description *openapi3.T
	file        string
	masks       []detect.Polygon
}

func newAlerting(t *testing.T, events ...store.Event) *alerting {
	a := &alerting{site: newSite(t), t: t, description: web.Description(t), file: filepath.Join(t.TempDir(), "c.yaml")}
	require.NoError(t, os.WriteFile(a.file, []byte("state_dir: .\nevents: {clip_after: 0, keep: 3650d, keep_records: 3650d}\ncameras:\n  hall:\n    source: a.mp4 # old\n"), 0o600))
	cfg, err := config.Load(a.file)
	require.NoError(t, err)
	s, err := store.Open(cfg.StateDir, store.Limits{})
	require.NoError(t, err)
	changes := store.Changes{Events: map[int64]store.Event{}}
	for _, e := range events {
		changes.Events[e.ID] = e
	}
	require.NoError(t, s.Save(changes))
	require.NoError(t, s.Close())

	a.Alerts, err = alerts.Open(cfg, zap.NewNop(), strings.TrimSpace)
	require.NoError(t, err)
	a.Alerts.Reload = func() error {
		cfg, err := config.Load(a.file)
		if err == nil {
			a.Alerts.Configure(t.Context(), &cfg)
		}
		return err
	}
	yes := func() bool { return true }
	a.Alerts.Camera("hall").Attach(func() sight.Feed { return sight.Feed{Online: true} }, masked{watch.New(nil, nil), &a.masks})
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { a.Alerts.Run(ctx, yes) })
	t.Cleanup(func() {
		stop()
		running.Wait()
		require.NoError(t, a.Alerts.Close())
	})
	return a
}

// call sends a request, and holds the reply to a status and to the OpenAPI file.
func (a *alerting) call(status int, line, body string) *httptest.ResponseRecorder {
	a.t.Helper()
	reply := a.ask(line, body, bearer...)
	require.Equal(a.t, status, reply.Code, "%s: %s", line, reply.Body)
	method, path, _ := strings.Cut(line, " ")
	path, _, _ = strings.Cut(strings.Replace(path, "hall", "{camera}", 1), "?")
	responses := a.description.Paths.Value(regexp.MustCompile(`(event|incident)s/\d+`).ReplaceAllString(path, "${1}s/{$1}")).GetOperation(method).Responses
	described := responses.Status(status)
	if described == nil {
		described = responses.Default()
	}
	content := described.Value.Content.Get(reply.Header().Get("Content-Type"))
	require.NotNil(a.t, content, line)
	if content.Schema != nil {
		var value any
		require.NoError(a.t, json.Unmarshal(reply.Body.Bytes(), &value))
		require.NoError(a.t, content.Schema.Value.VisitJSON(value), line)
	}
	return reply
}

func TestAFallIsPushedPlayedAcknowledgedMarkedAndClosed(t *testing.T) {
	a := newAlerting(t)
	server := httptest.NewServer(a.handler)
	defer server.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/api/events/live", nil)
	require.NoError(t, err)
	request.Header.Set(bearer[0], bearer[1])
	live, err := server.Client().Do(request)
	require.NoError(t, err)
	defer live.Body.Close()

	alerting, box := a.Alerts.Camera("hall"), detect.Box{X: 10, Y: 30, W: 60, H: 20}
	for _, p := range testcam.Generate(t, av.H264, 3, 112, 64) {
		alerting.Packet(p)
	}
	alerting.Result(&watch.Result{Frame: testcam.Picture(2, 112, 64), Events: []watch.Event{{Action: "fall", Track: 1, Box: box}}},
		testcam.Picture(2, 112, 64),
		[]stream.Label{{ID: 1, Box: box, Action: "lie"}})
	var pushed store.Event
	for lines := bufio.NewScanner(live.Body); pushed.ID == 0 && lines.Scan(); {
		_ = json.Unmarshal([]byte(strings.TrimPrefix(lines.Text(), "data: ")), &pushed)
	}
	require.True(t, pushed.Open && pushed.Urgent && pushed.Recording)

	event := fmt.Sprint("/api/events/", pushed.ID)
	for path, part := range map[string]string{
		event + "/clip": "ftyp", event + "/snapshot": "\xff\xd8", event + "/boxes": `"box":[10,30,60,20]`, "/api/events?open=true": `"action":"fall"`,
		"/api/events/filters": `"cameras":["hall"]`, "/api/activity": `"action":"lie"`, "/api/alerts": `"reaches_nobody":true`,
		"/api/cameras/hall/snapshot": "\xff\xd8", "/api/cameras": "hall", "/api/activity?summed=true": `"camera":"","action":"lie"`,
	} {
		require.Contains(t, a.call(200, "GET "+path, "").Body.String(), part)
	}
	require.Equal(t, http.StatusPartialContent, a.ask("GET "+event+"/clip", "", bearer[0], bearer[1], "Range", "bytes=4-").Code)
	require.Equal(t, http.StatusUnauthorized, a.ask(fmt.Sprintf("POST /acknowledge/%d-00", pushed.ID), "").Code)
	require.Contains(t, a.call(200, "POST "+event+"/acknowledge", "").Body.String(), `"acknowledged_by":"admin"`)
	require.Contains(t, a.call(200, "PUT "+event+"/verdict", `{"verdict": "wrong"}`).Body.String(), `"verdict":"wrong"`)
	require.Contains(t, a.call(200, "POST "+event+"/close", "").Body.String(), `"open":false`)
	require.JSONEq(t, "[]", a.call(200, "POST /api/alerts/test", "").Body.String())
	a.call(400, "PUT "+event+"/verdict", `{}`)
	a.call(400, "GET /api/activity?summed=yes", "")
	a.call(404, "GET /api/events/7", "")
	a.call(404, "GET /api/events/7/clip", "")
}

func TestEventsArePagedAndExportedAsText(t *testing.T) {
	var events []store.Event
	for id := range int64(1100) {
		events = append(events, store.Event{ID: id + 1, Time: time.Now(), Camera: "hall", Action: "=1+1", Message: "a, \"b\"\n<b>"})
	}
	a := newAlerting(t, events...)
	first := a.call(200, "GET /api/events?limit=1000&action=%3D1%2B1", "")
	next, _, _ := strings.Cut(first.Header().Get("Link")[1:], ">")
	last := a.call(200, "GET /api/"+next, "")
	require.Equal(t, 100, strings.Count(last.Body.String(), `"id"`))
	require.Empty(t, last.Header().Get("Link"))

	rows, err := csv.NewReader(a.call(200, "GET /api/events.csv", "").Body).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 1101)
	require.Equal(t, []string{"1", "'=1+1", events[0].Message}, []string{rows[1100][0], rows[1100][3], rows[1100][7]})
	for _, query := range []string{"camra=hall", "limit=0", "since=yesterday", "before=x", "open=false", "verdict=maybe", "a;b"} {
		a.call(400, "GET /api/events?"+query, "")
	}
}

func TestZonesAreSavedAndAppliedAndACameraIsPaused(t *testing.T) {
	a := newAlerting(t)
	const shape = `[{"name":"tv","points":[[0,0],[1,0],[1,0.5]]}]`
	a.call(200, "PUT /api/cameras/hall/zones", `{"masks":`+shape+`}`)
	a.call(200, "PUT /api/cameras/hall/zones", `{"zones":`+shape+`}`)
	require.Equal(t, []detect.Polygon{{{0, 0}, {1, 0}, {1, 0.5}}}, a.masks)
	require.Contains(t, a.call(200, "GET /api/cameras/hall/zones", "").Body.String(), `"lines":[],"masks":`+shape)
	text, err := os.ReadFile(a.file)
	require.NoError(t, err)
	require.Contains(t, string(text), "# old\n    masks:\n      tv:\n        points: [[0, 0], [1, 0], [1, 0.5]]\n    zones:")
	a.call(400, "PUT /api/cameras/hall/zones", `{"lines":`+shape+`}`)

	require.Contains(t, a.call(200, "PUT /api/cameras/hall/pause", `{"minutes": 30}`).Body.String(), `"pause_minutes":30`)
	require.Contains(t, a.call(200, "DELETE /api/cameras/hall/pause", "").Body.String(), `"pause_minutes":0`)
	a.call(400, "PUT /api/cameras/hall/pause", `{"minutes": 1e300}`)
}

// masked is a pipeline that notes its masks.
type masked struct {
	*watch.Pipeline
	masks *[]detect.Polygon
}

func (m masked) SetMasks(masks []detect.Polygon) { *m.masks = masks }
