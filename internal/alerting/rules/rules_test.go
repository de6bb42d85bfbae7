package rules_test

import (
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/detect"
	"watchd/flow"
	"watchd/internal/alerting/rules"
	"watchd/internal/config"
	"watchd/watch"
)

const house = `cameras:
  room:
    source: a.mp4
    zones:
      bed: {points: [[0.05, 0.4], [0.4, 0.4], [0.4, 0.65], [0.05, 0.65]], rest: true}
      porch: {points: [[0.7, 0.5], [1, 0.5], [1, 1], [0.7, 1]]}
    lines:
      door: {points: [[0.6, 0.7], [0.6, 1]]}
  hall:
    source: b.mp4
rules:
  the stage is black: {when: covered, enabled: false}
`

// stage plays people and pictures to an engine, and notes its events.
type stage struct {
	testing.TB
	*rules.Engine
	now    rules.Moment
	frame  capture.Frame
	events []string
}

func newStages(t testing.TB, ruleLines string) (room, hall *stage) {
	cfg, err := config.Parse("c.yaml", []byte(house+ruleLines))
	require.NoError(t, err)
	shared := &rules.House{}
	var stages [2]*stage
	for i, c := range cfg.Cameras {
		stages[i] = &stage{TB: t, Engine: rules.New(shared, c.Name, cfg.RulesFor(&c), c.Layout())}
		stages[i].resize(128, 72)
	}
	return stages[0], stages[1]
}

func newStage(t testing.TB, ruleLines string) *stage {
	room, _ := newStages(t, ruleLines)
	return room
}

func (s *stage) resize(width, height int) {
	s.frame.Image = image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
}

func (s *stage) pixels(b detect.Box) detect.Box {
	w, h := float64(s.frame.Image.Rect.Dx()), float64(s.frame.Image.Rect.Dy())
	return detect.Box{X: b.X * w, Y: b.Y * h, W: b.W * w, H: b.H * h}
}

func (s *stage) note(events []rules.Event) {
	for _, e := range events {
		s.events = append(s.events, strings.Join(strings.Fields(fmt.Sprint(e.Action, " ", e.Zone, " ", e.Direction)), " "))
	}
}

func (s *stage) advance(by time.Duration) {
	if s.now.At += by; !s.now.Wall.IsZero() {
		s.now.Wall = s.now.Wall.Add(by)
	}
}

func (s *stage) step(events []watch.Event, people ...watch.Person) {
	r := watch.Result{Frame: &s.frame, Events: events}
	for _, p := range people {
		p.Box = s.pixels(p.Box)
		r.People = append(r.People, p)
	}
	s.advance(flow.Step)
	s.note(s.Step(&r, s.now))
}

// show plays frames with these people in them.
func (s *stage) show(seconds float64, people ...watch.Person) *stage {
	for range int(seconds / flow.Step.Seconds()) {
		s.step(nil, people...)
	}
	return s
}

func (s *stage) wait(length time.Duration, online bool) *stage {
	for range length / time.Second {
		s.advance(time.Second)
		s.note(s.Tick(s.now, online))
	}
	return s
}

// report plays one frame in which the pipeline raises an event for a person.
func (s *stage) report(action string, p watch.Person) *stage {
	s.step([]watch.Event{{Action: action, Track: p.ID, Box: s.pixels(p.Box)}}, p)
	return s
}

// expect checks the events since the last check.
func (s *stage) expect(events ...string) *stage {
	s.Helper()
	require.Equal(s, events, s.events)
	s.events = nil
	return s
}

// upright is someone with their feet at a place.
func upright(id int, action string, x, y float64) watch.Person {
	return watch.Person{Track: detect.Track{ID: id, Box: detect.Box{X: x - 0.04, Y: y - 0.4, W: 0.08, H: 0.4}}, Action: action}
}

