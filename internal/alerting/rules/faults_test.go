package rules_test

import (
	"image"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/detect"
	"watchd/internal/alerting/rules"
	"watchd/internal/config"
	"watchd/internal/live/sight"
	"watchd/internal/scene"
	"watchd/watch"
)

// These tests play a camera's troubles to an engine, and check both its sight and who is told.

const filmWidth, filmHeight = 128, 72

// shot gives the luma of each pixel.
type shot func(x, y int) int

var wideRoom = sync.OnceValue(func() *image.YCbCr {
	picture, _ := scene.New().View(0, filmWidth*3/2, filmHeight*3/2).Frame(0)
	return picture
})

func roomAt(left int) shot {
	return func(x, y int) int { return int(wideRoom().Y[wideRoom().YOffset(x+left, y+filmHeight/4)]) }
}

var (
	lounge = roomAt(0)
	black  = shot(func(int, int) int { return 16 })
	cloth  = shot(func(x, y int) int { return 120 + x/2 - y/3 })
)

// lens is a live camera, whose clock starts at noon.
type lens struct {
	testing.TB
	*rules.Engine
	now    rules.Moment
	feed   sight.Feed
	result watch.Result
	random *rand.Rand
	frozen bool // the sensor's noise stands still
	events []string
	last   rules.Event
}

func newLens(t testing.TB, cameraKeys, ruleLines string) *lens {
	cfg, err := config.Parse("c.yaml", []byte("cameras: {room: {source: a.mp4, "+cameraKeys+"}}\nrules: {"+ruleLines+"}"))
	require.NoError(t, err)
	c := &cfg.Cameras[0]
	frame := &capture.Frame{Image: image.NewYCbCr(image.Rect(0, 0, filmWidth, filmHeight), image.YCbCrSubsampleRatio420)}
	return &lens{
		TB: t, Engine: rules.New(&rules.House{}, c.Name, cfg.RulesFor(c), c.Layout()), result: watch.Result{Frame: frame},
		now: rules.Moment{Wall: time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)}, random: rand.New(rand.NewPCG(1, 2)),
	}
}

func (l *lens) note(events []rules.Event) {
	for _, e := range events {
		if l.events = append(l.events, e.Action); !e.Ends {
			l.last = e
		}
	}
}

func (l *lens) tick(by time.Duration, online bool) {
	l.now.At, l.now.Wall = l.now.At+by, l.now.Wall.Add(by)
	l.Sight().SetFeed(l.feed)
	l.note(l.Tick(l.now, online))
}

func (l *lens) play(pictures int, every time.Duration, luma shot) *lens {
	y := l.result.Image.Y
	for i := range y {
		y[i] = byte(luma(i%filmWidth, i/filmWidth))
	}
	for range pictures {
		if !l.frozen {
			y[l.random.IntN(len(y))] ^= 1
		}
		l.tick(every, true)
		l.note(l.Step(&l.result, l.now))
	}
	return l
}

func (l *lens) film(seconds int, luma shot) *lens { return l.play(seconds, time.Second, luma) }
func (l *lens) hours(n int, luma shot) *lens      { return l.play(6*n, 10*time.Minute, luma) }

func (l *lens) unplug(seconds int) *lens {
	for range seconds {
		l.tick(time.Second, false)
	}
	return l
}

// expect checks the events since the last check.
func (l *lens) expect(events ...string) *lens {
	l.Helper()
	require.Equal(l, events, l.events)
	l.events = nil
	return l
}

// lacks checks that a fall could be missed, and why.
func (l *lens) lacks(cause sight.Cause, words string) *lens {
	l.Helper()
	state := l.Sight().State()
	require.False(l, state.Sees)
	require.Equal(l, cause, state.Cause)
	require.Contains(l, state.String(), words)
	return l
}

func (l *lens) sees() *lens {
	l.Helper()
	require.Equal(l, sight.State{Sees: true}, l.Sight().State())
	return l
}

