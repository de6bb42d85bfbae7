package camera_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"watchd/capture"
	"watchd/detect"
	"watchd/internal/live/camera"
	"watchd/internal/testing/testcam"
	"watchd/watch"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// finder sees one person in every frame, and waits while it is locked.
type finder struct{ sync.Mutex }

func (f *finder) Find(*detect.Picture, *capture.Frame) []detect.Track {
	f.Lock()
	defer f.Unlock()
	return []detect.Track{{ID: 7, Box: detect.Box{X: 10, Y: 10, W: 20, H: 40}}}
}

func (*finder) Close() {}

type rig struct {
	*camera.Camera
	t      *testing.T
	device *testcam.Camera
	finder finder
	logged *observer.ObservedLogs
}

func start(t *testing.T) *rig {
	return startWith(t, testcam.Options{Clip: testcam.Generate(t, capture.H264, 20, 96, 64), Speed: 8})
}

func startWith(t *testing.T, options testcam.Options) *rig {
	r := &rig{t: t, device: testcam.Start(t, options)}
	source, err := capture.NewCamera(capture.Source{URL: r.device.URL()})
	require.NoError(t, err)
	core, logged := observer.New(zap.DebugLevel)
	r.logged = logged
	r.Camera = camera.New(camera.Options{
		Name: "hall", Source: source, Pipeline: watch.New(&r.finder, nil), Log: zap.New(core), Mask: func(s string) string { return "masked " + s },
	})
	var running sync.WaitGroup
	running.Go(func() { r.Run(t.Context()) })
	t.Cleanup(r.Close)
	t.Cleanup(running.Wait)
	r.await(func(s camera.Status) bool { return s.Online })
	return r
}

func (r *rig) await(wanted func(camera.Status) bool) camera.Status {
	r.t.Helper()
	require.Eventually(r.t, func() bool { return wanted(r.Status()) }, 30*time.Second, 5*time.Millisecond)
	return r.Status()
}

// counter is a viewer who counts the video's fragments.
type counter chan struct{}

func (counter) WriteText(context.Context, []byte) error { return nil }

func (c counter) WriteBinary(ctx context.Context, _ []byte) error {
	select {
	case c <- struct{}{}:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func TestStalledAnalysisDropsAndCountsFramesWhileViewersPlayOn(t *testing.T) {
	r := start(t)
	r.finder.Lock()
	resume := sync.OnceFunc(r.finder.Unlock)
	defer resume()
	fragments := make(counter)
	go func() { _ = r.Stream().ServeMP4(t.Context(), fragments) }()
	for range 200 { // more than the queue holds
		select {
		case <-fragments:
		case <-time.After(30 * time.Second):
			t.Fatal("the viewer waits for analysis")
		}
	}
	stalled := r.Status()
	require.Positive(t, stalled.FramesDropped)
	resume()
	r.await(func(s camera.Status) bool { return s.FramesAnalyzed > stalled.FramesAnalyzed+80 })
}

func TestAnUnpluggedCameraShowsWhyAndComesBack(t *testing.T) {
	r := start(t)
	require.Equal(t, 7, r.Status().Tracks[0].ID)
	r.device.Unplug()
	require.Eventually(t, func() bool { return r.logged.FilterLevelExact(zap.WarnLevel).Len() > 1 }, 30*time.Second, 5*time.Millisecond)
	away := r.Status()
	require.False(t, away.Online)
	require.Empty(t, away.Tracks)
	require.Regexp(t, "^masked .*"+r.device.Host(), away.Error)
	require.Positive(t, r.logged.FilterLevelExact(zap.WarnLevel).FilterMessageSnippet(away.Error).Len())
	r.device.Plug()
	require.Empty(t, r.await(func(s camera.Status) bool { return s.Online }).Error)
}

func TestACameraJoinedBetweenKeyFramesSaysWhatItWaitsFor(t *testing.T) {
	r := startWith(t, testcam.Options{Clip: testcam.Generate(t, capture.H264, 20, 96, 64)[3:], Speed: 8})
	require.Equal(t, 1, r.logged.FilterMessageSnippet("waiting for the camera's next key frame").Len())
	require.Empty(t, r.Status().Error)
}
