package days

import (
	"math"
	"time"

	"watchd/internal/routine/gait"
)

// The names of the figures. Times of day are minutes on the clock since the day began, and so compare across a change of the clocks.
const (
	ToBed      = "to_bed"
	Up         = "up"
	NightExits = "night_exits"
	OutOfBed   = "out_of_bed_seconds"
	Walking    = "walk_seconds"
	Sitting    = "sit_seconds"
	Lying      = "lie_seconds"
	Speed      = "walk_speed"
	Rise       = "rise_seconds"
)

const (
	// The usual comes from usualDays before the night or the week in question, of which leastDays must give the figure.
	usualDays, leastDays = 28, 5
	// A week needs leastOfWeek days that give it.
	week, leastOfWeek = 7, 4
	// Lookback is how many earlier days a day is compared with.
	Lookback = usualDays + week
	// unusual is how many standard errors make a change. With nine figures a day, less would flag chance every week.
	unusual = 3.5
	// In seconds: how much of a night may be unseen for its exits to count, and how much more or
	// less of a day than usual may be seen for its totals to.
	nightUnseen, seenAlike = 30 * 60, 2 * 3600
)

// Change is a figure that is far from the usual.
type Change struct {
	Figure string `json:"figure"`
	// Value is the night's, or the median of the last seven days.
	Value float64 `json:"value"`
	Usual float64 `json:"usual"`
}

// figure says what counts as a change: at least a step and a share of the usual, in a direction, or in either if that is 0.
type figure struct {
	name        string
	weekly      bool
	step, share float64
	direction   float64
}

var figures = []figure{
	{name: ToBed, step: 90},
	{name: Up, step: 75},
	{name: NightExits, step: 2, direction: 1},
	{name: OutOfBed, step: 25 * 60, direction: 1},
	{name: Walking, weekly: true, step: 60, share: 0.25},
	{name: Sitting, weekly: true, step: 3600, share: 0.2},
	{name: Lying, weekly: true, step: 3600, share: 0.15},
	{name: Speed, weekly: true, share: 0.06, direction: -1},
	{name: Rise, weekly: true, step: 0.3, share: 0.2, direction: 1},
}

// measure fills in the figures that the day gives in full. A total from a day that was partly unseen would pass for stillness.
func (d *Day) measure(before []Day) {
	d.Figures = map[string]float64{}
	if n := d.Night; n != nil {
		for name, t := range map[string]time.Time{ToBed: n.ToBed, Up: n.Up} {
			if !t.IsZero() {
				d.Figures[name] = minuteOfDay(t)
			}
		}
		if n.Unseen <= nightUnseen {
			d.Figures[NightExits], d.Figures[OutOfBed] = float64(len(n.Exits)), n.outOfBed()
		}
	}
	// A room that is dark every night is still compared with itself.
	seen := []float64{d.seen}
	for i := range before {
		if before[i].seen > 0 {
			seen = append(seen, before[i].seen)
		}
	}
	const leastSeen = 8 * 3600
	if d.Over && !d.Blurred && d.seen >= leastSeen && math.Abs(d.seen-gait.Median(seen)) <= seenAlike {
		d.Figures[Walking], d.Figures[Sitting], d.Figures[Lying] = d.Walk, d.Sit, d.Lie
	}
	if d.Speed > 0 {
		d.Figures[Speed] = d.Speed
	}
	if d.Rise > 0 {
		d.Figures[Rise] = d.Rise
	}
}

func minuteOfDay(t time.Time) float64 { return float64((t.Hour()+24-Noon)%24*60 + t.Minute()) }

func (n *Night) outOfBed() (seconds float64) {
	for _, e := range n.Exits {
		seconds += e.Seconds
	}
	return seconds
}

// compare finds the usual, and the changes, of the last of some days.
func compare(days []Day) {
	d, view := &days[len(days)-1], ""
	d.Usual, d.Changes = map[string]float64{}, []Change{}
	for i := range days {
		if days[i].view != "" {
			view = days[i].view
		}
	}
	for _, f := range figures {
		length, least := 1, 1
		if f.weekly {
			length, least = week, leastOfWeek
		}
		split := max(len(days)-length, 0)
		before, lately := f.values(days[max(split-usualDays, 0):split], view), f.values(days[split:], view)
		if len(before) < leastDays {
			continue
		}
		usual := gait.Median(before)
		if len(lately) >= least || !f.weekly {
			d.Usual[f.name] = usual
		}
		if f.name == Up && d.Night != nil && d.Night.InBed {
			// Someone who is still in bed will be up no earlier than now. The day's last moment belongs to the next.
			if now := minuteOfDay(d.Band[len(d.Band)-1].Until.Add(-time.Second)); now > usual {
				lately = []float64{now}
			}
		}
		if len(lately) >= least && f.differs(gait.Median(lately), len(lately), usual, before) {
			d.Changes = append(d.Changes, Change{f.name, gait.Median(lately), usual})
		}
	}
}

// values returns a figure on the days that give it. Speeds come from one view, since a moved camera measures differently.
func (f *figure) values(days []Day, view string) (values []float64) {
	for i := range days {
		v, given := days[i].Figures[f.name]
		if f.name == Speed {
			v, given = days[i].speeds[view]
		}
		if given {
			values = append(values, v)
		}
	}
	return values
}

func (f *figure) differs(value float64, days int, usual float64, before []float64) bool {
	// Each day's deviation is capped, so that a few bad nights do not hide the next.
	least, deviation := max(f.step, f.share*usual), 0.0
	deviations := make([]float64, len(before))
	for i, v := range before {
		deviations[i] = math.Abs(v - usual)
	}
	limit := max(3*gait.Median(deviations), least/2)
	for _, v := range deviations {
		deviation += min(v, limit) / float64(len(before))
	}
	const toStandard = 1.25 // from a mean deviation to a standard one
	standardError := toStandard * deviation * math.Sqrt(1/float64(days)+1/float64(len(before)))
	return (value-usual)*f.direction >= 0 && math.Abs(value-usual) >= max(least, unusual*standardError)
}
