package watch_test

import (
	"image"
	"image/color"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/detect"
	"watchd/internal/scene"
	"watchd/recognize"
	"watchd/watch"
)

const withSecondLook, embeddedOnly = "../share/watchd/dinov2-small", "off"

// camera gives generated pictures to a pipeline, and keeps its events.
type camera struct {
	*watch.Pipeline
	now     float64
	damaged bool
	events  []string
	last    *watch.Result
}

func newCamera(t *testing.T, secondLook string) *camera {
	if _, err := os.Stat(secondLook); err != nil && secondLook == withSecondLook {
		t.Skip("scripts/fetch-backbone has not run")
	}
	if raceDetector && secondLook == withSecondLook {
		t.Skip("a second look takes seconds under the race detector; make test-second-look runs it")
	}
	finder, err := watch.Detector(detect.Options{SecondLook: secondLook})
	require.NoError(t, err)
	model, err := recognize.Default()
	require.NoError(t, err)
	c := &camera{Pipeline: watch.New(finder, model)}
	t.Cleanup(c.Close)
	return c
}

func (c *camera) step(picture *image.YCbCr, at float64) *watch.Result {
	r := c.Step(&capture.Frame{Image: picture, Time: time.Duration(at*float64(time.Second)) + time.Millisecond, Damaged: c.damaged})
	if r == nil {
		return &watch.Result{}
	}
	for _, e := range r.Events {
		c.events = append(c.events, e.Action)
	}
	c.last = r
	return r
}

// play shows a stretch of a scene. After its script has ended, it shows a frame a second.
func (c *camera) play(s *scene.Scene, from, to float64) *camera {
	view := s.View(0, 426, 240)
	for at := from; at < to; {
		picture, _ := view.Frame(at)
		c.step(picture, c.now)
		step := 0.08
		if at > s.Seconds()+2 {
			step = 1
		}
		at, c.now = at+step, c.now+step
	}
	return c
}

func (c *camera) raised() string { return strings.Join(c.events, " ") }

func story(tell func(*scene.Figure)) *scene.Scene {
	s := scene.New()
	s.Noise = 1
	tell(s.Add(-1.5, 0, 90).WalkTo(0.3, 0))
	return s
}

func fallen() *scene.Scene { return story(func(f *scene.Figure) { f.Fall(0) }) }

func eachLook(t *testing.T, test func(t *testing.T, c *camera)) {
	for name, folder := range map[string]string{"embedded": embeddedOnly, "second look": withSecondLook} {
		t.Run(name, func(t *testing.T) { test(t, newCamera(t, folder)) })
	}
}

func TestSittingUpOnTheFloorEndsNothing(t *testing.T) {
	eachLook(t, func(t *testing.T, c *camera) {
		c.play(story(func(f *scene.Figure) { f.Fall(180).Stay(5).SitUp().Stay(12) }), 0, 60)
		assert.Equal(t, "fall down", c.raised())
		assert.Equal(t, detect.OnFloor, c.last.People[0].State)
	})
}

func TestAModelWithOtherNamesStillEndsAFallAndCatchesTheNext(t *testing.T) {
	eachLook(t, func(t *testing.T, c *camera) {
		model := *c.Model()
		model.Classes = slices.Clone(model.Classes)
		for i, action := range model.Classes {
			if action != recognize.Fall && action != recognize.Lie {
				model.Classes[i] += "ing"
			}
		}
		c.SetModel(&model)
		s := story(func(f *scene.Figure) { f.Fall(0).Stay(3).GetUp().Stay(2).WalkTo(-0.5, 0).Fall(0).Stay(2) })
		assert.Equal(t, "fall up fall", c.play(s, 0, s.Seconds()+2).raised())
	})
}

func TestLostPacketsDoNotHoldUpDown(t *testing.T) {
	eachLook(t, func(t *testing.T, c *camera) {
		c.damaged = true
		assert.Contains(t, c.play(fallen(), 0, 45).raised(), "down")
	})
}

func TestSomeoneWhoLiesWhereAClosedAlarmWasRaisesANewOne(t *testing.T) {
	eachLook(t, func(t *testing.T, c *camera) {
		c.play(fallen(), 0, 8).Dismiss(c.last.People[0].ID)
		assert.Equal(t, "fall", c.play(fallen(), 8, 60).raised())
		assert.Equal(t, "fall fall down", c.play(scene.New(), 0, 30).play(fallen(), 0, 40).raised())
	})
}

func TestSomeoneIsFoundOnTheFloorHoweverTheyGotThere(t *testing.T) {
	c := newCamera(t, withSecondLook)
	assert.Equal(t, "down", c.play(fallen(), 10, 42).raised(), "from the start")
	c = newCamera(t, withSecondLook)
	assert.Equal(t, "down", c.play(scene.New(), 0, 10).play(fallen(), 10, 45).raised(), "after a gap")
}

