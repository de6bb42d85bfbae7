package e2e

import (
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
)

// smallDisk returns a folder on a file system of its own. To be allowed to mount one, the test runs
// again in namespaces of its own; the first run gets no folder, and has nothing more to do.
func smallDisk(t *testing.T) string {
	const inside = "WATCHD_TEST_DISK"
	if dir := os.Getenv(inside); dir != "" {
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=16m"); err != nil {
			t.Skip("cannot mount a small file system:", err)
		}
		return dir
	}
	program, err := build()
	require.NoError(t, err)
	if out, err := exec.Command("unshare", "-Urm", "mount", "-t", "tmpfs", "tmpfs", t.TempDir()).CombinedOutput(); err != nil {
		t.Skipf("cannot mount a small file system: %v: %s", err, out)
	}
	again := exec.Command("unshare", "-Urm", os.Args[0], "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), inside+"="+t.TempDir(), "WATCHD="+program, walkerFolder+"="+filepath.Dir(walker(t).path))
	out, err := again.CombinedOutput()
	require.NoError(t, err, string(out))
	return ""
}

// fillUp takes all the room that is left on a folder's disk.
func fillUp(t *testing.T, dir string) {
	filler, err := os.OpenFile(filepath.Join(dir, "filler"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	require.NoError(t, err)
	defer filler.Close()
	_, err = filler.Write(make([]byte, 16<<20))
	require.ErrorIs(t, err, syscall.ENOSPC)
}

func TestAFullDiskCostsOldClipsButNoAlertAndNoStart(t *testing.T) {
	t.Parallel()
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	phone, state := newInbox(t), filepath.Join(disk, "state")
	config := busyConfig(t) + phone.config + "events: {min_free: 1MB, clip_before: 1s, clip_after: 0s}\n"
	nextEvent := func() int64 {
		now := time.Now()
		return phone.await(t, "an alert", func(a notify.Alert) bool { return a.Event.Camera == "hall" && a.Event.Time.After(now) }).Event.ID
	}
	stored := func(d *daemon, id int64) (e store.Event) {
		d.get(fmt.Sprint("/api/events/", id), &e)
		return e
	}
	d := start(t, config, "--state", state)
	oldest := nextEvent()
	d.fetch(fmt.Sprint("/api/events/", nextEvent(), "/clip"), "")
	require.True(t, stored(d, oldest).Clip)
	require.NoError(t, d.stop())

	// The first time spends the reserve, and the second finds nothing left to give up.
	var events []int64
	for range 2 {
		fillUp(t, disk)
		d = start(t, config, "--state", state)
		events = append(events, nextEvent())
		fillUp(t, disk)
		require.Contains(t, string(d.fetch("/api/alerts", "")), "the oldest clips are being deleted")
		require.Contains(t, d.log(), "WARN disk: it is nearly full")
		require.False(t, stored(d, oldest).Clip)
		d.get("/healthz", new(any))
		require.NoError(t, d.stop())
	}
	phone.await(t, "word of the disk", func(a notify.Alert) bool { return a.Event.Action == "disk_low" })

	require.NoError(t, os.Remove(filepath.Join(disk, "filler")))
	d = start(t, config, "--state", state)
	for _, id := range []int64{oldest, events[0]} {
		require.Equal(t, id, stored(d, id).ID)
	}
	d.fetch(fmt.Sprint("/api/events/", nextEvent(), "/clip"), "")
	require.NotRegexp(t, damage, d.log())
}

func TestTheFirstStartAfterAnUpgradeNeedsNoRoomOnTheDisk(t *testing.T) {
	t.Parallel()
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	phone, state := newInbox(t), filepath.Join(disk, "state")
	require.NoError(t, os.CopyFS(state, os.DirFS(releasedState(t))))
	require.NoError(t, os.RemoveAll(filepath.Join(state, "events"))) // no clip is left to give up
	require.NoError(t, os.Mkdir(filepath.Join(state, "events"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(state, "admin.token"), []byte(rand.Text()), 0o600))
	fillUp(t, disk)

	d := start(t, busyConfig(t)+phone.config+"tls: {enabled: true}\n", "--state", state)
	phone.await(t, "an alert", func(a notify.Alert) bool { return a.Event.Camera == "hall" })
	anyCertificate := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	signIn := func(link string) (certificate []byte) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, link, nil)
		require.NoError(t, err)
		response, err := anyCertificate.RoundTrip(request)
		require.NoError(t, err)
		defer response.Body.Close()
		require.NotEmpty(t, response.Cookies())
		return response.TLS.PeerCertificates[0].Raw
	}
	accepted := signIn(d.link)
	require.NoFileExists(t, filepath.Join(state, "session.key"))
	require.NoFileExists(t, filepath.Join(state, "tls.crt"))

	require.NoError(t, os.Remove(filepath.Join(disk, "filler")))
	require.Eventually(t, func() bool { _, err := os.Stat(filepath.Join(state, "daemon.json")); return err == nil }, patience, 20*time.Millisecond)
	link, err := command(t, "token", "link", "--state", state).Output()
	require.NoError(t, err)
	require.FileExists(t, filepath.Join(state, "session.key"))
	require.Equal(t, accepted, signIn(strings.TrimSpace(string(link))))
	stored, err := tls.LoadX509KeyPair(filepath.Join(state, "tls.crt"), filepath.Join(state, "tls.key"))
	require.NoError(t, err)
	require.Equal(t, accepted, stored.Certificate[0])
}
