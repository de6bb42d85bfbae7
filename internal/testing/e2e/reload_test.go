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

	"watchd/internal/alerting/clips"
	"watchd/internal/alerting/notify"
	"watchd/internal/native/av"
	"watchd/internal/testing/testcam"
)

// awaitLog waits until the log holds some text, past a length that it had.
func (d *daemon) awaitLog(past int, text string) {
	d.Helper()
	require.Eventually(d, func() bool { return strings.Contains(d.log()[past:], text) }, patience, 20*time.Millisecond, text)
}

func (d *daemon) save(text string) {
	d.Helper()
	require.NoError(d, os.WriteFile(d.config, []byte(text), 0o600))
}

// edit saves a configuration, with or without SIGHUP, and waits until it is in force.
func (d *daemon) edit(text string, hangUp bool) {
	d.Helper()
	past := len(d.log())
	if d.save(text); hangUp {
		require.NoError(d, d.process.Signal(syscall.SIGHUP))
	}
	d.awaitLog(past, "applied "+d.config)
}

func patternCamera(t *testing.T, login *testcam.Login) *testcam.Camera {
	return testcam.Start(t, testcam.Options{Clip: testcam.Generate(t, av.H264, 30, 160, 96), Login: login})
}

func TestABadEditChangesNothingAndShowsUntilItIsMended(t *testing.T) {
	t.Parallel()
	hall, yard := patternCamera(t, nil), patternCamera(t, nil)
	// The second look takes the test pattern for a room that is turned sideways.
	good := fmt.Sprintf("second_look: off\ncameras:\n  hall:\n    source: %s\n", hall.URL())
	withYard := fmt.Sprintf("%s  yard:\n    source: %s\n", good, yard.URL())
	d := start(t, good)
	b := newBrowser(t)
	b.open(d.link)
	b.awaitState("Live")
	evaluate[bool](b, `Boolean(window.playing = document.querySelector("video").srcObject)`)

	const cause = `config.yaml:7: cameras.yard: unknown key "privcy"; did you mean "privacy"?`
	d.save(withYard + "    privcy: true\n")
	b.awaitText("#configuration", cause)
	b.screenshot("bad-edit")
	require.Contains(t, d.log(), cause)

	d.save(withYard + "  attic: {source: /dev/video-unplugged, model: <b>.model}\n")
	require.NoError(t, d.process.Signal(syscall.SIGHUP))
	b.awaitText("#configuration", "<b>.model: no such file")
	require.Zero(t, yard.Plays(), "a part of a bad edit was applied")

	// The flags go on overriding listen and state_dir.
	d.edit(withYard+"listen: 127.0.0.1:9\nstate_dir: elsewhere\n", false)
	b.awaitState("Live,Live")
	b.await(one("#configuration") + ".innerText === ''")

	d.edit(good+"    zones: {bed: {points: [[0, 0], [1, 0], [1, 1]]}}\n    adapt: false\nrules: {a: {when: enter, zones: bed}}", true)
	b.awaitState("Live")
	require.Contains(t, string(d.fetch("/api/cameras/hall/zones", "")), `"bed"`)
	require.Equal(t, 1, hall.Plays())
	require.True(t, evaluate[bool](b, `playing === document.querySelector("video").srcObject`), "the viewer was cut off")

	evaluate[string](b, `location.hash = "#system"`)
	d.edit(withYard, true)
	b.await(one(`.camera[aria-label="yard"]`))
}

func TestAReloadTurnsPrivacyOnRenewsSecretsAndNamesWhatNeedsARestart(t *testing.T) {
	t.Parallel()
	hall := patternCamera(t, &testcam.Login{Username: "admin", Password: "hunter-new", Challenges: []string{testcam.MD5}})
	secret := writeFile(t, "password", "hunter-old\n")
	settings := fmt.Sprintf("cameras:\n  hall:\n    source: %s\n    username: admin\n    password: {file: %s}\n", hall.URL(), secret)
	state := t.TempDir()
	d := start(t, "state_dir: "+state+"\nlog_level: warn\n"+settings, "--state", state, "--state=")
	d.await("hall", "a refusal", func(s status) bool { return strings.Contains(s.Error, "password") })
	require.NoError(t, os.WriteFile(secret, []byte("hunter-new\n"), 0o600))
	require.NoError(t, d.process.Signal(syscall.SIGHUP))
	d.await("hall", "video", online)
	require.NotContains(t, d.log(), "applied")

	d.fetch("/api/cameras/hall/snapshot", "")
	d.watch("hall")
	hall.Freeze(true) // so that only an old picture could be shown
	moved := filepath.Join(state, "moved")
	d.edit("state_dir: "+moved+"\nlog_level: debug\n"+settings+"    privacy: true\n", true)
	_, snapshot := d.send(http.MethodGet, "/api/cameras/hall/snapshot", "")
	require.Contains(t, string(snapshot), clips.ErrNoPicture.Error())
	hall.Freeze(false)
	require.Zero(t, d.await("hall", "video", online).Viewers)
	require.Contains(t, string(d.fetch("/api/cameras/hall", "")), `"privacy":true`)

	d.awaitLog(0, "restart watchd to apply the change to state_dir")
	require.Contains(t, string(d.fetch("/api/alerts", "")), `"needs_restart":["state_dir"]`)
	require.NoDirExists(t, moved)
	require.NotContains(t, d.log(), "hunter")
}

func TestASecretThatHasGoneIsKnownOfBeforeTheNextStart(t *testing.T) {
	t.Parallel()
	secret := writeFile(t, "topic", "http://127.0.0.1:9/topic\n")
	d := start(t, "cameras: {}")
	d.edit("cameras: {}\nreceivers: {phone: {webhook: {file: "+secret+"}}}", true)
	time.Sleep(2 * time.Second) // past the looks that the edit itself causes
	require.NoError(t, os.Remove(secret))
	d.awaitLog(0, "receivers.phone.webhook: open "+secret+": no such file")
}

func TestTheServiceStartsOnTheLastGoodFileAfterABadEditAndAPowerCut(t *testing.T) {
	t.Setenv("CACHE_DIRECTORY", t.TempDir())
	d := start(t, "cameras: {}")
	good := "cameras: {hall: {source: '" + patternCamera(t, nil).URL() + "'}}\n"
	d.edit(good, true)
	d.save(good + "colour: x")
	require.NoError(t, d.process.Signal(syscall.SIGHUP))
	d.awaitLog(0, "colour")
	d.kill()

	d = start(t, good+"colour: x")
	d.await("hall", "video", online)
	d.awaitLog(0, `keeping the last good configuration: `+d.config+`:2: unknown key "colour"`)
	d.edit(good+"name: mended", true)
}

func TestTheServiceWatchesAlthoughTheBoxHasLostItsAddress(t *testing.T) {
	cache, phone := t.TempDir(), newInbox(t)
	t.Setenv("CACHE_DIRECTORY", cache)
	settings := "listen: 192.0.2.77:0\n" + busyConfig(t) + phone.config
	require.NoError(t, os.WriteFile(filepath.Join(cache, "last-good.yaml"), []byte(settings), 0o600))
	d := start(t, settings, "--listen=")
	phone.await(t, "an alert", func(a notify.Alert) bool { return a.Event.Camera == "hall" })
	require.Contains(t, d.log(), "this machine does not have that address")
}
