package watch_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/detect"
	"watchd/internal/scene"
	"watchd/watch"
)

func filmFall(t *testing.T) string {
	s, path := scene.New(), filepath.Join(t.TempDir(), "hall.mp4")
	s.Add(-1.5, 0, 90).WalkTo(0.5, 0).Fall(0).Stay(3)
	_, err := scene.Film(path, s.View(0, 426, 240), s.Seconds(), 12.5)
	require.NoError(t, err)
	return path
}

func TestTheManualsProgramBuildsInAnotherModuleAndReportsAFall(t *testing.T) {
	page, err := os.ReadFile("../docs/library.md")
	require.NoError(t, err)
	block := func(language string) []byte {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(page)[1]
	}
	folder := t.TempDir()
	checkout, _ := filepath.Abs("..")
	require.NoError(t, os.WriteFile(filepath.Join(folder, "main.go"), block("go"), 0o600))
	script := exec.CommandContext(t.Context(), "sh", "-ec", string(block("sh"))+`./falls "$0"`, filmFall(t))
	// The modules are in the cache, since this test was built from them.
	script.Dir, script.Env = folder, append(os.Environ(), "CHECKOUT="+checkout, "GOPROXY=off", "GOSUMDB=off", "GOFLAGS=")
	out, err := script.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Regexp(t, `(?s)person 1 is upright doing walk.*person 1 raised fall.*person 1 is floor doing lie`, string(out))
}

func TestACameraRaisesAFallAndItsLoopCanBeLeft(t *testing.T) {
	for result, err := range watch.Camera(t.Context(), capture.Source{URL: filmFall(t)}, watch.Options{}) {
		require.NoError(t, err)
		require.Less(t, result.Time.Seconds(), 30.0, "no fall")
		if slices.ContainsFunc(result.Events, func(e watch.Event) bool { return e.Action == watch.Fall }) {
			break
		}
	}
}

func TestACameraReportsEachFailureAndEndsWithItsContext(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	failures := 0
	for _, err := range watch.Camera(ctx, capture.Source{URL: "rtsp://admin:hunter2@127.0.0.1:1/none"}, watch.Options{}) {
		require.Error(t, err)
		require.NotContains(t, err.Error(), "hunter2")
		if failures++; failures == 2 {
			stop()
		}
	}
	require.Equal(t, 2, failures)
}

func TestARestZoneOrAMaskMutesAFall(t *testing.T) {
	video, everywhere := filmFall(t), []detect.Polygon{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}}
	for want, options := range map[int][]watch.Options{1: {{}}, 0: {{Rest: everywhere}, {Masks: everywhere}}} {
		for _, o := range options {
			events := 0
			for result, err := range watch.Video(t.Context(), video, o) {
				require.NoError(t, err)
				events += len(result.Events)
			}
			require.Equal(t, want, events, "%+v", o)
		}
	}
}