func TestASleeperIsLeftInPeaceUntilTheyRollOutOfBed(t *testing.T) {
	for _, zoned := range []bool{false, true} {
		c, s := newCamera(t, withSecondLook), scene.New()
		sleeper := s.Add(1.5, -0.5, 270).WalkTo(0, 0.3).Face(180).GoToBed().Stay(40)
		asleep := s.Seconds()
		sleeper.RollOffBed()
		require.Empty(t, c.play(s, 0, asleep).raised())
		require.Equal(t, detect.Resting, c.last.People[0].State)
		assert.True(t, slices.ContainsFunc(c.last.Room.Pieces(), func(p detect.Piece) bool { return p.Surface == detect.Floor }))
		if b := c.last.People[0].Box.Stretched(1.0/426, 1.0/240); zoned {
			c.SetPlaces([]detect.Polygon{{{b.X, b.Y}, {b.X + b.W, b.Y}, {b.X + b.W, b.Y + b.H}, {b.X, b.Y + b.H}}}, nil)
		}
		assert.Equal(t, "fall down", c.play(s, asleep, asleep+40).raised())
	}
}

func TestAFallOnATelevisionRaisesNothing(t *testing.T) {
	c, s := newCamera(t, withSecondLook), fallen()
	s.Cameras[0].FieldOfView = 26
	room, programme := scene.New().View(1, 640, 360), s.View(0, 240, 136)
	for at := 0.0; at < 45; at += max(0.08, at/20-0.3) {
		picture, _ := room.Frame(at)
		shown, _ := programme.Frame(at)
		fill(picture, image.Rect(200, 20, 452, 168), func(int, int) color.YCbCr { return color.YCbCr{Y: 20, Cb: 128, Cr: 128} })
		fill(picture, image.Rect(206, 26, 446, 162), func(x, y int) color.YCbCr { return shown.YCbCrAt(x-206, y-26) })
		c.step(picture, at)
	}
	assert.Empty(t, c.raised())
	assert.Empty(t, c.last.People)
}

func TestACameraThatHangsUpsideDownIsNoticed(t *testing.T) {
	c := newCamera(t, withSecondLook)
	assert.Zero(t, c.play(scene.New(), 0, 12).last.Turned)
	c = newCamera(t, withSecondLook)
	picture, _ := scene.New().View(0, 426, 240).Frame(0)
	for _, plane := range [][]byte{picture.Y, picture.Cb, picture.Cr} {
		slices.Reverse(plane)
	}
	for at := range 12 {
		c.step(picture, float64(at))
	}
	assert.Equal(t, 180, c.last.Turned)
}

func TestTheMapAndTheEmptyRoomOutlastThePipeline(t *testing.T) {
	first := newCamera(t, withSecondLook).play(scene.New(), 0, 62)
	next := newCamera(t, embeddedOnly)
	next.Remember(first.Memory())
	next.play(fallen(), 10, 10.5)
	assert.NotEmpty(t, next.last.Room.Pieces())
	assert.Equal(t, first.last.Room, next.last.Room)
	_, truth := fallen().View(0, 426, 240).Frame(10)
	assert.NotZero(t, next.Outline(truth[0].Box), "someone who fell meanwhile stands out from the stored background")
	assert.Zero(t, newCamera(t, embeddedOnly).play(fallen(), 10, 10.5).Outline(truth[0].Box))
}

func TestASmallerCopyThatFallsInStepIsAReflectionAndAnotherPersonIsNot(t *testing.T) {
	eachLook(t, func(t *testing.T, c *camera) {
		s := story(func(f *scene.Figure) { f.Fall(0) })
		s.Cameras[0].FieldOfView = 30
		room, mirror := s.View(0, 400, 240), s.View(0, 260, 156)
		picture := image.NewYCbCr(image.Rect(0, 0, 680, 240), image.YCbCrSubsampleRatio420)
		for at := 0.0; at < 8; at += 0.08 {
			left, _ := room.Frame(at)
			right, _ := mirror.Frame(at)
			fill(picture, picture.Rect, func(x, y int) color.YCbCr {
				if x < 400 {
					return left.YCbCrAt(x, y)
				}
				return right.YCbCrAt(min(669-x, 259), min(y, 155))
			})
			c.step(picture, at)
		}
		assert.Equal(t, "fall", c.raised())
	})
	eachLook(t, func(t *testing.T, c *camera) {
		s := scene.New()
		s.Add(-2.2, -0.6, 90).WalkTo(-1.4, -0.6).Fall(0)
		s.Add(2.2, 1.6, 270).WalkTo(1.4, 1.6).Fall(0)
		assert.Equal(t, "fall fall", c.play(s, 0, 8).raised())
	})
}

func fill(picture *image.YCbCr, area image.Rectangle, colour func(x, y int) color.YCbCr) {
	for i := range area.Dx() * area.Dy() {
		x, y := area.Min.X+i%area.Dx(), area.Min.Y+i/area.Dx()
		pixel, chroma := colour(x, y), picture.COffset(x, y)
		picture.Y[picture.YOffset(x, y)], picture.Cb[chroma], picture.Cr[chroma] = pixel.Y, pixel.Cb, pixel.Cr
	}
}
