package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/store"
	"watchd/internal/config"
	"watchd/internal/routine/days"
	"watchd/internal/testing/testhome"
)

// stateWithDays returns a state folder with two years of days in some rooms, of which the first is the hall's.
// In the last week the walk slows and the camera has a gap, and the last night is restless.
func stateWithDays(t testing.TB, rooms int) string {
	now := time.Now().UTC()
	home := testhome.New(config.Config{Cameras: []config.Camera{{Name: "hall"}}}, days.Start(now).AddDate(0, 0, -35), 1)
	for left := 34; left >= 0; left-- {
		p := home.Usual(testhome.Lens{Focal: 0.85, Tilt: 25, Above: 2.4})
		if left < 7 {
			p.Speed *= 0.88
		}
		switch left {
		case 0:
			p.Exits = []time.Time{p.ToBed.Add(time.Hour), p.ToBed.Add(3 * time.Hour), p.ToBed.Add(5 * time.Hour)}
		case 3:
			p.Exits, p.Gap = nil, [2]time.Time{p.ToBed.Add(2 * time.Hour), p.ToBed.Add(6 * time.Hour)}
		}
		home.Live(p)
	}
	var changes store.Changes
	records := testhome.Repeated(home.Records()[:35], now, 729)
	records[len(records)-1].Lines = map[string][][2]int{"door": {11: {3, 2}, 12: {5, 4}}}
	for room := range rooms {
		for _, r := range records {
			changes.Days = append(changes.Days, store.Day{RoomID: strings.TrimSuffix(fmt.Sprint("camera hall ", room), " 0"), Record: r})
		}
	}
	state := t.TempDir()
	s, err := store.Open(state, store.Limits{MaxBytes: 1 << 30})
	require.NoError(t, err)
	require.NoError(t, s.Save(changes))
	require.NoError(t, s.Close())
	return state
}

const hallWithDoor = "    lines: {door: {points: [[0.95, 0], [0.95, 0.05]]}}\ntime_zone: UTC\n"

func TestDaysShowOnThePageAndInTheAPI(t *testing.T) {
	t.Parallel()
	d := start(t, walker(t).config()+hallWithDoor, "--state", stateWithDays(t, 1))
	var all []days.Day
	require.Eventually(t, func() bool {
		d.get("/api/days?camera=hall", &all)
		return all[0].Walk > 0
	}, patience, 100*time.Millisecond, "today's walking")
	require.Len(t, all, 730)
	require.Equal(t, 4, all[1].BedExits)
	require.Contains(t, string(d.fetch("/api/days.csv?limit=2", "")), "Out of bed three times, usually once")
	require.Contains(t, string(d.fetch("/api/counts.csv", "")), "T00:00:00Z,door,5,4\n")

	v := &visit{browser: newBrowser(t), d: d}
	v.open(d.link)
	v.open(d.url + "/#days")
	v.awaitText(".summary", "Out of bed three times, usually once. Walking 1")
	v.awaitText(".nights mark", "3× out")
	v.await(one(".trend b.changed"))
	// A night with a gap has two pieces of band, and the hatching shows between them.
	require.Equal(t, 2, evaluate[int](v.browser, `document.querySelectorAll(".nights details:nth-child(5) .in").length`))
	v.look("days")
	evaluate[any](v.browser, one(".trend")+".scrollIntoView() ?? true")
	v.look("days-weeks")
	v.click(`nav[aria-label=Period] a:last-child`)
	v.awaitText(`nav[aria-label=Period] [aria-current]`, "2 years")
	v.look("days-years")
}

// BenchmarkDaysView times the view of two years, on a box that keeps those of 64 rooms.
func BenchmarkDaysView(b *testing.B) {
	d, page := start(b, walker(b).config()+hallWithDoor, "--state", stateWithDays(b, 64)), newBrowser(b)
	page.open(d.link)
	for _, period := range []int{28, 731} {
		var milliseconds []float64
		for range 7 {
			milliseconds = append(milliseconds, evaluate[float64](page, fmt.Sprintf(`(async () => {
				const frame = () => new Promise(requestAnimationFrame);
				location.hash = "#report";
				while (document.querySelector(".trend")) await frame();
				const began = performance.now();
				location.hash = "#days/hall?days=%d";
				while (!document.querySelector(".trend")) await frame();
				return performance.now() - began;
			})()`, period)))
		}
		b.ReportMetric(median(milliseconds), fmt.Sprintf("ms/%d-days", period))
	}
}