// restart is the daemon's, with its memory kept.
func (l *lens) restart(cameraKeys string) *lens {
	next := newLens(l.TB, cameraKeys, "")
	next.now.Wall = l.now.Wall
	next.Sight().Remember(l.Sight().Memory())
	return next
}

func TestOfflineWaitsOutAReconnectionAndEnds(t *testing.T) {
	l := newLens(t, "", "").lacks(sight.Offline, "no video")
	l.film(5, lounge).sees().unplug(20).lacks(sight.Offline, "no video").film(200, lounge).expect()
	l.unplug(100).expect("offline").film(1, lounge).sees().expect().film(10, lounge).expect("recovered")
	l.film(20, lounge).unplug(2).film(20, lounge).sees().expect()
	require.InDelta(t, 122, l.Sight().Unseen().Seconds(), 1)

	newLens(t, "", "a: {when: offline, for: 5m}").unplug(120).film(60, lounge).expect().unplug(301).expect("offline")
}

func TestVideoThatComesAndGoesIsToldOnce(t *testing.T) {
	for _, cycle := range [][2]int{{3, 22}, {15, 5}, {50, 20}} {
		l := newLens(t, "", "")
		for range 20 {
			l.unplug(cycle[1]).film(cycle[0], lounge)
		}
		l.lacks(sight.Offline, "keeps dropping out").expect("offline").film(150, lounge).sees().expect("recovered")
		require.InDelta(t, 20*cycle[1], l.Sight().Unseen().Seconds(), 1)
	}

	l := newLens(t, "", "")
	for range 100 { // a tenth of the time
		l.unplug(1).film(9, lounge)
	}
	l.sees().expect()
	for range 20 { // gaps that never end the connection
		l.film(5, lounge).feed.Lost += 2 * time.Second
	}
	l.lacks(sight.Offline, "keeps dropping out").expect("offline")
}

func TestACameraThatKeepsRelapsingIsNotLeftCalledWell(t *testing.T) {
	l := newLens(t, "", "")
	for range 20 {
		l.unplug(60).film(30, lounge)
	}
	l.expect("offline", "recovered", "offline").film(20, lounge).expect("recovered")
}

func TestPictureFaults(t *testing.T) {
	for name, c := range map[string]struct {
		luma  shot
		cause sight.Cause
	}{
		"dim":                 {func(x, y int) int { return 16 + lounge(x, y)/3 }, ""},
		"a lamp at one side":  {func(x, y int) int { return 16 + lounge(x, y)*(filmWidth-x)/filmWidth }, ""},
		"other shades":        {func(x, y int) int { return 255 - lounge(x, y) }, ""},
		"lights out":          {black, sight.Dark},
		"too dark":            {func(x, y int) int { return 16 + lounge(x, y)/10 }, sight.Dark},
		"dark with much gain": {func(x, y int) int { return 30 + lounge(x, y)/30 + (x*x*31+y*y*17+x*y*13)%24 }, sight.Dark},
		"a cloth":             {cloth, sight.Covered},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLens(t, "", "").film(10, lounge).film(60, c.luma)
			if c.cause == "" {
				l.sees().expect()
				return
			}
			l.lacks(c.cause, "cover").expect("covered").unplug(15).film(15, c.luma).expect().film(15, lounge).sees().expect("recovered")
		})
	}
	newLens(t, "", "").film(40, black).expect("covered")
	newLens(t, "", "").film(40, cloth).expect("covered").hours(8, black).film(40, cloth).expect()
	newLens(t, "", "a: {when: covered, enabled: false}").film(40, black).lacks(sight.Dark, "dark").expect()
}

