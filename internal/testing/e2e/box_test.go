package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/alerts"
	"watchd/internal/alerting/notify"
	"watchd/internal/alerting/store"
)

// walkingConfig has a camera that raises an event as soon as it sees someone.
func walkingConfig(t testing.TB) string {
	return smallModel(t) + walker(t).config() + "rules: {seen: {when: loiter, for: 100ms}}\n"
}

func fromCamera(a notify.Alert) bool { return a.Event.Rule == "seen" }

func saying(text string) func(notify.Alert) bool {
	return func(a notify.Alert) bool { return a.Event.Action == "box_fault" && strings.Contains(a.Message, text) }
}

// awaitFault waits until the box's faults mention a text, or no longer do.
func (d *daemon) awaitFault(text string, present bool) {
	d.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		var status alerts.Status
		if d.get("/api/alerts", &status); strings.Contains(strings.Join(status.Faults, "\n"), text) == present {
			return
		}
		require.True(d, time.Now().Before(deadline), "%q in %q", text, status.Faults)
	}
}

func TestDamagedFilesStopNoStartAndAreToldOfOnce(t *testing.T) {
	t.Parallel()
	phone, state := newInbox(t), releasedState(t)
	names := []string{store.File, "identity.json", "tokens.json", "session.key", "admin.token"}
	for _, name := range names {
		require.NoError(t, os.WriteFile(filepath.Join(state, name), nil, 0o600))
	}
	d := start(t, walkingConfig(t)+phone.config, "--state", state)
	phone.await(t, "an alert", fromCamera)
	for _, name := range names {
		phone.await(t, name, saying(name+".damaged-"))
	}
	require.NoError(t, d.stop())

	d = start(t, walkingConfig(t)+phone.config, "--state", state)
	d.awaitFault("tokens.json: it was damaged", true)
	aside, _ := filepath.Glob(filepath.Join(state, "*.damaged-*"))
	require.Len(t, aside, len(names))
	for _, path := range aside {
		require.NoError(t, os.Remove(path))
	}
	d.awaitFault("damaged", false)
	var told []store.Event
	d.get("/api/events?action=box_fault", &told)
	require.Len(t, told, len(names))
}

func TestAReadOnlyDiskStopsNoStartAndLosesNothingOnceItIsMended(t *testing.T) {
	t.Parallel()
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	phone, state := newInbox(t), filepath.Join(disk, "state")
	require.NoError(t, os.CopyFS(state, os.DirFS(releasedState(t))))
	require.NoError(t, os.WriteFile(filepath.Join(state, "admin.token"), []byte("a-token-of-my-own-choosing"), 0o600))
	require.NoError(t, syscall.Mount("", disk, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	d := start(t, walkingConfig(t)+phone.config+"events: {keep: 36500d, min_free: 1MB}", "--state", state)
	raised := fmt.Sprint("/api/events/", phone.await(t, "an alert", fromCamera).Event.ID)
	phone.await(t, "word of the disk", saying("cannot write"))
	d.awaitFault("read-only file system", true)
	d.fetch("/api/events/1798901014749/clip", "")
	d.call(http.MethodPost, "/api/events/1798900997707/acknowledge", "", http.StatusOK)

	require.NoError(t, syscall.Mount("", disk, "", syscall.MS_REMOUNT, ""))
	for _, subject := range []string{"saving events", "state folder", "IDs", "tokens"} {
		d.awaitFault(subject+": ", false)
	}
	require.NoError(t, d.stop())
	d = start(t, releasedConfig(t), "--state", state)
	d.fetch(raised, "")
	require.Contains(t, string(d.fetch("/api/events/1798900997707", "")), `"acknowledged_by":"admin"`)
}

func TestAMissingSecretPutsOnlyItsOwnerOutOfUseUntilItIsBack(t *testing.T) {
	t.Parallel()
	phone, carer, secret := newInbox(t), newInbox(t), filepath.Join(t.TempDir(), "secret")
	address := func(in *inbox) string { return strings.Split(in.config, `"`)[1] }
	config := smallModel(t) + fmt.Sprintf(`rules: {seen: {when: loiter, for: 100ms}}
heartbeat: {url: {env: WATCHD_TEST_UNSET}}
receivers: {phone: {webhook: %q}, carer: {webhook: %q, token: {file: %s}}}
cameras:
  hall: {source: %q}
  yard: {source: 'rtsp://127.0.0.1:1/', username: me, password: {file: %[3]s}}
`, address(phone), address(carer), secret, walker(t).path)
	d := start(t, config)
	raised := phone.await(t, "an alert", fromCamera)
	phone.await(t, "word of the secrets", saying("heartbeat.url, receivers.carer.token, cameras.yard.password"))
	d.awaitFault("config.yaml:4: receivers.carer.token: open "+secret, true)
	d.edit(config+"name: edited\n", true)
	require.Empty(t, carer.taken())
	require.Error(t, command(t, "check", "--config", d.config).Run())

	require.NoError(t, os.WriteFile(secret, []byte("hunter-two"), 0o600))
	require.NoError(t, d.process.Signal(syscall.SIGHUP))
	require.Equal(t, raised.ID, carer.await(t, "the alert that waited", fromCamera).ID)
	d.awaitFault("carer", false)
	d.fetch("/api/cameras/yard", "")
}

func TestAFullOrClosedOutputHoldsUpNoAlert(t *testing.T) {
	t.Parallel()
	for _, closed := range []bool{false, true} {
		reader, writer, err := os.Pipe()
		require.NoError(t, err)
		defer reader.Close()
		require.NoError(t, writer.SetWriteDeadline(time.Now().Add(200*time.Millisecond)))
		_, err = writer.Write(make([]byte, 4<<20))
		require.ErrorIs(t, err, os.ErrDeadlineExceeded)
		if closed {
			require.NoError(t, reader.Close())
		}
		phone := newInbox(t)
		cmd := command(t, "run", "--listen", "127.0.0.1:0", "--state", t.TempDir(), "--config", writeFile(t, "c.yaml", walkingConfig(t)+phone.config))
		cmd.Stdout, cmd.Stderr = writer, writer
		require.NoError(t, cmd.Start())
		t.Cleanup(func() { _ = cmd.Process.Kill() })
		require.NoError(t, writer.Close())
		phone.await(t, "an alert", fromCamera)
		require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
		require.NoError(t, cmd.Wait())
	}
}

func TestAnEditThatCheckRefusesStopsNoCamera(t *testing.T) {
	t.Parallel()
	hall := patternCamera(t, nil)
	const camera = "cameras: {hall: {source: '%s'}}\n"
	good := fmt.Sprintf(camera, hall.URL())
	d := start(t, good)
	d.await("hall", "video", online)
	for _, bad := range []string{
		fmt.Sprintf(camera, strings.Replace(hall.URL(), "://", ":/", 1)),
		fmt.Sprintf(camera, strings.Replace(hall.URL(), "://", "//", 1)),
		fmt.Sprintf(camera, "misspelt.mp4"),
		fmt.Sprintf(camera, writeFile(t, "notes.mp4", "no video")),
		fmt.Sprintf(camera, hall.URL()+"', substream: 'misspelt.mp4"),
		good + "tls: {certificate: absent.crt, key: absent.key}",
	} {
		d.save(bad)
		require.NoError(t, d.process.Signal(syscall.SIGHUP))
		require.Error(t, command(t, "check", "--config", d.config).Run(), bad)
		d.awaitFault("keeping the last good configuration", true)
		d.edit(good, true)
		d.awaitFault("keeping the last good configuration", false)
	}
	require.Equal(t, 1, hall.Plays())
}
