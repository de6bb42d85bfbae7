package e2e

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
	"watchd/internal/live/learning"
	"watchd/internal/web/access"
)

const released = "testdata/released"

// releasedState returns a copy of the state folder that the first release wrote.
func releasedState(t testing.TB) string {
	state := t.TempDir()
	require.NoError(t, os.CopyFS(state, os.DirFS(filepath.Join(released, "state"))))
	require.NoError(t, os.Remove(filepath.Join(state, "daemon.json"))) // it would send commands to a port that is not the test's
	return state
}

// smallModel is a line of configuration for a model that knows fall, lie and walk, and is quick to write.
func smallModel(t testing.TB) string {
	path, err := filepath.Abs(filepath.Join(released, "base.model"))
	require.NoError(t, err)
	return fmt.Sprintf("model: %q\n", path)
}

func releasedConfig(t testing.TB) string {
	return smallModel(t) + `time_zone: UTC
events: {keep: 36500d}
cameras:
  front: {source: absent.mp4}
  side: {source: absent.mp4, learn_from: front}
`
}

// inbox is a webhook that keeps what it is sent.
type inbox struct {
	config, url string

	mu     sync.Mutex
	alerts []notify.Alert
}

func newInbox(t testing.TB) *inbox {
	in := &inbox{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var alert notify.Alert
		if json.NewDecoder(r.Body).Decode(&alert) != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		in.mu.Lock()
		defer in.mu.Unlock()
		in.alerts = append(in.alerts, alert)
	}))
	t.Cleanup(server.Close)
	in.url = server.URL
	in.config = fmt.Sprintf("receivers: {phone: {webhook: %q}}\n", server.URL)
	return in
}

func (in *inbox) taken() []notify.Alert {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.alerts)
}

// await returns the first alert that is as wanted.
func (in *inbox) await(t testing.TB, what string, wanted func(notify.Alert) bool) notify.Alert {
	t.Helper()
	require.Eventually(t, func() bool { return slices.ContainsFunc(in.taken(), wanted) }, patience, 5*time.Millisecond, what)
	alerts := in.taken()
	return alerts[slices.IndexFunc(alerts, wanted)]
}

// damage matches what the log says of a stored file that cannot be read.
const damage = `going on without|building the model again|ERROR`

func TestWhatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	var want struct {
		Events         []store.Event
		Lessons        []learning.Lesson
		History        []learning.Version
		Pairs, Waiting int
		SHA256         map[string]string
	}
	replies, err := os.ReadFile(filepath.Join(released, "replies.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(replies, &want))
	phone := newInbox(t)
	left, _ := access.Dial(filepath.Join(released, "state")) // it only reads, and fails only at the admin token
	require.Equal(t, "http://127.0.0.1:34373", left.URL)
	d := start(t, releasedConfig(t)+phone.config, "--state", releasedState(t))

	var (
		events  []store.Event
		lessons []learning.Lesson
		cameras []learning.Status
	)
	d.get("/api/events?action=fall&action=down", &events)
	d.get("/api/lessons", &lessons)
	d.get("/api/learning", &cameras)
	require.Len(t, events, len(want.Events))
	for i, e := range events {
		e.Repeats = want.Events[i].Repeats // an open fall goes on repeating
		want.Events[i].CameraID = want.Events[i].Camera
		require.Equal(t, want.Events[i], e)
	}
	require.Equal(t, want.Lessons, lessons)
	require.Equal(t, want.History, cameras[1].History)
	require.Equal(t, want.Pairs, cameras[1].Bridge.Pairs)
	require.True(t, cameras[1].Bridge.InUse)
	for path, sum := range want.SHA256 {
		require.Equal(t, sum, fmt.Sprintf("%x", sha256.Sum256(d.fetch(path, ""))), path)
	}
	require.Eventually(t, func() bool { return len(phone.taken()) >= want.Waiting }, patience, 10*time.Millisecond, "the alerts that waited")
	d.call(http.MethodPost, "/api/events/1798901014749/mark", `{"right": false}`, http.StatusCreated)
	d.call(http.MethodPost, "/api/cameras/side/model/rollback", `{"version": 4}`, http.StatusOK)
	require.NotRegexp(t, damage, d.log())
	d.token = "CNJKYL2GO472J4SYDYMMF47NQP" // the one in tokens.json
	d.call(http.MethodGet, "/api/events", "", http.StatusOK)
	d.call(http.MethodGet, "/api/tokens", "", http.StatusForbidden)
}

// contents returns the checksum of every file in a folder.
func contents(t testing.TB, dir string) map[string]uint32 {
	files := map[string]uint32{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		files[path] = crc32.ChecksumIEEE(data)
		return err
	}))
	return files
}

