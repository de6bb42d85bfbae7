package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"watchd/internal/native/av"
	"watchd/internal/scene"
	"watchd/internal/testing/testcam"
)

var soakFor = flag.Duration("soak", 0, "how long TestSoak lasts; its memory is judged from a sixth of the way in")

const (
	soakCameras = 8
	// soakRound is how often a long soak drops a connection, changes its viewers and reloads twice.
	soakRound = 15 * time.Second
	// mostGrowth is of resident memory.
	mostGrowth = 0.05
)

// holdings are what a leak would pile up.
type holdings struct{ goroutines, descriptors, native, resident, heap float64 }

func (h holdings) String() string {
	return fmt.Sprintf("%.0f goroutines, %.0f descriptors, %.0f native objects, %.1f MB resident, of which Go's heap %.1f",
		h.goroutines, h.descriptors, h.native, h.resident/1e6, h.heap/1e6)
}

type soak struct {
	*daemon
	cameras []*testcam.Camera
	hook    string
	alerts  atomic.Int64
	dice    *rand.Rand
}

func soakClip(t *testing.T, s *scene.Scene, seconds float64) []av.Packet {
	path := filepath.Join(t.TempDir(), "clip.mp4")
	_, err := scene.Film(path, s.View(0, 320, 180), seconds, 12.5)
	require.NoError(t, err)
	return testcam.Load(t, path)
}

func startSoak(t *testing.T) *soak {
	s := &soak{dice: rand.New(rand.NewPCG(8, 8))}
	room := scene.New()
	room.Add(-1.5, 0.5, 90).WalkTo(0.3, 0.5).Fall(0).Stay(4).GetUp().Stay(2).WalkTo(1.5, 0).WalkTo(-1.5, 0.5).Face(90).Stay(3)
	seconds := room.Seconds()
	if *soakFor == 0 {
		seconds = 2 // all that there is time to play
	}
	falling, still := soakClip(t, room, seconds), soakClip(t, scene.New(), 2)
	for i := range soakCameras {
		s.cameras = append(s.cameras, testcam.Start(t, testcam.Options{Clip: [][]av.Packet{falling, still}[i%2]}))
	}
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close") // an idle connection would count as a leak
		if r.Method == http.MethodPost {
			s.alerts.Add(1)
		}
	}))
	t.Cleanup(hook.Close)
	s.hook = hook.URL
	s.daemon = start(t, s.settings(-1))
	return s
}

// settings returns the usual configuration, or one that differs in most things, and in one camera in each way.
func (s *soak) settings(change int) string {
	text := fmt.Sprintf("receivers: {nurse: {webhook: '%s/%d'}}\nevents: {max_size: 100MB}\ncameras:\n", s.hook, change)
	for i, camera := range s.cameras {
		name, more := fmt.Sprint("c", i), ""
		switch {
		case change < 0:
		case i == change:
			more = ", privacy: true"
		case i == (change+1)%soakCameras:
			name = "renamed"
		case i == (change+2)%soakCameras:
			more = ", adapt: false, zones: {door: {points: [[0, 0], [0.5, 0], [0.5, 1], [0, 1]], alert: enter}}"
		}
		text += fmt.Sprintf("  %s: {source: '%s'%s}\n", name, camera.URL(), more)
	}
	if change >= 0 {
		text += fmt.Sprintf("heartbeat: {url: '%s'}\nrules: {idle: {when: nobody, for: 1h}}\n", s.hook)
	}
	return text
}

// watchFallback joins a camera over a WebSocket, and returns once something arrives.
func (d *daemon) watchFallback(camera string) (leave func()) {
	options := websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + d.token}}}
	conn, _, err := websocket.Dial(d.Context(), d.url+"/api/cameras/"+camera+"/mp4", &options) //nolint:bodyclose // the connection owns it
	require.NoError(d, err)
	conn.SetReadLimit(-1)
	_, _, err = conn.Read(d.Context())
	require.NoError(d, err)
	go func() {
		for err := error(nil); err == nil; {
			_, _, err = conn.Read(d.Context())
		}
	}()
	return func() { _ = conn.CloseNow() }
}

func (s *soak) awaitAll(what string, wanted func(status) bool) {
	for i := range soakCameras {
		s.await(fmt.Sprint("c", i), what, wanted)
	}
}

