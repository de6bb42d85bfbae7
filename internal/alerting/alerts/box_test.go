package alerts_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"watchd/detect"
	"watchd/internal/alerting/alerts"
	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
	"watchd/internal/config"
	"watchd/internal/live/sight"
	"watchd/internal/native/av"
	"watchd/internal/testing/testcam"
	"watchd/watch"
)

// patience is generous, because a loaded machine must not fail a test.
const patience = 30 * time.Second

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	require.Eventually(t, done, patience, 10*time.Millisecond, what)
}

// box is a running hub with the camera "Mum's room", whose pipeline the test plays.
type box struct {
	testing.TB
	*alerts.Hub
	camera    *alerts.Camera
	online    atomic.Bool
	stop      func()
	confirmed sync.Map // what Changed last said, by event
}

const room = "Mum's room"

func start(t testing.TB, state, settings string) *box {
	if !strings.HasPrefix(settings, "cameras:") {
		settings = withRoom + settings
	}
	cfg, err := config.Parse("c.yaml", []byte("name: flat 2\n"+settings))
	require.NoError(t, err)
	cfg.StateDir, cfg.Events.ClipAfter = state, new(config.Duration(0))
	hub, err := alerts.Open(cfg, zap.NewNop(), func(text string) string { return text })
	require.NoError(t, err)
	b := &box{TB: t, Hub: hub, camera: hub.Camera(room)}
	b.online.Store(true)
	hub.Changed = func(e store.Event, confirmed bool) { b.confirmed.Store(e.ID, confirmed) }
	b.camera.Attach(b.feed, watch.New(nil, nil))
	for _, p := range testcam.Generate(t, av.H264, 3, 112, 64) {
		b.camera.Packet(p)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { hub.Run(ctx, b.online.Load) })
	b.stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		require.NoError(t, hub.Close())
	})
	t.Cleanup(b.stop)
	return b
}

func (b *box) feed() sight.Feed { return sight.Feed{Online: b.online.Load()} }

// report plays a frame in which the pipeline raises an event.
func (b *box) report(action string, track int) {
	person := watch.Person{Track: detect.Track{ID: track, Box: detect.Box{X: 20, Y: 40, W: 50, H: 20}}, State: detect.OnFloor, Action: "lie"}
	b.camera.Result(&watch.Result{
		Frame: testcam.Picture(2, 112, 64), People: []watch.Person{person}, Events: []watch.Event{{Action: action, Track: track, Box: person.Box}},
	}, testcam.Picture(2, 112, 64), nil)
}

func (b *box) events(f store.Filter) []store.Event {
	events, err := b.Events(f)
	require.NoError(b, err)
	return events
}

// hook is a web server that keeps the requests which it takes.
type hook struct {
	testing.TB
	url    string
	status atomic.Int32 // to refuse with

	mu       sync.Mutex
	requests []request
}

type request struct {
	*http.Request
	body []byte
	notify.Alert
}

func newHook(t testing.TB, first func(http.ResponseWriter, request) (handled bool)) *hook {
	h := &hook{TB: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got := request{Request: r}
		got.body, _ = io.ReadAll(r.Body)
		_ = json.Unmarshal(got.body, &got.Alert)
		if status := h.status.Load(); status != 0 {
			w.WriteHeader(int(status))
		} else if first == nil || !first(w, got) {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.requests = append(h.requests, got)
		}
	}))
	t.Cleanup(server.Close)
	h.url = server.URL
	return h
}

func (h *hook) taken() []request {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.requests)
}

// nth waits for a request, counted from 0.
func (h *hook) nth(n int) request {
	h.Helper()
	eventually(h, "a request", func() bool { return len(h.taken()) > n })
	return h.taken()[n]
}

// await waits for the first alert of a kind.
func (h *hook) await(kind string) request {
	h.Helper()
	for n := 0; ; n++ {
		if r := h.nth(n); r.Kind == kind {
			return r
		}
	}
}
