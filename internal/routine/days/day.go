package days

import (
	"maps"
	"math"
	"slices"
	"time"

	"watchd/internal/routine/gait"
)

const (
	// The fewest walks and rises whose median stands for a day.
	leastWalks, leastRises = 3, 2
	// blurred is the share of the time with anyone there, and leastCompany the seconds, from which company blurs a day's totals.
	blurred, leastCompany = 0.15, 60
)

// Day is one room's day as the API shows it. It runs from noon on its date until the next noon.
type Day struct {
	Day   string    `json:"day"`
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	// Over says that End has passed.
	Over bool `json:"over"`
	// BedExits counts each time that someone sat up to the edge, by day or night.
	BedExits int     `json:"bed_exits"`
	Walk     float64 `json:"walk_seconds"`
	Sit      float64 `json:"sit_seconds"`
	Lie      float64 `json:"lie_seconds"`
	Unseen   float64 `json:"unseen_seconds"`
	Company  float64 `json:"company_seconds"`
	// Blurred says that several people were there for much of the time.
	Blurred bool `json:"blurred"`
	// Speed and Rise are medians, and are left out if there were too few.
	Speed float64 `json:"walk_speed,omitempty"`
	Walks int     `json:"walks"`
	Rise  float64 `json:"rise_seconds,omitempty"`
	Night *Night  `json:"night,omitempty"`
	Band  []Span  `json:"band"`
	// Figures holds each figure that this day gives in full, and Usual what it has been before. Both are by the figure's name.
	Figures map[string]float64 `json:"figures"`
	Usual   map[string]float64 `json:"usual"`
	Changes []Change           `json:"changes"`
	Summary string             `json:"summary"`

	view   string // the one that Speed is from
	speeds map[string]float64
	seen   float64
	// pastNight says that the day has come as far as its morning.
	pastNight bool
}

// Span is a time in which the bed was seen. Between spans it was not.
type Span struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
	InBed bool      `json:"in_bed"`
}

// Summarise returns the days from the first record until now, newest first, but no more than most. A day without a
// record was unseen. The records are in order, and should begin Lookback days before the first that is wanted.
func Summarise(records []Record, now time.Time, most int) []Day {
	all := []Day{}
	if len(records) == 0 {
		return all
	}
	today := Start(now)
	byName := map[string]*Record{}
	for i := range records {
		byName[records[i].Day] = &records[i]
	}
	start := slices.MaxFunc([]time.Time{records[0].start(now.Location()), today.AddDate(0, 0, -most-Lookback)}, time.Time.Compare)
	for ; !start.After(today); start = start.AddDate(0, 0, 1) {
		r, watched := byName[Name(start)], start
		if r == nil {
			r = &Record{Day: Name(start)}
		} else if r == &records[0] { // the time before a room was first watched is not held against it
			watched = time.Unix(r.First, 0)
		}
		all = append(all, r.summary(start, watched, now))
	}
	for i := range all {
		all[i].measure(all[max(i-Lookback, 0):i])
	}
	first := max(len(all)-most, 0)
	for i := first; i < len(all); i++ {
		compare(all[max(i-Lookback, 0) : i+1])
		all[i].Summary = all[i].words()
	}
	all = all[first:]
	slices.Reverse(all)
	return all
}

func (r *Record) summary(start, watched, now time.Time) Day {
	end := start.AddDate(0, 0, 1)
	until := slices.MinFunc([]time.Time{end, now}, time.Time.Compare)
	d := Day{
		Day: r.Day, Start: start, End: end, Over: !now.Before(end), BedExits: r.Exits,
		Walk: tenths(r.Walking), Sit: tenths(r.Sitting), Lie: tenths(r.Lying), Company: tenths(r.Company),
		Unseen:  math.Floor(max(until.Sub(watched).Seconds()-r.Seen, 0)),
		Blurred: r.Company >= max(blurred*r.Occupied, leastCompany), Night: nightOf(r.Band, start, until),
		Band: make([]Span, len(r.Band)), speeds: map[string]float64{}, seen: r.Seen,
		pastNight: end.Sub(until) <= (Noon-earlyMorning)*time.Hour,
	}
	for i, s := range r.Band {
		d.Band[i] = Span{time.Unix(s.From, 0).In(now.Location()), time.Unix(s.Until, 0).In(now.Location()), s.InBed}
	}
	for _, view := range slices.Sorted(maps.Keys(r.Speeds)) {
		if speeds := r.Speeds[view]; len(speeds) >= leastWalks {
			if d.speeds[view] = math.Round(1000*gait.Median(speeds)) / 1000; len(speeds) > d.Walks {
				d.view, d.Speed, d.Walks = view, d.speeds[view], len(speeds)
			}
		}
	}
	if len(r.Rises) >= leastRises {
		d.Rise = tenths(gait.Median(r.Rises))
	}
	return d
}

func tenths(v float64) float64 { return math.Round(10*v) / 10 }