// lying is someone with their middle at a place.
func lying(id int, x, y float64) watch.Person {
	return watch.Person{Track: detect.Track{ID: id, Box: detect.BoxAround(x, y, 0.25, 0.14)}, Action: "lie", State: detect.Resting}
}

var inBed, besideBed = lying(1, 0.22, 0.52), lying(1, 0.22, 0.66)

func TestAnActionMustBeHeldInItsZoneAndThenCoolsDown(t *testing.T) {
	s := newStage(t, "  a: {action: wave, for: 2s, zones: porch, cooldown: 30s}")
	waving, standing := upright(1, "wave", 0.8, 0.9), upright(1, "stand", 0.8, 0.9)
	s.show(5, upright(1, "wave", 0.5, 0.9)).show(1.5, waving).show(1, standing).show(1.5, waving).expect()
	s.show(0.2, standing).show(1, waving).expect("wave porch")
	s.show(2, standing).show(5, waving).show(30, standing).expect()
	s.show(100, waving).expect("wave porch")
}

func TestZonesUseTheFeetAtAnyResolution(t *testing.T) {
	s := newStage(t, "  a: {when: enter, zones: [bed, porch]}\n  b: {when: leave, zones: porch}")
	s.show(3, upright(1, "walk", 0.2, 0.8)).expect() // the body covers the bed
	s.show(3, upright(1, "walk", 0.8, 0.9)).expect("enter porch")
	s.resize(640, 480)
	s.show(40, upright(1, "walk", 0.8, 1)).expect()
	s.show(3, upright(1, "walk", 0.5, 0.9)).expect("leave porch")
}

func TestALostTrackHasLeftOnlyAtThePicturesEdge(t *testing.T) {
	s := newStage(t, "  a: {when: leave, zones: porch}")
	s.show(3, upright(1, "stand", 0.8, 0.9)).show(20).expect()
	s.show(3, upright(2, "walk", 0.96, 0.9)).show(3).expect("leave porch")
}

func TestGettingOutOfBedAtNightAfterHoursUnseen(t *testing.T) {
	s := newStage(t, "  a: {when: leave, zones: bed, hours: 22:00-06:00}")
	s.now.Wall = time.Date(2027, 1, 1, 21, 0, 0, 0, time.UTC)
	s.show(5, inBed).show(5, upright(1, "walk", 0.3, 0.8)).expect()
	s.show(5, inBed).show(1).wait(5*time.Hour, true).show(1).expect()
	s.show(5, upright(1, "stand", 0.3, 0.8)).expect("leave bed")
}

func TestLoiteringOutlastsAMomentUnseenAndNeedsNoFrames(t *testing.T) {
	s := newStage(t, "  a: {when: loiter, zones: porch, for: 1m}")
	s.show(30, upright(1, "stand", 0.8, 0.9)).show(4).show(1, upright(1, "stand", 0.8, 0.9)).wait(20*time.Second, true).expect()
	s.wait(time.Hour, true).expect("loiter porch")
}

func TestALineIsCrossedInOneDirectionBetweenItsEnds(t *testing.T) {
	s := newStage(t, "  a: {when: cross, lines: door, direction: left}")
	walk := func(y float64, xs ...float64) *stage {
		for _, x := range xs {
			s.show(0.2, upright(1, "walk", x, y))
		}
		return s
	}
	walk(0.9, 0.5, 0.7, 0.61, 0.59, 0.61, 0.59, 0.7).expect()
	walk(0.9, 0.6, 0.5).expect("cross door left")
	walk(0.5, 0.5, 0.7, 0.5).expect()
}