func TestAPictureIsFrozenOnceItOutlastsKeyFrames(t *testing.T) {
	l := newLens(t, "", "").film(5, lounge)
	l.frozen = true
	l.film(100, lounge).sees().film(30, lounge).lacks(sight.Frozen, "frozen").expect("frozen")
	l.frozen = false
	l.film(5, lounge).lacks(sight.Frozen, "") // a viewer has woken it, so other frames are decoded
	l.film(25, lounge).sees().expect("recovered").frozen = true
	for range 16 {
		l.film(2, lounge).feed.Keys++
	}
	l.expect("frozen").film(1, roomAt(1)).sees()
}

func TestARoomThatIsDarkEachNightIsToldOnceAndNeverLooksWell(t *testing.T) {
	l := newLens(t, "", "").hours(10, lounge).hours(4, black).expect("covered").film(60, lounge).hours(5, black).hours(15, lounge).expect("recovered")
	for night := range 20 {
		l = l.restart("").hours(9, black).lacks(sight.Dark, "as is usual")
		require.False(t, l.Sight().State().Blind())
		l.hours(15+night%2*2-1, lounge).sees().expect()
	}
	l.hours(9, black).hours(6, lounge).expect()
	l.film(40, black).expect("covered").film(15, lounge).expect("recovered") // an opaque cover at midday
	l.hours(9, lounge).hours(19, black).expect().hours(2, black).expect("covered")
	require.True(t, l.Sight().State().Blind())
}

func TestDarknessIsNewsAgainAfterAWholeDayOfSightAndAlwaysForADarkRule(t *testing.T) {
	newLens(t, "", "").hours(8, black).hours(40, lounge).expect("covered", "recovered").film(40, black).expect("covered")
	newLens(t, "", "a: {when: dark}").hours(8, black).hours(16, lounge).hours(8, black).expect("dark", "recovered", "dark")
}

func TestEachImpairmentIsToldOnceWithItsRemedy(t *testing.T) {
	for _, c := range []struct {
		cause sight.Cause
		words string
		spoil func(*lens)
	}{
		{sight.Overloaded, "substreams", func(l *lens) { l.feed.Lag = 8 * time.Second }},
		{sight.Overloaded, "substreams", func(l *lens) { l.feed.Busy, l.feed.Starved = true, true }},
		{sight.Slow, "only 2 a second", func(l *lens) { l.feed.Rate = 2 }},
		{sight.Crowded, "mask", func(l *lens) { l.feed.Full = true }},
		{sight.Damaged, "cable", func(l *lens) { l.result.Damaged = true }},
		{sight.Damaged, "encryption", func(l *lens) { l.result.Damaged, l.result.Garbled = true, true }},
		{sight.Turned, "upside down; set rotate: 180", func(l *lens) { l.result.Turned = 180 }},
		{sight.Turned, "sideways; set rotate: 0", func(l *lens) { l.Sight().SetRotate(270); l.result.Turned = 90 }},
	} {
		l := newLens(t, "", "").film(5, lounge)
		c.spoil(l)
		l.film(25, lounge).lacks(c.cause, c.words).expect().film(100, lounge).expect("impaired")
		require.Equal(t, c.cause, l.last.Trouble.Cause)
		l.feed, l.result.Damaged, l.result.Turned = sight.Feed{Rate: 5}, false, 0
		l.film(15, lounge).sees().expect("recovered")
		require.InDelta(t, 125, l.Sight().Unseen().Seconds(), 1)
	}
}

func TestACameraThatAnswersIsNotBlamedOnItsCable(t *testing.T) {
	var m sight.Monitor
	m.SetFeed(sight.Feed{Unusable: true})
	m.Tick(sight.Moment{}, false)
	require.Equal(t, "the camera gives no video that watchd can use; see the cause on its tile, or in watchd status", m.State().String())
}

func TestARateThatDropsEachNightIsToldOnce(t *testing.T) {
	l := newLens(t, "", "")
	for range 3 {
		l.feed.Rate = 3
		l.hours(8, lounge).lacks(sight.Slow, "only 3").feed.Rate = 15
		l.hours(16, lounge).sees()
	}
	l.expect("impaired", "recovered")
}