func TestANewerFormatOfAnyFileStopsTheStartAndNothingChanges(t *testing.T) {
	t.Parallel()
	refuses := func(t *testing.T, state, name string) {
		require.NoError(t, os.WriteFile(filepath.Join(state, "learning", ".history123456789"), []byte("unfinished"), 0o600))
		before := contents(t, state)
		out, err := command(t, "run", "--config", writeFile(t, "c.yaml", releasedConfig(t)), "--state", state, "--listen", "127.0.0.1:0").CombinedOutput()
		require.EqualError(t, err, "exit status 1")
		require.Regexp(t, "^watchd: .*"+name+`.* format 99, and this watchd reads format \d+;`+" upgrade watchd\n$", string(out))
		require.Equal(t, before, contents(t, state))
	}
	for _, name := range []string{
		"cameras/side/history", "cameras/side/5.model", "cameras/side/memory", "cameras/side/pairs", "lessons/1798900997194", "events/1798901014749",
	} {
		t.Run(name, func(t *testing.T) {
			state := releasedState(t)
			path := filepath.Join(state, learning.Folder, name)
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(path, bytes.Replace(data, []byte(" 1\n"), []byte(" 99\n"), 1), 0o600))
			refuses(t, state, name)
		})
	}
	for _, name := range []string{"tokens.json", "identity.json"} {
		t.Run(name, func(t *testing.T) {
			state := releasedState(t)
			require.NoError(t, os.WriteFile(filepath.Join(state, name), []byte(`{"format": 99}`), 0o600))
			refuses(t, state, name)
		})
	}
	t.Run(store.File, func(t *testing.T) {
		state, crashed := releasedState(t), t.TempDir()
		db, err := sql.Open("sqlite3", filepath.Join(state, store.File))
		require.NoError(t, err)
		_, err = db.Exec("PRAGMA user_version=99")
		require.NoError(t, err)
		require.FileExists(t, filepath.Join(state, store.File+"-wal"))
		require.NoError(t, os.CopyFS(crashed, os.DirFS(state))) // the new version is only in the log
		require.NoError(t, db.Close())
		refuses(t, state, store.File)
		refuses(t, crashed, store.File)
	})
}

func TestFilesPastTheirLimitsAreRefusedByName(t *testing.T) {
	t.Parallel()
	huge := writeFile(t, "huge", "")
	require.NoError(t, os.Truncate(huge, 1<<40)) // it takes no room, and could not be read in a test's time
	const hall = "cameras: {hall: {source: 'rtsp://127.0.0.1:1/'"
	for config, want := range map[string]string{
		huge: "a configuration may be at most 1 MiB",
		writeFile(t, "c.yaml", hall+"}}\nmodel: "+huge):       "larger than the limit of 256 MiB",
		writeFile(t, "c.yaml", hall+", model: "+huge+"}}"):    "larger than the limit of 256 MiB",
		writeFile(t, "c.yaml", hall+", detector: "+huge+"}}"): "larger than the limit of 256 MiB",
	} {
		out, err := command(t, "check", "--config", config).CombinedOutput()
		require.EqualError(t, err, "exit status 1")
		require.Regexp(t, "^watchd: .*huge: "+want+"\n$", string(out))
	}
}
