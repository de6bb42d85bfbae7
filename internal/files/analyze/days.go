package analyze

import (
	"slices"
	"time"

	"watchd/internal/routine/days"
)

type dayLine struct {
	Type  string `json:"type"`
	Video string `json:"video"`
	days.Day
}

type countLine struct {
	Type  string `json:"type"`
	Video string `json:"video"`
	days.Count
}

// diary keeps a recording's days as the daemon keeps a room's.
type diary struct {
	days.Diary
	over []days.Record
	now  time.Time
}

func (d *diary) add(now time.Time, g days.Glance) {
	d.now = now
	if over := d.Add(now, g); over != nil {
		d.over = append(d.over, *over)
	}
}

// lines returns the days, oldest first, and then the lines' counts.
func (d *diary) lines(video string) (lines []any) {
	if d.now.IsZero() {
		return nil
	}
	records := slices.Concat(d.over, []days.Record{d.Record})
	for _, day := range slices.Backward(days.Summarise(records, d.now, len(records))) {
		lines = append(lines, dayLine{"day", video, day})
	}
	for _, count := range days.Counts(records, d.now.AddDate(0, 0, -len(records)-1), d.now.Add(time.Second)) {
		lines = append(lines, countLine{"count", video, count})
	}
	return lines
}
