package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	_ "watchd/internal/daemon" // so that a change to it outdates cached results
)

// patience is generous, because a loaded machine must not fail a test.
const patience = 40 * time.Second

// scratch holds what the tests share.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "watchd-e2e"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

// build returns the program: the one that $WATCHD names, or else a fresh one.
var build = sync.OnceValues(func() (string, error) {
	if program := os.Getenv("WATCHD"); program != "" {
		return program, nil
	}
	const source = "../../../cmd/watchd"
	if _, err := os.ReadDir(source); err != nil { // makes it an input of the test cache
		return "", err
	}
	path := filepath.Join(scratch, "watchd")
	if out, err := exec.Command("go", "build", "-o", path, source).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return path, nil
})

func command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	program, err := build()
	require.NoError(t, err)
	return exec.Command(program, args...)
}

func writeFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// daemon is a running `watchd run`.
type daemon struct {
	testing.TB
	link, url, token, state, config, logFile string
	// stop sends SIGTERM, and returns how the process ended.
	stop    func() error
	process *os.Process
	// kill sends SIGKILL, and waits for the end.
	kill func()
}

// start runs watchd on a configuration until the test ends. Later flags override earlier ones.
func start(t testing.TB, config string, flags ...string) *daemon {
	t.Helper()
	d := &daemon{TB: t, state: t.TempDir(), logFile: filepath.Join(t.TempDir(), "log")}
	d.config = writeFile(t, "config.yaml", config)
	if i := slices.Index(flags, "--state"); i >= 0 {
		d.state = flags[i+1]
	}
	args := []string{"run", "--listen", "127.0.0.1:0", "--state", d.state}
	if !slices.Contains(flags, "--source") {
		args = append(args, "--config", d.config)
	}
	cmd := command(t, append(args, flags...)...)
	log, err := os.Create(d.logFile)
	require.NoError(t, err)
	defer log.Close()
	cmd.Stderr = log
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	d.process = cmd.Process
	d.stop = sync.OnceValue(func() error {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
		return cmd.Wait()
	})
	d.kill = func() {
		require.NoError(t, cmd.Process.Kill())
		require.ErrorContains(t, d.stop(), "killed")
		d.stop = func() error { return nil }
	}
	t.Cleanup(func() {
		if err := d.stop(); err != nil || t.Failed() {
			t.Errorf("watchd ended with error %v, and logged:\n%s", err, d.log())
		}
	})

	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	d.link = strings.TrimSpace(line[strings.LastIndex(line, " ")+1:])
	d.url, _, _ = strings.Cut(d.link, "/signin")
	token, err := os.ReadFile(filepath.Join(d.state, "admin.token"))
	require.NoError(t, err)
	d.token = strings.TrimSpace(string(token))
	return d
}

func (d *daemon) log() string {
	text, _ := os.ReadFile(d.logFile)
	return string(text)
}

// fetch returns a route's reply. With a WebRTC offer, it posts that.
func (d *daemon) fetch(path, offer string) []byte {
	d.Helper()
	request, err := http.NewRequestWithContext(d.Context(), http.MethodGet, d.url+path, strings.NewReader(offer))
	require.NoError(d, err)
	request.Header.Set("Authorization", "Bearer "+d.token)
	if offer != "" {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/sdp")
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(d, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(d, err)
	require.Less(d, response.StatusCode, http.StatusMultipleChoices, "%s: %s", path, body)
	return body
}

// get reads a route's JSON reply.
func (d *daemon) get(path string, reply any) {
	d.Helper()
	require.NoError(d, json.Unmarshal(d.fetch(path, ""), reply))
}

type status struct {
	Name              string
	Online, Idle      bool
	Error             string
	Analyzed          int `json:"frames_analyzed"`
	Dropped           int `json:"frames_dropped"`
	Viewers, Encoders int
}

// await returns a camera's status once it is as wanted.
func (d *daemon) await(camera, what string, wanted func(status) bool) status {
	d.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		var s status
		if d.get("/api/cameras/"+camera, &s); wanted(s) {
			return s
		}
		require.True(d, time.Now().Before(deadline), "waiting for %s: %+v", what, s)
	}
}

func online(s status) bool { return s.Online }
