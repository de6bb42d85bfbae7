// Package report sums up a month's incidents, and how well each room was watched.
package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"watchd/internal/alerting/alerts"
	"watchd/internal/alerting/store"
)

// MonthLayout is how a month is written.
const MonthLayout = "2006-01"

// Month is the report. An incident that someone has called not a fall counts only under Outcomes and its room's NotFalls.
type Month struct {
	Month string `json:"month"`
	Box   string `json:"box"`
	Falls int    `json:"falls"`
	Rooms []Room `json:"rooms"`
	// Hours counts falls by the local hour in which they began.
	Hours [24]int `json:"hours"`
	// Outcomes has "unrecorded" for those that nobody has given one.
	Outcomes map[string]int `json:"outcomes"`
	ToAnswer Times          `json:"answer_seconds"`
	ToHelp   Times          `json:"help_seconds"`
	OnFloor  Times          `json:"floor_seconds"`
}

// Room is one room's month.
type Room struct {
	Room     string `json:"room"`
	Falls    int    `json:"falls"`
	NotFalls int    `json:"not_falls"`
	// Others are the incidents of urgent rules.
	Others int     `json:"others"`
	Pauses int     `json:"pauses"`
	Paused float64 `json:"paused_seconds"`
	// Watched is the share of the time in which a fall would have been noticed. It is absent if that was not counted.
	Watched *float64 `json:"watched,omitempty"`
}

// Times sums up one of the falls' times, over those that have it.
type Times struct {
	Count   int     `json:"count"`
	Median  float64 `json:"median"`
	Longest float64 `json:"longest"`
}

// Source is where a report comes from.
type Source interface {
	Name() string
	Incidents(store.Filter) ([]alerts.Incident, error)
	Coverage(from, until time.Time) ([]store.Coverage, error)
}

// Span returns the filter for the month that starts at a local time.
func Span(start time.Time) store.Filter {
	return store.Filter{Since: start, Until: start.AddDate(0, 1, 0)}
}

// Incidents returns those of the month that starts at a local time, without rehearsals.
func Incidents(from Source, start time.Time) ([]alerts.Incident, error) {
	incidents, err := from.Incidents(Span(start))
	return slices.DeleteFunc(incidents, func(i alerts.Incident) bool { return i.Drill }), err
}

// For returns the report for the month that starts at a local time.
func For(from Source, start time.Time) (Month, error) {
	incidents, err := Incidents(from, start)
	if err != nil {
		return Month{}, err
	}
	coverage, err := from.Coverage(start, Span(start).Until)
	m := Month{Month: start.Format(MonthLayout), Box: from.Name(), Rooms: []Room{}, Outcomes: map[string]int{}}
	rooms := map[string]*Room{}
	for _, c := range coverage {
		rooms[c.RoomID] = &Room{Room: c.Room, Pauses: c.Pauses, Paused: c.Paused}
		if due := c.Until.Sub(c.Since).Seconds(); due > 0 {
			rooms[c.RoomID].Watched = new(min(c.Watched/due, 1))
		}
	}
	var toAnswer, toHelp, onFloor []*float64
	for _, i := range incidents {
		room := cmp.Or(rooms[i.RoomID], &Room{Room: i.Room})
		if rooms[i.RoomID] = room; !i.IsFall() {
			room.Others++
			continue
		}
		if m.Outcomes[cmp.Or(i.Outcome, "unrecorded")]++; i.Outcome == store.NotAFall {
			room.NotFalls++
			continue
		}
		m.Falls, room.Falls = m.Falls+1, room.Falls+1
		m.Hours[i.Fell.In(start.Location()).Hour()]++
		toAnswer, toHelp, onFloor = append(toAnswer, i.ToAnswer), append(toHelp, i.ToHelp), append(onFloor, i.FloorTime)
	}
	m.ToAnswer, m.ToHelp, m.OnFloor = sumUp(toAnswer), sumUp(toHelp), sumUp(onFloor)
	for _, id := range slices.Sorted(maps.Keys(rooms)) {
		m.Rooms = append(m.Rooms, *rooms[id])
	}
	slices.SortStableFunc(m.Rooms, func(a, b Room) int { return cmp.Compare(a.Room, b.Room) })
	return m, err
}

func sumUp(seconds []*float64) Times {
	var known []float64
	for _, s := range seconds {
		if s != nil {
			known = append(known, *s)
		}
	}
	n := len(known)
	if n == 0 {
		return Times{}
	}
	slices.Sort(known)
	return Times{Count: n, Median: (known[(n-1)/2] + known[n/2]) / 2, Longest: known[n-1]}
}
