package labels

import (
	"cmp"
	"slices"
	"time"

	"watchd/detect"
	"watchd/flow"
	"watchd/watch"
)

// Lag is how long after a moment a window shows it best, allowing for the label's smoothing.
const Lag = 3 * flow.Step

// Sighting is one person in one analysed frame.
type Sighting struct {
	Time time.Duration
	detect.Track
	Action string
	// Window is empty unless the Collector keeps windows.
	Window flow.Window
}

// Span is a row with the sightings of its most prominent person. It has none if nobody was there.
type Span struct {
	Row
	Sightings []Sighting
}

// Collector gathers one video's spans from its results, whatever made the frames.
type Collector struct {
	keepWindows bool
	spans       []Span
	waiting     []int               // spans that have not begun, by start
	open        map[int]*candidates // by span
	last        map[int]keptWindow  // by track
	frames      int
}

// candidates holds everyone seen during one span, by track.
type candidates struct {
	area      map[int]float64
	sightings map[int][]Sighting
}

type keptWindow struct {
	flow.Window
	frame int
}

// NewCollector returns a collector for rows of one video.
func NewCollector(rows []Row, keepWindows bool) *Collector {
	c := &Collector{keepWindows: keepWindows, open: map[int]*candidates{}, last: map[int]keptWindow{}}
	for i, row := range rows {
		c.spans, c.waiting = append(c.spans, Span{Row: row}), append(c.waiting, i)
	}
	slices.SortFunc(c.waiting, func(a, b int) int { return cmp.Compare(rows[a].Start, rows[b].Start) })
	return c
}

// Add takes the video's next result.
func (c *Collector) Add(r *watch.Result) {
	c.frames++
	moment := max(r.Time-Lag, 0)
	// Closing before opening gives a window even to a span that falls between two frames.
	for i := range c.open {
		if moment > c.spans[i].End {
			c.close(i)
		}
	}
	for ; len(c.waiting) > 0 && c.spans[c.waiting[0]].Start <= moment; c.waiting = c.waiting[1:] {
		c.open[c.waiting[0]] = &candidates{map[int]float64{}, map[int][]Sighting{}}
	}
	for _, person := range r.People {
		if c.keepWindows && person.Window == nil || len(c.open) == 0 {
			continue
		}
		s := Sighting{Time: r.Time, Track: person.Track, Action: person.Action}
		if c.keepWindows {
			s.Window = c.keep(person)
		}
		for _, seen := range c.open {
			seen.area[s.ID] += s.Box.Area()
			seen.sightings[s.ID] = append(seen.sightings[s.ID], s)
		}
	}
}

// keep copies a window, sharing rows with the track's copy from the frame before.
func (c *Collector) keep(person watch.Person) flow.Window {
	last := c.last[person.ID]
	if last.frame != c.frames-1 {
		last = keptWindow{}
	}
	kept := person.Window.CloneAfter(&last.Window, person.Fresh)
	c.last[person.ID] = keptWindow{kept, c.frames}
	return kept
}

// close gives a span to the track that covered most of the picture.
func (c *Collector) close(span int) {
	seen, most, winner := c.open[span], 0.0, 0
	for id, area := range seen.area {
		if area > most || area == most && id < winner {
			most, winner = area, id
		}
	}
	c.spans[span].Sightings = seen.sightings[winner]
	delete(c.open, span)
}

// Spans ends the video, and returns a span for each row, in the rows' order.
func (c *Collector) Spans() []Span {
	for i := range c.open {
		c.close(i)
	}
	return c.spans
}
