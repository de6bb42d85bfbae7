package days_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"watchd/internal/config"
	"watchd/internal/routine/days"
	"watchd/internal/testing/testhome"
)

var corner = testhome.Lens{Focal: 0.85, Tilt: 25, Above: 2.4}

// newHome starts at noon on a day of 2027 in London, where the clocks change on 28 March and 31 October.
func newHome(t testing.TB, month time.Month, day int, seed uint64) *testhome.Home {
	cfg, err := config.Parse("c.yaml", []byte("time_zone: Europe/London\ncameras: {room: {source: a.mp4}}"))
	require.NoError(t, err)
	h := testhome.New(cfg, time.Date(2027, month, day, days.Noon, 0, 0, 0, cfg.Location()), seed)
	h.Frame()
	return h
}

func TestAMonthGivesItsTimesItsExitsAndItsPlantedChanges(t *testing.T) {
	t.Parallel()
	h, lens := newHome(t, time.March, 5, 1), corner
	var plans []testhome.Plan
	planted := map[int][]string{12: {days.NightExits}, 15: {days.Up}, 18: {days.ToBed}, 26: {days.OutOfBed}}
	const slowsFrom = 24
	for day := range 31 {
		if day == 6 {
			lens.Tilt, lens.Pan = 33, 10
		}
		p := h.Usual(lens)
		at := func(hours float64) time.Time { return p.ToBed.Add(time.Duration(hours * float64(time.Hour))) }
		switch day {
		case 4:
			p.Gap = [2]time.Time{at(-4), at(-0.5)}
		case 9:
			p.Exits, p.Gap = []time.Time{at(1)}, [2]time.Time{at(2), at(6)}
		case 12:
			p.Exits, p.ExitLength = []time.Time{at(1), at(3), at(5), at(6)}, 3*time.Minute
		case 15:
			p.Up = p.Up.Add(150 * time.Minute)
		case 18:
			p.ToBed, p.Exits = at(3), nil
		case 20:
			p.Visitor = 4 * time.Hour
			h.Reboot()
		case 26:
			p.Exits, p.ExitLength = []time.Time{at(3)}, 70*time.Minute
		}
		if day >= slowsFrom {
			p.Speed, p.Rise = 0.9*p.Speed, 1.5*p.Rise
		}
		h.Live(p)
		plans = append(plans, p)
	}

	got := h.Days()[1:]
	slices.Reverse(got)
	require.Len(t, got, len(plans))
	var unplanted []string
	for i, d := range got {
		p := plans[i]
		t.Log(d.Day, d.Speed, d.Rise, d.Summary)
		require.NotNil(t, d.Night, d.Day)
		assert.WithinDuration(t, p.ToBed, d.Night.ToBed, 10*time.Second, d.Day)
		assert.WithinDuration(t, p.Up, d.Night.Up, 10*time.Second, d.Day)
		assert.Equal(t, len(p.Exits)+1, d.BedExits, d.Day)
		require.Len(t, d.Night.Exits, len(p.Exits), d.Day)
		for j, exit := range d.Night.Exits {
			assert.WithinDuration(t, p.Exits[j], exit.Time, 10*time.Second, d.Day)
			assert.InDelta(t, p.ExitLength.Seconds(), exit.Seconds, 15, d.Day)
		}
		assert.InDelta(t, p.Gap[1].Sub(p.Gap[0]).Seconds(), d.Unseen, 30, d.Day)
		assert.InDelta(t, p.Sits.Seconds(), d.Sit, 60, d.Day)
		assert.InDelta(t, 4*(p.Walks+1), d.Walk, 10, d.Day)
		assert.InDelta(t, p.Rise, d.Rise, 0.4, d.Day)
		assert.Equal(t, p.Visitor > 0, d.Blurred, d.Day)
		flagged := changed(d)
		assert.Subset(t, flagged, planted[i], d.Day)
		for _, figure := range flagged {
			if !slices.Contains(planted[i], figure) && (i < slowsFrom || figure != days.Speed && figure != days.Rise) {
				unplanted = append(unplanted, d.Day+" "+figure)
			}
		}
	}
	assert.LessOrEqual(t, len(unplanted), 1, unplanted)
	assert.Subset(t, changed(got[slowsFrom+6]), []string{days.Speed, days.Rise})
	assert.Equal(t, 23*time.Hour, got[22].End.Sub(got[22].Start))
	assert.Regexp(t, `^Up at 0\d:\d\d\. Out of bed four times, usually once\. Walking as usual\.$`, got[12].Summary)
	assert.Regexp(t, `Out of bed at least once\..* Unseen for 4 h\.$`, got[9].Summary)
	assert.NotContains(t, got[9].Figures, days.NightExits)
	assert.NotContains(t, got[4].Figures, days.Sitting)
	assert.Contains(t, got[20].Summary, "Several people")
}

