package capture_test

import (
	"fmt"
	"image"
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/detect"
	"watchd/flow"
	"watchd/internal/alerting/clips"
	"watchd/internal/alerting/rules"
	"watchd/internal/config"
	"watchd/internal/native/av"
	"watchd/internal/scene"
	"watchd/internal/testing/testcam"
	"watchd/recognize"
	"watchd/watch"
)

// These tests follow a camera's faults all the way to tracks, events and clips.

const rightHalf = `
cameras: {hall: {source: x, zones: {right: {points: [[0.5, 0], [1, 0], [1, 1], [0.5, 1]]}}}}
rules: {came: {when: enter, zones: [right]}}`

// settled is how many seconds on the floor are enough for a fall to be raised.
const settled = 2

// story films someone who walks into the right half of a room, and then falls and lies for so many
// seconds, if any. The sizes take turns.
func story(t *testing.T, lies float64, sizes ...image.Point) (clip []capture.Packet) {
	s := scene.New()
	if figure := s.Add(-1, 0.5, 90).WalkTo(1, 0.5).Stay(0.5); lies > 0 {
		figure.Fall(0).Stay(lies)
	}
	const turn = 2 * testcam.KeyInterval
	encoder := av.H264Encoder{KeyInterval: testcam.KeyInterval}
	defer encoder.Close()
	var views []*scene.View
	for _, size := range sizes {
		views = append(views, s.View(0, size.X, size.Y))
	}
	for n := range int(s.Seconds() / flow.Step.Seconds()) {
		at := time.Duration(n) * flow.Step
		picture, _ := views[n/turn%len(views)].Frame(at.Seconds())
		packet, err := encoder.Encode(&capture.Frame{Image: picture, Time: at}, false)
		must(t, err)
		clip = append(clip, packet)
	}
	return clip
}

var small = image.Pt(320, 180)

// witness does with a camera's packets what the daemon does, but drops none.
type witness struct {
	*receiver
	pipeline *watch.Pipeline
	engine   *rules.Engine
	recorder *clips.Recorder
	events   []string
	tracks   map[int]bool
	damaged  int // frames
	now      time.Duration
}

func newWitness(t *testing.T, url string) *witness {
	cfg, err := config.Parse("config.yaml", []byte(rightHalf))
	must(t, err)
	finder, err := watch.Detector(detect.Options{})
	must(t, err)
	model, err := recognize.Default()
	must(t, err)
	hall := &cfg.Cameras[0]
	w := &witness{
		receiver: receive(t, url), pipeline: watch.New(finder, model), recorder: clips.NewRecorder(time.Minute), tracks: map[int]bool{}, now: -1,
		engine: rules.New(&rules.House{}, hall.Name, cfg.RulesFor(hall), hall.Layout()),
	}
	t.Cleanup(w.pipeline.Close)
	return w
}

func (w *witness) see(frames int) *witness {
	for range frames {
		frame := w.frame()
		require.Greater(w.t, frame.Time, w.now)
		w.now = frame.Time
		if frame.Damaged {
			w.damaged++
		}
		w.recorder.Add(w.last)
		result := w.pipeline.Step(frame)
		if result == nil {
			continue
		}
		for _, person := range result.People {
			w.tracks[person.ID] = true
		}
		for _, event := range w.engine.Step(result, rules.Moment{At: frame.Time}) {
			require.False(w.t, frame.Damaged, "%s came from a damaged frame", event.Action)
			w.events = append(w.events, event.Action)
		}
	}
	return w
}

// wantStory checks for the story's own events, one track, a true clock, and a clip of all of it.
func wantStory(t *testing.T, options testcam.Options) {
	frames := len(options.Clip)
	w := newWitness(t, serve(t, options).URL()).see(frames)
	require.Equal(t, []string{"enter", "fall"}, w.events)
	require.Len(t, w.tracks, 1)
	require.Equal(t, time.Duration(frames-1)*flow.Step, w.now)

	path := filepath.Join(t.TempDir(), "clip.mp4")
	_, err := clips.Clip(path, w.recorder.Begin(nil).Footage())
	must(t, err)
	saved := testcam.Load(t, path)
	require.Len(t, saved, frames)
	require.InDelta(t, w.now, slices.MaxFunc(saved, func(a, b capture.Packet) int { return int(a.Time - b.Time) }).Time-saved[0].Time, float64(time.Millisecond))
}

func wantStoryWithStamps(t *testing.T, stamps ...func(int, uint32) uint32) {
	clip := story(t, settled, small)
	for i, stamp := range stamps {
		t.Run(fmt.Sprint(i), func(t *testing.T) { wantStory(t, testcam.Options{Clip: clip, Stamp: stamp}) })
	}
}

const hours = 3 * 3600 * 90000

func TestOneWildTimestampLeavesClockTracksAndClipsAlone(t *testing.T) {
	t.Parallel()
	wantStoryWithStamps(t, shift(22, 23, hours), shift(22, 23, -hours))
}

func TestTimeThatWrapsOrRestartsLeavesClockTracksAndClipsAlone(t *testing.T) {
	t.Parallel()
	wraps := func(_ int, stamp uint32) uint32 { return stamp + math.MaxUint32 - 160000 }
	wantStoryWithStamps(t, wraps, shift(22, math.MaxInt, -22*7200), shift(22, math.MaxInt, hours))
}

func TestARebootRaisesNoFalseEvent(t *testing.T) {
	t.Parallel()
	clip := story(t, 0, small)
	// It falls silent after one round, so that the reboot comes at a known frame.
	server := serve(t, testcam.Options{Clip: clip, Lose: func(frame, _ int) bool { return frame >= len(clip) }})
	w := newWitness(t, server.URL()).see(len(clip))
	server.Unplug()
	server.Plug()
	w.see(len(clip))
	require.Equal(t, []string{"enter"}, slices.Compact(w.events))
}

func TestTracksZonesAndFallsOutlastChangesOfResolution(t *testing.T) {
	t.Parallel()
	wantStory(t, testcam.Options{Clip: story(t, settled, small, small.Mul(2))})
}

func TestNoEventComesFromADamagedFrameAndNoneIsLostToOne(t *testing.T) {
	t.Parallel()
	// The loss covers the entry, the fall, and the time at which the fall is raised from whole frames.
	clip := story(t, 5, small)
	whole := len(clip) - int((5-settled)/flow.Step.Seconds())
	lose := func(frame, _ int) bool { return frame > 10 && frame < whole && frame%testcam.KeyInterval == 1 }
	w := newWitness(t, serve(t, testcam.Options{Clip: clip, Lose: lose}).URL()).see(len(clip) * 9 / 10)
	require.Greater(t, w.damaged, whole/2)
	require.Equal(t, []string{"enter", "fall"}, w.events)
	require.Len(t, w.tracks, 1)
}