func TestNobodyMeansOnNoneOfTheCamerasWithinTheHours(t *testing.T) {
	room, hall := newStages(t, "  a: {when: nobody, for: 1h, hours: 07:00-12:00}")
	room.now.Wall = time.Date(2027, 1, 1, 5, 0, 0, 0, time.UTC)
	hall.now = room.now
	both := func(length time.Duration) {
		for range length / time.Minute {
			room.wait(time.Minute, true)
			hall.wait(time.Minute, true)
		}
	}
	both(170 * time.Minute)
	hall.show(1, upright(1, "walk", 0.5, 0.9)).show(1)
	both(50 * time.Minute)
	room.expect()
	both(20 * time.Minute)
	room.expect("nobody")
	hall.show(1, upright(2, "walk", 0.5, 0.9)).expect()
	room.wait(time.Second, true).expect("seen")
}

func TestAChairThatIsTakenForSomeoneDoesNotHideThatNobodyIsThere(t *testing.T) {
	s := newStage(t, "  a: {when: nobody, for: 1m, cameras: [room]}")
	chair := upright(1, "sit", 0.5, 0.9)
	s.show(90, chair).expect()
	chair.Lifeless = true
	s.show(61, chair).expect("nobody")
	people, _, occupied := s.Presence()
	require.Zero(t, people)
	require.False(t, occupied)
}

func TestSomeoneWhoStaysInBedIsNoSignOfLifeButStillFillsTheBed(t *testing.T) {
	s := newStage(t, "  life: {when: nobody, for: 1m, cameras: [room]}\n  empty: {when: nobody, for: 1m, zones: bed}")
	s.show(61, inBed).expect("nobody")
	s.show(1, upright(1, "walk", 0.5, 0.9)).expect("seen")
	s.show(61, upright(1, "sit", 0.5, 0.9)).expect("nobody bed")
}

func TestHoursMuteAFallOnlyByAClockKnownToBeRight(t *testing.T) {
	s := newStage(t, "  a: {when: fall, hours: 22:00-06:00}")
	s.now.Wall = time.Date(1970, 1, 1, 12, 0, 0, 0, time.UTC)
	s.report("fall", besideBed).report("up", besideBed).expect("fall", "up")
	s.now.Trusted = true
	s.report("fall", besideBed).report("up", besideBed).expect()
}

func TestSomeoneStillDownWhenAPauseEndsIsReported(t *testing.T) {
	s := newStage(t, "")
	s.Pause(true)
	s.report("fall", besideBed).report("down", besideBed).wait(time.Minute, true).expect()
	s.Pause(false)
	s.wait(time.Second, true).expect("down")
}

func TestADamagedFrameRaisesNothing(t *testing.T) {
	s := newStage(t, "  a: {when: enter, zones: porch}")
	s.frame.Damaged = true
	s.show(5, upright(1, "walk", 0.8, 0.9)).expect()
}

func TestAZoneOrALineAlertsByItselfUnlessARuleTakesOver(t *testing.T) {
	walk := func(ruleLines string) *stage {
		text := strings.NewReplacer("[0.7, 1]]", "[0.7, 1]], alert: Enter", "[0.6, 1]]", "[0.6, 1]], alert: cross").Replace(house)
		cfg, err := config.Parse("c.yaml", []byte(text+ruleLines))
		require.NoError(t, err)
		s := newStage(t, "")
		s.Configure(cfg.RulesFor(&cfg.Cameras[0]), cfg.Cameras[0].Layout())
		return s.show(1, upright(1, "walk", 0.5, 0.9)).show(3, upright(1, "walk", 0.8, 0.9))
	}
	walk("").expect("cross door right", "enter porch")
	walk("  a: {when: enter, zones: porch, for: 1m}\n  b: {when: cross, lines: door, direction: left}").expect()
}

func BenchmarkStep(b *testing.B) {
	s := newStage(b, "  a: {when: leave, zones: bed}\n  b: {action: wave}\n  c: {when: cross, lines: door}\n  d: {when: nobody, for: 12h}")
	s.resize(1280, 720)
	r := watch.Result{Frame: &s.frame, People: []watch.Person{upright(1, "walk", 0.5, 0.9)}}
	for b.Loop() {
		s.advance(flow.Step)
		s.Step(&r, s.now)
	}
}
