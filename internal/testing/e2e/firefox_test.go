package e2e

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"
)

// firefoxPreferences keep Firefox from looking up any host, and leave it only the fallback.
const firefoxPreferences = `user_pref("network.dns.disabled", true);
user_pref("media.peerconnection.enabled", false);
`

// firefox is a tab of headless Firefox, driven through WebDriver BiDi.
type firefox struct {
	*testing.T
	conn *websocket.Conn
	tab  string
}

type bidiResult struct {
	Context string
	Result  struct{ Value any }
}

func newFirefox(t *testing.T) *firefox {
	if _, err := exec.LookPath("firefox-esr"); err != nil {
		t.Skip("firefox-esr is not installed")
	}
	profile := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxPreferences), 0o600))
	cmd := exec.Command("firefox-esr", "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), "HOME="+profile), &syscall.SysProcAttr{Setpgid: true}
	log, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	kill := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	defer time.AfterFunc(2*patience, kill).Stop()
	t.Cleanup(func() {
		kill()
		_ = cmd.Wait() // it was killed
	})
	var address string
	for lines := bufio.NewScanner(log); address == "" && lines.Scan(); {
		_, address, _ = strings.Cut(lines.Text(), "BiDi listening on ")
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	f := &firefox{T: t}
	f.conn, _, err = websocket.Dial(t.Context(), address+"/session", nil) //nolint:bodyclose // the library closes it
	require.NoError(t, err)
	t.Cleanup(func() { _ = f.conn.CloseNow() })
	f.call("session.new", map[string]any{"capabilities": map[string]any{}})
	f.tab = f.call("browsingContext.create", map[string]any{"type": "tab"}).Context
	return f
}

func (f *firefox) call(method string, params map[string]any) bidiResult {
	f.Helper()
	ctx, cancel := context.WithTimeout(f.Context(), 2*patience)
	defer cancel()
	require.NoError(f, wsjson.Write(ctx, f.conn, map[string]any{"id": 1, "method": method, "params": params}))
	var reply struct {
		Message string
		Result  bidiResult
	}
	require.NoError(f, wsjson.Read(ctx, f.conn, &reply))
	require.Empty(f, reply.Message, method)
	return reply.Result
}

func (f *firefox) evaluate(expression string) any {
	f.Helper()
	return f.call("script.evaluate", map[string]any{"expression": expression, "target": map[string]any{"context": f.tab}, "awaitPromise": true}).Result.Value
}

func (f *firefox) await(expression string) {
	f.Helper()
	for deadline := time.Now().Add(patience); f.evaluate("Boolean("+expression+")") != true; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("waiting for %s; the page says:\n%s", expression, f.evaluate("document.body.innerText"))
		}
	}
}

func TestFirefoxPlaysTheFallbackAndShowsEachView(t *testing.T) {
	t.Parallel()
	d, f := start(t, shoot(t, 320, 180, likeACamera).config()), newFirefox(t)
	f.call("browsingContext.navigate", map[string]any{"context": f.tab, "url": d.link, "wait": "complete"})
	f.await(one(".state") + `.textContent === "Live over HTTP" && ` + one("#too-old") + ".hidden")
	// A video that is only seeked from one jump to the next stays paused.
	f.await("!" + one("video") + ".paused && " + one("video") + ".getVideoPlaybackQuality().totalVideoFrames > 50")
	for _, view := range [][2]string{
		{"events", ".timeline .lanes > *"}, {"report", ".month"}, {"settings", ".still img"}, {"zones", ".picture img"}, {"teach", "#record"}, {"system", ".tokens li"},
	} {
		f.evaluate(`location.hash = "` + view[0] + `"`)
		f.await(one(view[1]) + " && !" + one("#news .bad"))
	}
}
