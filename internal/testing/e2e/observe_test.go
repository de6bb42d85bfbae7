package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/notify"
)

// askStatus runs `watchd status`, and returns its standard output, its standard error and its exit status.
func askStatus(t testing.TB, flags ...string) (out, complaint string, exit int) {
	cmd := command(t, append([]string{"status"}, flags...)...)
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	_ = cmd.Run() // the exit status tells
	return stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()
}

// editAndAwait saves a new configuration, and waits until a route's reply is as wanted.
func (d *daemon) editAndAwait(config, path string, wanted func(reply string) bool) {
	d.Helper()
	require.NoError(d, os.WriteFile(d.config, []byte(config), 0o600))
	for deadline := time.Now().Add(patience); !wanted(string(d.fetch(path, ""))); time.Sleep(50 * time.Millisecond) {
		require.True(d, time.Now().Before(deadline), "%s never changed", path)
	}
}

func TestMetricsCoverEachStageAndLeaveWithTheirCamera(t *testing.T) {
	t.Parallel()
	phone := newInbox(t)
	d := start(t, busyConfig(t)+phone.config)
	phone.await(t, "a second alert", func(a notify.Alert) bool { return a.Event.Rule == "stays 8" })
	metrics := string(d.fetch("/metrics", ""))
	problems, err := promlint.New(strings.NewReader(metrics)).Lint()
	require.NoError(t, err)
	require.Empty(t, problems)
	positive := []string{
		"go_goroutines", "process_open_fds", "process_resident_memory_bytes", `watchd_native_objects{kind="decoder"}`,
		`watchd_camera_online{camera="hall"}`, `watchd_delivery_tries_total{receiver="phone"}`,
	}
	for _, stage := range []string{"receive", "decode", "detect", "describe", "recognize", "rules"} {
		labels := fmt.Sprintf(`_total{camera="hall",stage=%q}`, stage)
		positive = append(positive, "watchd_stage_runs"+labels, "watchd_stage_seconds"+labels)
	}
	for _, series := range positive {
		require.Regexp(t, "\n"+regexp.QuoteMeta(series)+" [0.]*[1-9]", metrics)
	}
	manual, err := os.ReadFile("../../../docs/monitoring.md")
	require.NoError(t, err)
	for _, name := range regexp.MustCompile(`TYPE (watchd_\w+)`).FindAllStringSubmatch(metrics, -1) {
		require.Contains(t, string(manual), "`"+name[1]+"`")
	}

	left := regexp.MustCompile(`"hall"|"phone"|watchd_native_objects\S+ [^0]`)
	d.editAndAwait("cameras: {porch: {source: /dev/video-unplugged}}", "/metrics", func(reply string) bool {
		return strings.Contains(reply, `watchd_camera_online{camera="porch"} 0`) && !left.MatchString(reply)
	})
}

func TestStatusShowsTheDaemonAndItsFaults(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	config := fmt.Sprintf("name: flat\nstate_dir: %s\n", state) + walker(t).config()
	d := start(t, config, "--state", state)
	d.await("hall", "a person", func(s status) bool { return s.Analyzed > 12 })
	out, complaint, exit := askStatus(t, "--config", d.config)
	require.Regexp(t, "^watchd on flat is running at "+d.url+`(?s:.*)\nhall +\w+ +320×180 +\d+ (?s:.*)\nNote: alerts reach nobody`, out)
	if !strings.Contains(out, "overloaded") { // as the machine that runs the tests may be
		require.Zero(t, exit, out+complaint)
	}

	d.editAndAwait(config+"  porch: {source: /dev/video-unplugged}\n", "/api/cameras", func(reply string) bool { return strings.Contains(reply, "not plugged in") })
	d.editAndAwait(config+"listn: [", "/api/alerts", func(reply string) bool { return strings.Contains(reply, "last good") })
	out, _, exit = askStatus(t, "--config", d.config, "--json")
	require.Equal(t, 2, exit)
	var report struct {
		Faults  []string
		Cameras []struct{ Rate float64 }
	}
	require.NoError(t, json.Unmarshal([]byte(out), &report))
	require.Regexp(t, `porch: .*not plugged in.*\nkeeping the last good configuration: .*config.yaml:\d`, strings.Join(report.Faults, "\n"))
	require.Positive(t, report.Cameras[0].Rate)

	d.kill()
	out, complaint, exit = askStatus(t, "--state", state)
	require.Equal(t, 3, exit)
	require.Empty(t, out)
	require.Regexp(t, "^watchd: .*not running.*\n$", complaint)
}
