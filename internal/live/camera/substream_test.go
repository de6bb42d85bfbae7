package camera_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"watchd/capture"
	"watchd/internal/live/camera"
	"watchd/internal/live/sight"
	"watchd/internal/native/av"
	"watchd/internal/testing/testcam"
	"watchd/stream"
	"watchd/watch"
)

// recorded is an observer that notes the codec of the video last given to it for clips.
type recorded struct{ atomic.Value }

func (r *recorded) Packet(p capture.Packet)                            { r.Store(p.Format.Codec) }
func (*recorded) Result(*watch.Result, *capture.Frame, []stream.Label) {}
func (*recorded) Sight() (sight.State, time.Duration)                  { return sight.State{}, 0 }

// crowded is a finder that can be at its limit.
type crowded struct {
	finder
	full atomic.Bool
}

func (c *crowded) Full() bool { return c.full.Load() }

// pairRig has a main stream in MJPEG, which no browser plays, and a substream in H.264.
type pairRig struct {
	rig
	main, sub *testcam.Camera
	kept      recorded
	crowd     crowded
}

func startPair(t *testing.T, privacy bool) *pairRig {
	r := &pairRig{rig: rig{t: t}}
	r.main = testcam.Start(t, testcam.Options{Clip: testcam.Generate(t, capture.MJPEG, 20, 192, 96)})
	r.sub = testcam.Start(t, testcam.Options{Clip: testcam.Generate(t, capture.H264, 20, 96, 64)})
	main, err := capture.NewCamera(capture.Source{URL: r.main.URL()})
	require.NoError(t, err)
	sub, err := capture.NewCamera(capture.Source{URL: r.sub.URL()})
	require.NoError(t, err)
	core, logged := observer.New(zap.DebugLevel)
	r.logged = logged
	r.Camera = camera.New(camera.Options{
		Name: "hall", Source: main, Substream: sub, Privacy: privacy, Pipeline: watch.New(&r.crowd, nil), Log: zap.New(core), Mask: func(s string) string { return s },
	})
	r.Observe(&r.kept)
	var running sync.WaitGroup
	running.Go(func() { r.Run(t.Context()) })
	t.Cleanup(r.Close)
	t.Cleanup(running.Wait)
	r.await(func(s camera.Status) bool { return s.Online && s.Width == 96 })
	return r
}

func (r *pairRig) awaitKept(codec capture.Codec) camera.Status {
	r.t.Helper()
	return r.await(func(camera.Status) bool { return r.kept.Load() == codec })
}

func TestTheMainStreamIsDecodedOnlyWhileAViewerNeedsIt(t *testing.T) {
	others := av.Decoders.Load()
	r := startPair(t, false)
	before := r.awaitKept(capture.MJPEG).FramesAnalyzed
	r.await(func(s camera.Status) bool { return s.FramesAnalyzed > before+3 })
	require.EqualValues(t, 1, av.Decoders.Load()-others)

	t.Run("viewer", func(t *testing.T) {
		fragments := make(counter)
		go func() { _ = r.Stream().ServeMP4(t.Context(), fragments) }()
		for range 5 {
			select {
			case <-fragments:
			case <-time.After(30 * time.Second):
				t.Fatal("no picture")
			}
		}
		require.EqualValues(t, 2, av.Decoders.Load()-others)
	})
	r.await(func(s camera.Status) bool { return s.Encoders == 0 && av.Decoders.Load()-others == 1 })
}

func TestAnalysisAndClipsGoOnWithoutTheMainStream(t *testing.T) {
	t.Parallel()
	r := startPair(t, false)
	before := r.awaitKept(capture.MJPEG)
	r.main.Unplug()
	s := r.awaitKept(capture.H264)
	require.True(t, s.Online && s.FramesAnalyzed > before.FramesAnalyzed, "%+v", s)
	require.Contains(t, r.Feed().MainError, r.main.Host())
	require.Equal(t, 1, r.logged.FilterMessageSnippet("online at").Len(), "it was never offline")
	r.main.Plug()
	r.awaitKept(capture.MJPEG)
	require.Empty(t, r.Feed().MainError)
	require.Equal(t, 1, r.logged.FilterMessage("both streams work again").Len())
}

func TestTheMainStreamIsAnalysedWhileTheSubstreamFails(t *testing.T) {
	t.Parallel()
	r := startPair(t, false)
	r.awaitKept(capture.MJPEG)
	r.sub.Unplug()
	r.await(func(s camera.Status) bool { return s.Online && s.Width == 192 })
	require.Contains(t, r.Feed().SubstreamError, r.sub.Host())
	r.main.Unplug()
	r.await(func(s camera.Status) bool { return !s.Online && s.Error != "" })
	require.Empty(t, r.Feed().MainError+r.Feed().SubstreamError)
	require.Zero(t, r.logged.FilterMessage("both streams work again").Len())
	r.sub.Plug()
	r.await(func(s camera.Status) bool { return s.Online && s.Width == 96 })
	require.Contains(t, r.Feed().MainError, r.main.Host())
}

func TestPrivacyModeNeverOpensTheMainStream(t *testing.T) {
	t.Parallel()
	r := startPair(t, true)
	r.sub.Unplug()
	r.await(func(s camera.Status) bool { return !s.Online })
	r.sub.Plug()
	r.await(func(s camera.Status) bool { return s.Online })
	require.Zero(t, r.main.Plays())
}

func TestACameraAtTheLimitOfTracksSaysSo(t *testing.T) {
	t.Parallel()
	r := startPair(t, false)
	r.crowd.full.Store(true)
	r.await(func(camera.Status) bool { return r.Feed().Full })
	r.crowd.full.Store(false)
	r.await(func(camera.Status) bool { return !r.Feed().Full })
}
