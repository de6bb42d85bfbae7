package rules_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/detect"
	"watchd/internal/config"
	"watchd/internal/routine/bed"
	"watchd/internal/routine/days"
	"watchd/internal/testing/testhome"
)

type home struct {
	testing.TB
	*testhome.Home
}

// newHome starts on a Monday at a time of day.
func newHome(t testing.TB, hour int, rule string) home {
	cfg, err := config.Parse("c.yaml", []byte(`cameras: {room: {source: a.mp4, lines: {door: {points: [[0.7, 0.5], [0.7, 1]]}}}}
rules:
  quiet: {when: impaired, enabled: false}
  silent: {when: offline, enabled: false}
  a: `+rule))
	require.NoError(t, err)
	return home{t, testhome.New(cfg, time.Date(2027, 3, 1, hour, 0, 0, 0, time.UTC), 1)}
}

func (h home) expect(state bed.State, events ...string) {
	h.Helper()
	is, _ := h.Bed()
	require.Equal(h, state, is)
	require.Equal(h, events, h.Events)
	h.Events = nil
}

func TestABedExitIsRaisedOnTheEdgeAndNotForSittingUpOrAVisitor(t *testing.T) {
	h := newHome(t, 23, "{when: bed_exit}")
	visitor := testhome.Standing
	visitor.ID = 2
	visit := func() {
		for visitor.Box.X = 140; visitor.Box.X > 20; visitor.Box.X -= 2 {
			h.Frame(visitor)
		}
		h.Frame()
		visitor.ID++ // their track breaks beside the bed
		h.Show(3*time.Second, visitor)
		h.Show(15 * time.Second)
	}
	visit()
	h.expect(bed.Out)
	h.GoToBed()
	h.Show(time.Minute, testhome.SittingUp)
	h.Show(time.Second, testhome.Lying)
	h.Show(time.Minute)
	h.Wait(3 * time.Hour)
	visit()
	h.expect(bed.In)

	h.Show(400*time.Millisecond, testhome.OnEdge)
	h.expect(bed.Edge, "bed_exit")
	_, shown := h.Bed()
	require.True(t, shown)
	h.Show(2*time.Second, testhome.Standing)
	h.expect(bed.Out)
	h.GoToBed()
	_, shown = h.Bed()
	require.False(t, shown)
}

func TestASleeperWhoReturnsUnderANewIDAfterARestartStillExits(t *testing.T) {
	h := newHome(t, 23, "{when: bed_exit}")
	h.GoToBed()
	h.Reboot()
	h.Show(time.Minute)
	h.expect(bed.In)
	risen := testhome.OnEdge
	risen.ID, risen.State = 7, detect.Seated
	h.Show(time.Second, risen)
	h.expect(bed.Edge, "bed_exit")
}

func TestRisingFromASofaOrInAPauseIsNoBedExit(t *testing.T) {
	h := newHome(t, 23, "{when: bed_exit}")
	h.Room = testhome.Bedroom(detect.Sofa)
	h.GoToBed()
	h.GetUp()
	h.expect("")

	h = newHome(t, 23, "{when: bed_exit}")
	h.GoToBed()
	h.Pause(true)
	h.GetUp()
	h.Pause(false)
	h.Frame()
	h.expect(bed.Out)
	require.Zero(t, h.Days()[0].BedExits)
}

func TestOutOfBedCountsOnlyALongExitAtNight(t *testing.T) {
	h := newHome(t, 20, "{when: out_of_bed}")
	h.GoToBed()
	h.GetUp()
	h.Wait(4 * time.Hour) // up since a nap, and late to bed
	h.GoToBed()
	h.GetUp()
	h.Wait(19 * time.Minute)
	h.GoToBed()
	h.expect(bed.In)
	h.GetUp()
	h.Wait(10 * time.Minute)
	h.Reboot()
	h.Frame()
	h.Wait(11 * time.Minute)
	h.expect(bed.Out, "out_of_bed")
	h.GoToBed()
	h.expect(bed.In, "back")
}

func TestNotUpIsRaisedOnceUnlessTheyHaveBeenUp(t *testing.T) {
	h := newHome(t, 6, "{when: not_up, by: 9:30}")
	h.GoToBed()
	h.Wait(time.Hour)
	h.GetUp()
	h.Wait(5 * time.Minute)
	h.GoToBed()
	h.Wait(2*time.Hour + 20*time.Minute)
	h.expect(bed.In)
	h.Wait(10 * time.Minute)
	h.expect(bed.In, "not_up")
	h.GetUp()
	h.GoToBed()
	h.Wait(time.Hour)
	h.expect(bed.In, "seen")

	h = newHome(t, 6, "{when: not_up, by: 9:30}")
	h.GoToBed()
	h.GetUp()
	h.Wait(2 * time.Hour)
	h.GoToBed()
	h.Wait(4 * time.Hour)
	h.expect(bed.In)
}

func TestNoMovementCountsNeitherAnEmptyRoomNorUnseenTime(t *testing.T) {
	h := newHome(t, 12, "{when: no_movement, for: 1h}")
	h.Frame()
	h.Wait(2 * time.Hour)
	h.GoToBed()
	h.Offline = true
	h.Wait(2 * time.Hour)
	h.expect("")
	h.Offline, h.Still = false, true
	h.Show(time.Minute, testhome.Lying)
	h.Wait(55 * time.Minute)
	h.expect(bed.In)
	h.Wait(10 * time.Minute)
	h.expect(bed.In, "no_movement")
	h.Still = false
	h.Frame(testhome.Lying)
	h.expect(bed.In, "moved")
}

func TestALineCountsByTheHourWithoutRaisingAnything(t *testing.T) {
	h := newHome(t, 11, "{action: wave}")
	start, walker := h.Now.Wall, testhome.Standing
	cross := func(from, step float64) {
		walker.ID++
		for i := range 30 {
			walker.Box.X = from + step*float64(i)
			h.Frame(walker)
		}
	}
	cross(135, -2)
	cross(135, -2)
	h.Wait(time.Hour)
	cross(75, 2)
	require.Empty(t, h.Events)
	require.Equal(t, []days.Count{{Hour: start, Line: "door", In: 2}, {Hour: start.Add(time.Hour), Line: "door", Out: 1}}, days.Counts(h.Records(), start, h.Now.Wall))
}

func TestASleeperWhoIsNeverSeenAgainIsNotCalledUp(t *testing.T) {
	h := newHome(t, 22, "{when: out_of_bed}")
	h.GoToBed()
	h.Show(15 * time.Second)
	h.Wait(15 * time.Hour)
	h.Frame()
	h.expect("")
}

// BenchmarkAFrameOfABedroom includes the rules, the bed, the gait, a line's count and the diary.
func BenchmarkAFrameOfABedroom(b *testing.B) {
	h := newHome(b, 23, "{when: bed_exit}")
	h.GoToBed()
	for b.Loop() {
		h.Frame(testhome.Lying)
	}
}

func TestAnExitLateInTheNightCountsUnlessTheyAreSeenUpAfterIt(t *testing.T) {
	for _, seen := range []bool{false, true} {
		h := newHome(t, 5, "{when: out_of_bed, for: 30m}")
		h.GoToBed()
		h.Wait(40 * time.Minute)
		h.GetUp()
		h.Wait(25 * time.Minute)
		want := []string{"out_of_bed"}
		if seen {
			h.Show(5*time.Second, testhome.Standing)
			h.Frame()
			want = nil
		}
		h.Wait(time.Hour)
		h.expect(bed.Out, want...)
	}
}
