package idle_test

import (
	"flag"
	"image"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/detect"
	"watchd/internal/alerting/rules"
	"watchd/internal/config"
	"watchd/internal/live/idle"
	"watchd/internal/live/sight"
	"watchd/internal/native/av"
	"watchd/internal/scene"
	"watchd/internal/testing/testcam"
	"watchd/recognize"
	"watchd/watch"
)

var clips = flag.String("clips", "", "a folder from scripts/idle-clips, to test in place of the generated scene")

const settings = `
cameras:
  room:
    source: room.mp4
    zones:
      view: {points: [[0, 0], [1, 0], [1, 1], [0, 1]]}
rules:
  came in: {when: enter, zones: [view]}
  frozen: {when: frozen, for: 8s}
`

type event struct {
	action string
	at     time.Duration // the time of the packet that had last arrived
}

func (e event) String() string { return e.action + " at " + e.at.String() }

// camera plays packets as a live camera does, without waiting for them.
type camera struct {
	pipeline *watch.Pipeline
	decoder  *idle.Decoder
	engine   *rules.Engine
	keys     int64
	awake    bool // as with a viewer who needs every frame

	events  []event
	frames  []time.Duration // those that were decoded
	idled   int             // packets
	woke    time.Duration   // last
	slowest time.Duration   // the longest that a packet took
}

func newCamera(t *testing.T) *camera {
	finder, err := watch.Detector(detect.Options{})
	require.NoError(t, err)
	model, err := recognize.Default()
	require.NoError(t, err)
	cfg, err := config.Parse("config.yaml", []byte(settings))
	require.NoError(t, err)
	room := &cfg.Cameras[0]
	c := &camera{pipeline: watch.New(finder, model), engine: rules.New(&rules.House{}, room.Name, cfg.RulesFor(room), room.Layout())}
	c.decoder = idle.New(c.pipeline)
	t.Cleanup(c.pipeline.Close)
	t.Cleanup(c.decoder.Close)
	return c
}

func (c *camera) play(t *testing.T, packets ...capture.Packet) *camera {
	for _, p := range packets {
		began, was := time.Now(), c.decoder.Idle()
		if c.awake {
			c.decoder.Wake()
		}
		if p.Key {
			c.keys++
			c.engine.Sight().SetFeed(sight.Feed{Online: true, Keys: c.keys})
		}
		c.decoder.Send(p)
		for {
			frame, err := c.decoder.Receive()
			if require.NoError(t, err); frame == nil {
				break
			}
			if !c.decoder.Idle() {
				c.frames = append(c.frames, frame.Time)
			}
			if r := c.pipeline.Step(frame); r != nil {
				c.decoder.See(r)
				for _, e := range c.engine.Step(r, rules.Moment{At: p.Time, Trusted: true}) {
					c.events = append(c.events, event{e.Action, p.Time})
				}
			}
		}
		if c.decoder.Idle() {
			c.idled++
		} else if was {
			c.woke, c.slowest = p.Time, max(c.slowest, time.Since(began))
		}
	}
	return c
}

func actions(events []event) (names []string) {
	for _, e := range events {
		names = append(names, e.action)
	}
	return names
}

// generatedClips has someone walk into an empty room and fall.
func generatedClips(t *testing.T) string {
	room := scene.New()
	room.Noise = 0
	room.Add(-4.6, 0.5, 90).WalkTo(-1, 0.5).Fall(0).Stay(1)
	video, folder := filepath.Join(t.TempDir(), "fall.mp4"), t.TempDir()
	_, err := scene.Film(video, room.View(0, 320, 180), room.Seconds(), 12.5)
	require.NoError(t, err)
	script := exec.CommandContext(t.Context(), "../../../scripts/idle-clips", folder, video)
	script.Env = append(script.Environ(), "ENCODINGS=variable-2s padded-1s b-frames-4s h265-4s mjpeg", "STILL=18")
	output, err := script.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return folder
}

func TestIdlingGivesTheSameEventsAtMostHalfASecondLater(t *testing.T) {
	t.Parallel()
	folder := *clips
	if folder == "" {
		folder = generatedClips(t)
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*.mkv"))
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			packets := testcam.Load(t, path)
			for i, p := range packets {
				if p.Key { // as package capture gives them
					packets[i].Data = slices.Concat(p.Format.Header(), p.Data)
				}
			}
			awake := newCamera(t)
			awake.awake = true
			want, got := awake.play(t, packets...), newCamera(t).play(t, packets...)
			t.Logf("idle for %d packets until %v, woken in %v; %v against %v", got.idled, got.woke, got.slowest.Round(time.Millisecond), got.events, want.events)
			if *clips == "" {
				require.Equal(t, []string{"enter", "fall"}, actions(want.events))
				require.Greater(t, got.idled, 25)
				require.True(t, got.woke > 18*time.Second || strings.Contains(path, "padded"), "it was idle when they came")
			}
			require.Equal(t, actions(want.events), actions(got.events))
			for i, e := range got.events {
				assert.LessOrEqual(t, e.at-want.events[i].at, time.Second/2, e.action)
			}
		})
	}
}

