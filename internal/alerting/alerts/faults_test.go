package alerts_test

import (
	"bufio"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
	"watchd/internal/testing/testcam"
)

// inOwnProcess returns a command that runs only the calling test, with WATCHD_TEST_STATE set.
func inOwnProcess(t *testing.T, state, settings string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "WATCHD_TEST_STATE="+state, "WATCHD_TEST_SETTINGS="+settings)
	return cmd
}

func TestKillsInTheMiddleOfWritesLoseNoEventAndNoAlert(t *testing.T) {
	t.Parallel()
	if state := os.Getenv("WATCHD_TEST_STATE"); state != "" {
		b := start(t, state, os.Getenv("WATCHD_TEST_SETTINGS"))
		events, _, err := b.Subscribe()
		require.NoError(t, err)
		for track := 10_000; track < 11_000; track++ { // new people, since the low IDs have gone to those restored
			b.report("fall", track)
			fmt.Println((<-events).ID)
		}
		return
	}
	receiver, state, random := newHook(t, nil), t.TempDir(), rand.New(rand.NewPCG(1, 2))
	settings := "receivers: {a: {webhook: '" + receiver.url + "'}}"
	receiver.status.Store(http.StatusServiceUnavailable)
	var told []int64
	for range 4 {
		cmd := inOwnProcess(t, state, settings)
		out, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		for lines, n := bufio.NewScanner(out), 0; lines.Scan(); n++ {
			var id int64
			_, err := fmt.Sscan(lines.Text(), &id)
			require.NoError(t, err, lines.Text())
			if told = append(told, id); n == 2 {
				time.AfterFunc(time.Duration(random.IntN(20_000))*time.Microsecond, func() { _ = cmd.Process.Kill() })
			}
		}
		require.ErrorContains(t, cmd.Wait(), "killed")
	}

	b := start(t, state, settings)
	receiver.status.Store(0)
	for _, id := range told {
		e, err := b.Event(id)
		require.NoError(t, err)
		require.True(t, e.Open && e.Snapshot)
		eventually(t, "every alert", func() bool {
			return slices.ContainsFunc(receiver.taken(), func(r request) bool { return r.Event.ID == id && r.Kind == notify.Raised })
		})
	}
	files, err := filepath.Glob(filepath.Join(state, "events", "*"))
	require.NoError(t, err)
	for _, file := range files {
		require.NotContains(t, file, "events/.", "an unfinished file")
		if strings.HasSuffix(file, ".mp4") {
			require.Len(t, testcam.Load(t, file), 3)
		}
	}

	eventually(t, "an empty queue", func() bool { return b.Status().Receivers[0].Waiting == 0 })
	b.stop()
	receiver.status.Store(http.StatusServiceUnavailable)
	require.Zero(t, start(t, state, settings).Status().Receivers[0].Waiting)
}

func TestAlertsGoOnWhileTheDiskTakesNoWrites(t *testing.T) {
	t.Parallel()
	state := os.Getenv("WATCHD_TEST_STATE")
	if state == "" { // the limit below holds for a whole process
		out, err := inOwnProcess(t, t.TempDir(), "").CombinedOutput()
		require.NoError(t, err, string(out))
		return
	}
	receiver := newHook(t, nil)
	settings := "receivers: {a: {webhook: '" + receiver.url + "'}}"
	b := start(t, state, settings)
	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Max: limit.Max}))
	b.report("fall", 1)
	id := receiver.await(notify.Raised).Event.ID
	require.Contains(t, strings.Join(b.Status().Warnings, "\n"), "saving events")
	require.Len(t, b.events(store.Filter{OnlyOpen: true}), 1)
	require.NoError(t, b.Acknowledge(id, "the page"))

	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	b.stop()
	e, err := start(t, state, settings).Event(id)
	require.NoError(t, err)
	require.Equal(t, "the page", e.AcknowledgedBy)
}

func TestADiskShortOfRoomCostsOldClipsAndSaysSo(t *testing.T) {
	t.Parallel()
	receiver := newHook(t, nil)
	b := start(t, t.TempDir(), "events: {min_free: 1000000TB}\nreceivers: {a: {webhook: '"+receiver.url+"'}}")
	require.Equal(t, "disk_low", receiver.nth(0).Event.Action)
	for track := 1; track <= 2; track++ {
		b.report("fall", track)
		_, exists := b.File(t.Context(), receiver.nth(track).Event.ID, store.Clip)
		require.True(t, exists)
	}
	events := b.events(store.Filter{Actions: []string{"fall"}})
	require.Equal(t, []bool{true, false}, []bool{events[0].Clip, events[1].Clip})
	require.Contains(t, b.Status().Warnings[0], "the oldest clips are being deleted")
}

func TestAnotherProgramsLockHoldsUpNoAlertAndLosesNoEvent(t *testing.T) {
	t.Parallel()
	receiver, state := newHook(t, nil), t.TempDir()
	settings := "receivers: {a: {webhook: '" + receiver.url + "'}}"
	b := start(t, state, settings)
	other, err := sql.Open("sqlite3", "file:"+filepath.Join(state, store.File)+"?_txlock=exclusive")
	require.NoError(t, err)
	defer other.Close()
	lock, err := other.Begin()
	require.NoError(t, err)
	const falls = 40 // if each waited for the lock, the last would outlast the test's patience
	for track := range falls {
		b.report("fall", track+1)
	}
	last := receiver.nth(falls - 1).Event.ID
	require.NoError(t, b.Acknowledge(last, "the page"))
	receiver.await(notify.Acknowledged)
	require.NoError(t, b.Pause(room, time.Hour, "Ana"))
	require.Contains(t, strings.Join(b.Status().Faults, "\n"), "locked")

	require.NoError(t, lock.Rollback())
	eventually(t, "the end of the fault", func() bool { s := b.Status(); return len(s.Faults)+s.Receivers[0].Waiting == 0 })
	b.stop()
	receiver.status.Store(http.StatusServiceUnavailable)
	b = start(t, state, settings)
	events := b.events(store.Filter{Actions: []string{"fall"}})
	require.Len(t, events, falls)
	require.Equal(t, "the page", events[0].AcknowledgedBy)
	require.Positive(t, b.Cameras()[0].PauseMinutes)
	require.Zero(t, b.Status().Receivers[0].Waiting)
}
