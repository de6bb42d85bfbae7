// Package days keeps a record of each room's days, and says how each compares with the usual there.
// It reads no clock, and keeps nothing on disk.
package days

import (
	"maps"
	"math"
	"slices"
	"time"

	"watchd/internal/routine/bed"
)

// Noon is the hour at which a day begins, so that a whole night belongs to the day of its evening.
const Noon = 12

const (
	// longestStep is the most that one glance vouches for. After a longer gap, nobody was watching.
	longestStep = 5 * time.Second
	// sameExit is how far apart two cameras may report one exit.
	sameExit = 3 * time.Second
	// bridged is the longest gap, in seconds, that does not break the band. It still counts as unseen.
	bridged = 60
	// maxMeasures bounds the speeds of a view, and the rises, in one day.
	maxMeasures = 200
)

// Start returns when the day that holds a time began, in that time's location.
func Start(t time.Time) time.Time {
	year, month, day := t.Date()
	if t.Hour() < Noon {
		day--
	}
	return time.Date(year, month, day, Noon, 0, 0, 0, t.Location())
}

// Name returns the date of the day that holds a time.
func Name(t time.Time) string { return Start(t).Format(time.DateOnly) }

// Record is one room's day, as it is stored. Its times are Unix seconds.
type Record struct {
	Day string `json:"day"`
	// First and Last are when it was first and last added to.
	First int64  `json:"first"`
	Last  int64  `json:"last"`
	Band  []span `json:"band,omitempty"`
	Exits int    `json:"exits,omitempty"`
	// These are seconds.
	Seen     float64 `json:"seen,omitempty"`
	Walking  float64 `json:"walking,omitempty"`
	Sitting  float64 `json:"sitting,omitempty"`
	Lying    float64 `json:"lying,omitempty"`
	Occupied float64 `json:"occupied,omitempty"`
	Company  float64 `json:"company,omitempty"`
	// Speeds are kept by the view that measured them.
	Speeds map[string][]float64 `json:"speeds,omitempty"`
	Rises  []float64            `json:"rises,omitempty"`
	// Lines holds the crossings in and out, for each hour since the day began.
	Lines map[string][][2]int `json:"lines,omitempty"`
}

// Clone returns a copy that shares nothing that a Diary changes.
func (r *Record) Clone() Record {
	c := *r
	c.Band, c.Rises, c.Speeds, c.Lines = slices.Clone(r.Band), slices.Clone(r.Rises), maps.Clone(r.Speeds), maps.Clone(r.Lines)
	for view, speeds := range c.Speeds {
		c.Speeds[view] = slices.Clone(speeds)
	}
	for line, hours := range c.Lines {
		c.Lines[line] = slices.Clone(hours)
	}
	return c
}

// span is a time for which the bed was seen to be occupied, or not.
type span struct {
	From  int64 `json:"from"`
	Until int64 `json:"until"`
	InBed bool  `json:"in,omitempty"`
}

// Diary adds glances to a room's record. The zero value starts an empty one.
type Diary struct {
	Record Record
	last   time.Time
	exitAt time.Time
}

// Add takes what the room showed since the last call. If that begins a new day, it returns the record of the one that is over.
func (d *Diary) Add(now time.Time, g Glance) (over *Record) {
	passed := now.Sub(d.last)
	if d.last = now; passed < 0 || passed > longestStep {
		passed = 0
	}
	r, start := &d.Record, Start(now)
	if name := start.Format(time.DateOnly); name != r.Day {
		if r.Day != "" {
			over = new(*r)
		}
		*r = Record{Day: name, First: now.Unix()}
	}
	if now.Unix() < r.Last { // the clock was set back, and this time is already recorded
		return over
	}
	r.Last = now.Unix()
	if g.Exits > 0 && now.Sub(d.exitAt) >= sameExit {
		r.Exits, d.exitAt = r.Exits+g.Exits, now
	}
	r.addEvents(g, int(now.Sub(start).Hours()))
	if g.Sees {
		r.addTime(g, passed.Seconds())
	}
	return over
}

func (r *Record) addTime(g Glance, seconds float64) {
	add := func(sum *float64, holds bool) {
		if holds {
			*sum += seconds
		}
	}
	add(&r.Seen, true)
	add(&r.Walking, g.Walking)
	add(&r.Sitting, g.Sitting)
	add(&r.Lying, g.Lying)
	add(&r.Occupied, g.People > 0)
	add(&r.Company, g.People > 1)
	if g.Bed == "" {
		return
	}
	next := span{r.Last, r.Last, g.Bed == bed.In}
	if n := len(r.Band); n > 0 && r.Last-r.Band[n-1].Until <= bridged {
		if r.Band[n-1].Until = r.Last; r.Band[n-1].InBed == next.InBed {
			return
		}
	}
	r.Band = append(r.Band, next)
}

func (r *Record) addEvents(g Glance, hour int) {
	add := func(values []float64, v float64) []float64 {
		if len(values) == maxMeasures {
			return values
		}
		return append(values, math.Round(1000*v)/1000)
	}
	for _, seconds := range g.Rises {
		r.Rises = add(r.Rises, seconds)
	}
	for _, w := range g.Walks {
		if r.Speeds == nil {
			r.Speeds = map[string][]float64{}
		}
		r.Speeds[w.View] = add(r.Speeds[w.View], w.Speed)
	}
	for _, c := range g.Crossings {
		if r.Lines == nil {
			r.Lines = map[string][][2]int{}
		}
		hours := r.Lines[c.Line]
		hours = append(hours, make([][2]int, max(hour+1-len(hours), 0))...)
		if r.Lines[c.Line] = hours; c.In {
			hours[hour][0]++
		} else {
			hours[hour][1]++
		}
	}
}

// start returns when the record's day began.
func (r *Record) start(location *time.Location) time.Time {
	date, _ := time.Parse(time.DateOnly, r.Day) // Diary wrote it
	return time.Date(date.Year(), date.Month(), date.Day(), Noon, 0, 0, 0, location)
}