func changed(d days.Day) (figures []string) {
	for _, c := range d.Changes {
		figures = append(figures, c.Figure)
	}
	return figures
}

func TestTheNightOnWhichTheClocksGoBackIsOneDayOf25Hours(t *testing.T) {
	t.Parallel()
	h := newHome(t, time.October, 30, 1)
	p := h.Usual(corner)
	first := time.Date(2027, 10, 31, 0, 30, 0, 0, time.UTC)
	p.Exits = []time.Time{first, first.Add(time.Hour)} // both at 01:30 on the clock
	h.Live(p)
	d := h.Days()[1]
	require.Equal(t, "2027-10-30", d.Day)
	require.Equal(t, 25*time.Hour, d.End.Sub(d.Start))
	require.Len(t, d.Night.Exits, 2)
	require.Less(t, d.Unseen, 10.0)
}

func TestANapIsNoNightAndAnUnseenRisingIsNotGuessed(t *testing.T) {
	t.Parallel()
	h := newHome(t, time.June, 1, 1)
	h.GoToBed()
	h.Wait(3 * time.Hour)
	h.GetUp()
	require.Nil(t, h.Days()[0].Night)
	h.Wait(7 * time.Hour)
	h.GoToBed()
	h.Wait(4 * time.Hour)
	require.Contains(t, h.Days()[0].Summary, "Still in bed")
	h.Offline = true
	h.Wait(6 * time.Hour)
	h.Offline = false
	h.Walk(corner, 0.8, 1.6)
	d := h.Days()[0]
	require.Equal(t, 22, d.Night.ToBed.Hour())
	require.Zero(t, d.Night.Up)
	require.Contains(t, d.Summary, "Getting up was not seen. Not seen out of bed in the night.")
}

func TestAWorryingDayIsNotToldAsAnOrdinaryOne(t *testing.T) {
	t.Parallel()
	h := newHome(t, time.June, 1, 1)
	for range 12 {
		h.Live(h.Usual(corner))
	}
	p := h.Usual(corner)
	p.Walks = 0
	h.Live(p)
	require.Contains(t, h.Days()[1].Summary, "Walking was seen for only")

	noon := h.Now.Wall
	h.Until(noon.Add(10 * time.Hour))
	h.GoToBed()
	h.Until(noon.Add(16*time.Hour + 30*time.Minute))
	h.GetUp()
	h.Wait(100 * time.Minute)
	h.GoToBed()
	h.Wait(3 * time.Hour)
	h.GetUp()
	require.Regexp(t, `^Up at 04:30, usually .*\. Not out of bed before that\. In bed again from 06:1\d to 09:1\d\.`, h.Days()[0].Summary)

	h.Until(noon.Add(47 * time.Hour))
	require.Contains(t, h.Days()[0].Summary, "in view all night, but nobody was seen in bed")

	h.Until(noon.Add(58 * time.Hour))
	h.GoToBed()
	h.Until(noon.Add(66 * time.Hour))
	require.NotContains(t, changed(h.Days()[0]), days.Up, "at 06:00 it is early yet")
	h.Until(noon.Add(70*time.Hour + 30*time.Second))
	require.Contains(t, h.Days()[0].Summary, "Still in bed at 10:00, usually up at 0")
	h.Until(noon.Add(73 * time.Hour))
	require.Contains(t, changed(h.Days()[1]), days.Up)
}

func BenchmarkSummariseTwoYears(b *testing.B) {
	h := newHome(b, time.June, 1, 1)
	h.Live(h.Usual(corner))
	records := testhome.Repeated(h.Records()[:1], h.Now.Wall, 731)
	for b.Loop() {
		days.Summarise(records, h.Now.Wall, 731)
	}
}