func TestAFailingMainStreamIsToldWithoutItsAddressAndHidesNothingWorse(t *testing.T) {
	l := newLens(t, "", "")
	l.feed.MainError = "192.0.2.1 is unreachable"
	state := l.film(40, lounge).expect("impaired").Sight().State()
	require.True(t, state.Sees)
	require.Regexp(t, "^the main stream fails.*: 192.0.2.1", state.Details)
	require.NotContains(t, state.Notice+l.last.Trouble.String(), "192")
	require.Zero(t, l.Sight().Unseen())

	first := l.last.Incident
	l.feed.Lag = time.Minute
	l.film(60, lounge).lacks(sight.Overloaded, "").expect("impaired")
	require.Equal(t, first, l.last.Incident)
	l.feed.Lag = 0
	l.film(60, lounge).expect().feed.MainError = ""
	l.film(15, lounge).expect("recovered")
}

func TestMasksThatLeaveNoRoomForAPersonAreAFault(t *testing.T) {
	newLens(t, "masks: {a: {points: [[0.03, 0.04], [0.96, 0.02], [0.97, 0.95], [0.02, 0.97]]}}", "").film(40, lounge).lacks(sight.Masked, "masks").expect("impaired")
	newLens(t, "masks: {a: {points: [[0, 0], [0.8, 0], [0.8, 1], [0, 1]]}}", "").film(40, lounge).sees().expect()
}

func TestAKnockedCameraIsAFaultUntilItIsTurnedBackOrItsViewIsAccepted(t *testing.T) {
	const bed = "zones: {bed: {points: [[0, 0], [0.5, 0], [0.5, 0.5]]}}"
	knocked := func(keys string, by int) *lens {
		l := newLens(t, keys, "").film(10, lounge).film(40, roomAt(by)).lacks(sight.Moved, "turn it back").expect("impaired")
		l.result.People = []watch.Person{{Track: detect.Track{ID: 1, Travelled: true}}}
		return l
	}
	for _, by := range []int{6, 20, 60} {
		knocked(bed, by).film(15, lounge).sees().expect("recovered")
	}
	newLens(t, bed, "").film(10, lounge).film(60, roomAt(1)).sees().expect()

	l := knocked(bed, 20).hours(2, roomAt(20)).expect()
	l.restart(bed).film(40, roomAt(20)).lacks(sight.Moved, "")
	l.restart("").film(40, roomAt(20)).sees()
	l.Closed(l.last.Incident)
	l.film(60, roomAt(20)).sees().expect()

	knocked("", 20).hours(1, roomAt(20)).sees().expect("recovered")
}

func TestACameraThatPansIsToldOnce(t *testing.T) {
	l := newLens(t, "", "")
	l.result.People = []watch.Person{{Track: detect.Track{ID: 1, Travelled: true}}}
	for i := range 150 {
		l.play(1, 5*time.Second, roomAt(12*max(i%8-4, 4-i%8)))
	}
	l.lacks(sight.Moved, "pans").expect("impaired")
}

func TestAFaultFromBeforeARestartIsNeitherEndedNorToldAgain(t *testing.T) {
	l := newLens(t, "", "")
	require.True(t, l.Restore(rules.Event{Action: config.Impaired, Incident: 1 << 40}, image.Point{}))
	l.film(20, lounge).result.Turned = 90
	l.film(200, lounge).expect().result.Turned = 0
	l.film(160, lounge).expect("recovered")

	l = newLens(t, "", "")
	require.True(t, l.Restore(rules.Event{Action: config.Frozen, Incident: 1 << 40}, image.Point{}))
	l.frozen = true
	l.film(300, lounge).expect()
}

func TestAPausedCameraDoesNotLookWell(t *testing.T) {
	l := newLens(t, "", "")
	l.Sight().Pause(true)
	require.False(t, l.film(60, lounge).lacks(sight.Paused, "resume").expect().Sight().State().Blind())
}