func TestACameraDoesNotIdleWhileSomeoneStands(t *testing.T) {
	t.Parallel()
	room := scene.New()
	room.Add(0, 0, 180)
	figure, _ := room.View(0, 320, 180).Frame(0)
	body := image.Rect(140, 40, 180, 150)
	c := newCamera(t).play(t, record(t, 16, func(_ int, img *image.YCbCr) {
		for y := body.Min.Y; y < body.Max.Y; y++ {
			copy(img.Y[img.YOffset(body.Min.X, y):][:body.Dx()], figure.Y[figure.YOffset(body.Min.X, y):])
		}
	})...)
	require.Equal(t, []string{"enter"}, actions(c.events))
	require.Zero(t, c.idled)
}

// record encodes an empty room with a sensor's noise, at 25 frames a second and a key frame every 2 s.
// Edit may draw on each picture.
func record(t *testing.T, seconds int, edit func(n int, img *image.YCbCr)) (packets []capture.Packet) {
	encoder := av.H264Encoder{KeyInterval: 50}
	defer encoder.Close()
	room := scene.New()
	room.Noise = 1.5
	view, noisy := room.View(0, 320, 180), make([]av.Frame, 7)
	for i := range noisy {
		img, _ := view.Frame(float64(i))
		(&av.Frame{Image: img}).CopyTo(&noisy[i])
	}
	var frame av.Frame
	for n := range 25 * seconds {
		noisy[n%len(noisy)].CopyTo(&frame)
		if frame.Time = time.Duration(n) * testcam.Step; edit != nil {
			edit(n, frame.Image)
		}
		packet, err := encoder.Encode(&frame, false)
		require.NoError(t, err)
		packets = append(packets, packet)
	}
	return packets
}

func paint(img *image.YCbCr, r image.Rectangle, luma byte) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		copy(img.Y[img.YOffset(r.Min.X, y):], slices.Repeat([]byte{luma}, r.Dx()))
	}
}

func TestDoubtEndsIdlingAndNoFrameAfterTheLastLookIsLost(t *testing.T) {
	t.Parallel()
	packets := record(t, 14, nil)
	const at = 330
	for name, doubt := range map[string]func(*camera, *capture.Packet){
		"a viewer":       func(c *camera, _ *capture.Packet) { c.decoder.Wake() },
		"a damaged one":  func(_ *camera, p *capture.Packet) { p.Damaged = true },
		"too many bytes": func(_ *camera, p *capture.Packet) { p.Data = slices.Concat(p.Data, make([]byte, 17<<20)) },
	} {
		t.Run(name, func(t *testing.T) {
			c := newCamera(t).play(t, packets[:at]...)
			require.True(t, c.decoder.Idle())
			c.frames = nil
			p := packets[at]
			doubt(c, &p)
			c.play(t, p)
			require.False(t, c.decoder.Idle())
			var want []time.Duration
			for _, p := range packets[325 : at+1] { // the held picture stood for those up to the last look
				want = append(want, p.Time)
			}
			require.Equal(t, want, c.frames)
		})
	}
}

func TestAStreamWhoseFramesCannotBeReadAloneIsDecodedInFull(t *testing.T) {
	t.Parallel()
	// A picture without noise, in packets that are padded to one size.
	packets := record(t, 18, func(_ int, img *image.YCbCr) { paint(img, img.Rect, 128) })
	filler := slices.Concat([]byte{0, 0, 0, 1, 12}, []byte(strings.Repeat("\xff", 1000)), []byte{0x80})
	for i := range packets {
		packets[i].Data = slices.Concat(packets[i].Data, filler)
	}
	c := newCamera(t).play(t, packets...)
	require.False(t, c.decoder.Idle())
	require.Greater(t, len(c.frames), len(packets)-4)
}

func TestAClockOnThePictureAndMaskedMovementLeaveItIdleAndNotFrozen(t *testing.T) {
	t.Parallel()
	packets := record(t, 30, func(n int, img *image.YCbCr) {
		paint(img, image.Rect(18, 2, 28, 14), byte(40+n/25%3*90))
		paint(img, image.Rect(244+n%20, 100, 264+n%20, 130), byte(30+n%4*50))
	})
	c := newCamera(t)
	c.pipeline.SetMasks([]detect.Polygon{{{0.7, 0.4}, {1, 0.4}, {1, 0.9}, {0.7, 0.9}}})
	c.play(t, packets...)
	require.Less(t, c.woke, 16*time.Second)
	require.True(t, c.decoder.Idle())
	require.Empty(t, c.events)
	require.False(t, newCamera(t).play(t, packets...).decoder.Idle(), "without the mask")
}

func TestACoveredOrFrozenCameraIsReportedWhileIdle(t *testing.T) {
	t.Parallel()
	var frozen av.Frame
	for action, edit := range map[string]func(*image.YCbCr){
		"covered": func(img *image.YCbCr) { paint(img, img.Rect, 150) },
		"frozen": func(img *image.YCbCr) {
			if frozen.Image == nil {
				(&av.Frame{Image: img}).CopyTo(&frozen)
			}
			copy(img.Y, frozen.Image.Y)
		},
	} {
		c := newCamera(t).play(t, record(t, 46, func(n int, img *image.YCbCr) {
			if n >= 13*25 {
				edit(img)
			}
		})...)
		require.True(t, c.decoder.Idle(), action)
		require.Equal(t, []string{action}, actions(c.events))
	}
}
