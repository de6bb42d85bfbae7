package e2e

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"image/jpeg"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
	"watchd/internal/datafile"
	"watchd/internal/live/learning"
	"watchd/internal/scene"
	"watchd/internal/testing/testcam"
	"watchd/recognize"
)

var (
	kills    = flag.Int("kills", 3, "how many times to kill the daemon while it writes")
	killSeed = flag.Uint64("kill-seed", 1, "the seed of the moments at which it is killed")
)

// filmWalker returns a small video of one figure who walks to and fro. Its folder may hold it already.
var filmWalker = sync.OnceValues(func() (string, error) {
	path := filepath.Join(cmp.Or(os.Getenv(walkerFolder), scratch), "walker.mp4")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	s := scene.New()
	s.Add(-1.2, 0.5, 90).WalkTo(1.2, 0.5).WalkTo(-1.2, 0.5).Face(90)
	_, err := scene.Film(path, s.View(0, 320, 180), s.Seconds(), 12.5)
	return path, err
})

const walkerFolder = "WATCHD_TEST_FILMS"

func walker(t testing.TB) film {
	path, err := filmWalker()
	require.NoError(t, err)
	return film{path: path}
}

// busyConfig has a camera that raises an event in each of the frames of its first second or two.
func busyConfig(t testing.TB) string {
	config := smallModel(t) + walker(t).config() + "rules:\n"
	for i := range 12 {
		config += fmt.Sprintf("  stays %d: {when: loiter, for: %dms, cooldown: 0s}\n", i, 100+80*i)
	}
	return config + "  walks: {action: walk, for: 100ms, cooldown: 0s}\n  falls: {action: lie, for: 100ms, cooldown: 0s}\n"
}

// promises is what a daemon has said that it has, in replies. Its alerts are in an inbox.
type promises struct {
	listed   map[int64]bool // events
	verdicts map[int64]bool
	lessons  map[int64]bool // false once undone
	version  int
}