// round does one of everything, and ends on the usual configuration. Some viewers are on cameras that it restarts.
func (s *soak) round(linger time.Duration) {
	pick := func() int { return s.dice.IntN(soakCameras) }
	changed, dropped := pick(), s.cameras[pick()]
	viewers := []func(){s.watch(fmt.Sprint("c", pick())), s.watchFallback(fmt.Sprint("c", pick())), s.watchFallback(fmt.Sprint("c", changed))}
	if linger > 0 {
		viewers = append(viewers, s.watch(fmt.Sprint("c", changed)))
	}
	dropped.Unplug()
	time.Sleep(linger)
	dropped.Plug()
	s.edit(s.settings(changed), true)
	time.Sleep(linger)
	for _, leave := range viewers {
		leave()
	}
	s.edit(s.settings(-1), linger == 0)
	s.awaitAll("video", online)
}

func (s *soak) holdings() (h holdings) {
	http.DefaultClient.CloseIdleConnections()
	for line := range strings.Lines(string(s.fetch("/metrics", ""))) {
		fields := strings.Fields(line)
		name, _, _ := strings.Cut(fields[0], "{")
		sum := map[string]*float64{
			"go_goroutines": &h.goroutines, "process_open_fds": &h.descriptors,
			"watchd_native_objects": &h.native, "process_resident_memory_bytes": &h.resident, "go_memstats_heap_inuse_bytes": &h.heap,
		}[name]
		if sum != nil {
			value, err := strconv.ParseFloat(fields[len(fields)-1], 64)
			require.NoError(s, err)
			*sum += value
		}
	}
	require.NotZero(s, min(h.goroutines, h.descriptors, h.native, h.resident), "a metric is missing: %v", h)
	return h
}

// least leaves out what a clip or an alert holds for a moment.
func (s *soak) least() holdings {
	least := s.holdings()
	for range 4 {
		time.Sleep(50 * time.Millisecond)
		h := s.holdings()
		least = holdings{min(h.goroutines, least.goroutines), min(h.descriptors, least.descriptors), min(h.native, least.native), h.resident, h.heap}
	}
	return least
}

func (s *soak) openFiles() (files []string) {
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", s.process.Pid))
	for _, link := range links {
		file, _ := os.Readlink(link) // it may have been closed since
		files = append(files, filepath.Base(file))
	}
	return files
}

// TestSoak is one round, unless -soak makes it long enough to judge memory.
func TestSoak(t *testing.T) {
	t.Parallel()
	s := startSoak(t)
	s.awaitAll("video", online)
	first := s.least()
	t.Log("at the start:", first)

	// Memory swings with each job and collection, so each end is the median of a stretch.
	settled, stretch := *soakFor/6, *soakFor/12
	var early, late []float64
	began, rounds, minute := time.Now(), 0, time.Minute
	for ; rounds == 0 || time.Since(began) < *soakFor; rounds++ {
		s.round(min(*soakFor, soakRound/4))
		for time.Since(began) < min(*soakFor, time.Duration(rounds+1)*soakRound) || len(late) == 0 && time.Since(began) >= *soakFor {
			h, age := s.holdings(), time.Since(began)
			if age > *soakFor-stretch {
				late = append(late, h.resident)
			} else if age > settled && age < settled+stretch {
				early = append(early, h.resident)
			}
			time.Sleep(min(*soakFor, time.Second))
		}
		if age := time.Since(began); age >= minute {
			t.Logf("minute %.0f: %v; %d rounds, %d alerts", age.Minutes(), s.holdings(), rounds+1, s.alerts.Load())
			minute = age.Truncate(time.Minute) + time.Minute
		}
	}

	s.awaitAll("the viewers to go", func(c status) bool { return c.Viewers == 0 })
	last := s.least()
	returned := func() bool {
		return last.goroutines <= first.goroutines && last.descriptors <= first.descriptors && last.native <= first.native
	}
	for deadline := time.Now().Add(patience); !returned() && time.Now().Before(deadline); {
		last = s.least()
	}
	t.Log("at the end:", last)
	assert.True(t, returned(), "it began with %v, and now has open: %s", first, s.openFiles())
	if *soakFor > 0 {
		require.NotEmpty(t, early, "the soak is too short to judge memory")
		growth := median(late)/median(early) - 1
		t.Logf("resident memory: %.1f MB after %v, and %.1f MB at the end: %+.1f%%", median(early)/1e6, settled, median(late)/1e6, 100*growth)
		assert.Less(t, growth, mostGrowth)
		assert.Contains(t, s.log(), "Someone has fallen")
		assert.NotZero(t, s.alerts.Load())
	}
}
