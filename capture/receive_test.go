package capture_test

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"watchd/capture"
	"watchd/internal/native/av"
	"watchd/internal/testing/testcam"
)

const (
	width, height = 160, 96
	clipFrames    = 30
	patience      = 30 * time.Second
)

func clip(t testing.TB) []capture.Packet {
	return testcam.Generate(t, capture.H264, clipFrames, width, height)
}

// serve starts a camera that sends at ten times real speed.
func serve(t *testing.T, options testcam.Options) *testcam.Camera {
	if options.Clip == nil {
		options.Clip = clip(t)
	}
	options.Speed = 10
	return testcam.Start(t, options)
}

// film writes the test pictures to an MP4.
func film(t testing.TB, frames int) string {
	path := filepath.Join(t.TempDir(), "film.mp4")
	w, err := av.CreateMP4(path)
	must(t, err)
	for n := range frames {
		must(t, w.Write(testcam.Picture(n, width, height)))
	}
	must(t, w.Close())
	return path
}

// convert runs ffmpeg on a file.
func convert(t testing.TB, from, name, options string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	args := append(append([]string{"-v", "error", "-i", from, "-threads", "1"}, strings.Fields(options)...), path)
	if out, err := exec.CommandContext(t.Context(), "ffmpeg", args...).CombinedOutput(); err != nil {
		t.Fatalf("ffmpeg: %v: %s", err, out)
	}
	return path
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got error %v, want one line with %q", err, text)
	}
}

func check(t *testing.T, source capture.Source) (capture.Info, error) {
	camera, err := capture.NewCamera(source)
	if err != nil {
		return capture.Info{}, err
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	return camera.Check(ctx)
}

func wantPicture(t *testing.T, source capture.Source) {
	t.Helper()
	if info, err := check(t, source); err != nil || info.Width != width || info.Height != height {
		t.Errorf("got %+v, %v; want a picture", info, err)
	}
}

type failure struct {
	err   error
	retry time.Duration
}

// receiver runs a camera for a test.
type receiver struct {
	*capture.Camera
	t        *testing.T
	packets  chan capture.Packet
	failures chan failure
	decoder  capture.Decoder
	last     capture.Packet
}

func receive(t *testing.T, url string) *receiver {
	return watchSource(t, capture.Source{URL: url}, patience)
}

func watchSource(t *testing.T, source capture.Source, stall time.Duration) *receiver {
	camera, err := capture.NewCamera(source)
	must(t, err)
	camera.Hurry(stall)
	w := &receiver{Camera: camera, t: t, packets: make(chan capture.Packet, 10000), failures: make(chan failure, 1000)}
	var running sync.WaitGroup
	running.Go(func() {
		camera.Run(t.Context(), capture.Handler{
			Packet:  func(p capture.Packet) { w.packets <- p },
			Offline: func(err error, retry time.Duration) { w.failures <- failure{err, retry} },
		})
	})
	t.Cleanup(running.Wait)
	t.Cleanup(w.decoder.Close)
	return w
}

func next[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatalf("no %T came", value)
	}
	return value
}

// frame returns the next decoded frame.
func (w *receiver) frame() *capture.Frame {
	w.t.Helper()
	for {
		frame, err := w.decoder.Receive()
		must(w.t, err)
		if frame != nil {
			return frame
		}
		w.last = next(w.t, w.packets)
		must(w.t, w.decoder.Send(w.last))
	}
}

// wantClip checks that the clip's frames come in order, whole and evenly timed, through one loop and on.
func (w *receiver) wantClip() {
	w.t.Helper()
	for n := range clipFrames + 5 {
		f := w.frame()
		if want := time.Duration(n) * testcam.Step; testcam.Number(f) != n%clipFrames || f.Damaged || f.Time != want || f.Received.IsZero() {
			w.t.Fatalf("frame %d shows picture %d at %v, damaged: %v", n, testcam.Number(f), f.Time, f.Damaged)
		}
	}
}

// resumes skips what has been received so far, and returns the first packet after restore.
func (w *receiver) resumes(restore func()) capture.Packet {
	w.t.Helper()
	for len(w.packets) > 0 {
		w.last = <-w.packets
	}
	restore()
	return next(w.t, w.packets)
}