// send is call for a daemon that may refuse, or be killed meanwhile. It reports whether a whole, good reply came.
func (d *daemon) send(method, path, body string) (ok bool, reply []byte) {
	request, _ := http.NewRequestWithContext(d.Context(), method, d.url+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+d.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false, nil
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	return err == nil && response.StatusCode < http.StatusMultipleChoices, reply
}

// try is send for JSON.
func (d *daemon) try(method, path, body string, reply any) bool {
	ok, text := d.send(method, path, body)
	return ok && (reply == nil || json.Unmarshal(text, reply) == nil)
}

// changeEvents gives verdicts until the daemon is gone. It keeps off the events that changeModels marks.
func (p *promises) changeEvents(d *daemon) {
	for events := []store.Event{}; d.try(http.MethodGet, "/api/events?action=loiter&limit=5", "", &events); time.Sleep(20 * time.Millisecond) {
		for _, e := range events {
			p.listed[e.ID] = true
			if !p.verdicts[e.ID] && d.try(http.MethodPut, fmt.Sprint("/api/events/", e.ID, "/verdict"), `{"verdict": "right"}`, nil) {
				p.verdicts[e.ID] = true
			}
		}
	}
}

// changeModels teaches, undoes, resets and rolls back until the daemon is gone.
func (p *promises) changeModels(d *daemon, random *rand.Rand) {
	for cameras := []learning.Status{}; d.try(http.MethodGet, "/api/learning", "", &cameras); time.Sleep(30 * time.Millisecond) {
		p.version = cameras[0].Version
		var (
			lessons []learning.Lesson
			events  []store.Event
			lesson  learning.Lesson
		)
		switch choice := random.IntN(4); {
		case choice == 0:
			d.try(http.MethodPost, "/api/cameras/hall/model/reset", "", nil)
		case choice == 1:
			d.try(http.MethodPost, "/api/cameras/hall/model/rollback", fmt.Sprintf(`{"version": %d}`, p.version-1), nil)
		case !d.try(http.MethodGet, "/api/lessons", "", &lessons):
		case len(lessons) > 0:
			delete(p.lessons, lessons[0].ID) // either outcome is right until the reply
			if d.try(http.MethodDelete, fmt.Sprint("/api/lessons/", lessons[0].ID), "", nil) {
				p.lessons[lessons[0].ID] = false
			}
		case d.try(http.MethodGet, "/api/events?action=walk&limit=1", "", &events) && len(events) > 0:
			if d.try(http.MethodPost, fmt.Sprint("/api/events/", events[0].ID, "/mark"), `{"right": true}`, &lesson) {
				p.lessons[lesson.ID] = true
			}
		}
	}
}

// check holds a restarted daemon to what was promised before.
func (p *promises) check(d *daemon) {
	var (
		cameras []learning.Status
		lessons []learning.Lesson
	)
	d.get("/api/learning", &cameras)
	require.GreaterOrEqual(d, cameras[0].Version, p.version)
	d.get("/api/lessons", &lessons)
	for id, kept := range p.lessons {
		require.Equal(d, kept, slices.ContainsFunc(lessons, func(l learning.Lesson) bool { return l.ID == id }), "lesson %d", id)
	}
	require.NotRegexp(d, damage, d.log())
}

// openAll opens each file in a state folder that is new since the last call, and counts those left unfinished.
func openAll(t testing.TB, state string, opened map[string]time.Time) (unfinished int) {
	require.NoError(t, filepath.WalkDir(state, func(path string, entry fs.DirEntry, err error) error {
		require.NoError(t, err)
		info, err := entry.Info()
		if err != nil || entry.IsDir() || opened[path].Equal(info.ModTime()) {
			return err
		}
		opened[path] = info.ModTime()
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		switch kind := filepath.Ext(path); {
		case entry.Name()[0] == '.':
			unfinished++
		case kind == ".mp4":
			require.NotEmpty(t, testcam.Load(t, path), path)
		case kind == ".jpg":
			_, err = jpeg.Decode(bytes.NewReader(data))
		case kind == ".json":
			err = json.Unmarshal(data, new(any))
		case kind == ".model":
			_, err = recognize.Load(path)
		case strings.Contains(path, "/learning/lessons/"), strings.Contains(path, "/learning/events/"), strings.Contains(path, "/learning/falls/"):
			err = datafile.Lesson.Decode(data, &struct{}{})
		}
		require.NoError(t, err, path)
		return nil
	}))
	return unfinished
}

// A kill stands in for the power failing. It cannot show a missing fsync, since the kernel lives on.
func TestKillsWhileWritingLoseNothingAcknowledged(t *testing.T) {
	t.Parallel()
	phone, state, random := newInbox(t), t.TempDir(), rand.New(rand.NewPCG(*killSeed, 17))
	config := busyConfig(t) + phone.config + "events: {clip_before: 1s, clip_after: 0s}\n"
	p := promises{listed: map[int64]bool{}, verdicts: map[int64]bool{}, lessons: map[int64]bool{}}
	opened, unfinished := map[string]time.Time{}, 0
	for round := range *kills {
		if round%4 == 0 { // a further kill, during the start
			cmd := command(t, "run", "--config", writeFile(t, "c.yaml", config), "--state", state, "--listen", "127.0.0.1:0")
			require.NoError(t, cmd.Start())
			time.Sleep(time.Duration(random.Int64N(int64(400 * time.Millisecond))))
			require.NoError(t, cmd.Process.Kill())
			require.ErrorContains(t, cmd.Wait(), "killed")
		}
		began := time.Now()
		d := start(t, config, "--state", state)
		p.check(d)
		phone.await(t, "an event", func(a notify.Alert) bool { return a.Event.Time.After(began) })
		var clients sync.WaitGroup
		clients.Go(func() { p.changeEvents(d) })
		choices := rand.New(rand.NewPCG(random.Uint64(), 0))
		clients.Go(func() { p.changeModels(d, choices) })
		time.Sleep(time.Duration(random.Int64N(int64(800 * time.Millisecond))))
		d.kill()
		clients.Wait()
		require.NotRegexp(t, damage, d.log())
		unfinished += openAll(t, state, opened)
	}

	d := start(t, config, "--state", state)
	p.check(d)
	for id := range p.listed {
		phone.await(t, "an alert for every event", func(a notify.Alert) bool { return a.Event.ID == id })
	}
	told := maps.Clone(p.listed)
	for _, alert := range phone.taken() {
		told[alert.Event.ID] = true
	}
	for id := range told {
		var e store.Event
		d.get(fmt.Sprint("/api/events/", id), &e)
		require.True(t, e.Snapshot, "the snapshot of event %d", id)
		require.True(t, e.Verdict == "right" || !p.verdicts[id], "the verdict on event %d", id)
	}
	require.NoError(t, d.stop())
	require.Zero(t, openAll(t, state, map[string]time.Time{}), "unfinished files are swept")
	db, err := sql.Open("sqlite3", filepath.Join(state, store.File))
	require.NoError(t, err)
	defer db.Close()
	var integrity string
	require.NoError(t, db.QueryRow("PRAGMA integrity_check").Scan(&integrity))
	require.Equal(t, "ok", integrity)
	t.Logf("%d kills: %d events, %d verdicts, %d lessons and %d models were promised; %d files were opened, and %d were cut off in mid-write",
		*kills, len(told), len(p.verdicts), len(p.lessons), p.version, len(opened)-unfinished, unfinished)
}
