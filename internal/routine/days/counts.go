package days

import (
	"maps"
	"slices"
	"time"
)

// Count is the crossings of one line in one hour.
type Count struct {
	Hour time.Time `json:"hour"`
	Line string    `json:"line"`
	In   int       `json:"in"`
	Out  int       `json:"out"`
}

// Counts returns the hours with any crossing that begin from one time and before another, in order.
func Counts(records []Record, since, until time.Time) []Count {
	counts := []Count{}
	for _, r := range records {
		start := r.start(since.Location())
		for _, line := range slices.Sorted(maps.Keys(r.Lines)) {
			for i, n := range r.Lines[line] {
				if hour := start.Add(time.Duration(i) * time.Hour); n != [2]int{} && !hour.Before(since) && hour.Before(until) {
					counts = append(counts, Count{hour, line, n[0], n[1]})
				}
			}
		}
	}
	slices.SortStableFunc(counts, func(a, b Count) int { return a.Hour.Compare(b.Hour) })
	return counts
}
