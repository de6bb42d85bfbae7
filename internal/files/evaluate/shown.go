package evaluate

import (
	"maps"
	"slices"
	"time"

	"watchd/internal/files/labels"
	"watchd/recognize"
)

const (
	// shortestRow is the length of a window. A shorter action cannot be shown.
	shortestRow = 800 * time.Millisecond
	// rareRows is the number of rows under which actions count together, as one.
	rareRows = 8
)

// brief actions take less time than their rows, which include the pause around them.
var brief = []string{"sit_down", "get_up", "bend", "jump", recognize.Fall}

// Shown returns the mean, over the actions, of the percentage of rows in which a viewer would have seen
// the right one: a lasting action for half of its row, and a brief one for five frames or a quarter.
// Other gestures must be stand or unknown for three quarters.
func Shown(spans []labels.Span, model *recognize.Model) float64 {
	type tally struct{ right, rows int }
	byAction := map[string]tally{}
	for _, span := range spans {
		if span.Label == "" || span.End-span.Start < shortestRow {
			continue
		}
		action := actionOf(model, span.Label)
		t := byAction[action]
		if t.rows++; isShown(action, span.Sightings) {
			t.right++
		}
		byAction[action] = t
	}
	var groups []tally
	var rare tally
	for _, action := range slices.Sorted(maps.Keys(byAction)) {
		if t := byAction[action]; t.rows >= rareRows {
			groups = append(groups, t)
		} else {
			rare = tally{rare.right + t.right, rare.rows + t.rows}
		}
	}
	if rare.rows > 0 {
		groups = append(groups, rare)
	}
	var mean float64
	for _, t := range groups {
		mean += 100 * float64(t.right) / float64(t.rows*len(groups))
	}
	return mean
}

func isShown(action string, sightings []labels.Sighting) bool {
	right, frames := 0.0, float64(len(sightings))
	for _, s := range sightings {
		if s.Action == action || action == recognize.Unknown && s.Action == "stand" {
			right++
		}
	}
	needed := frames / 2
	if action == recognize.Unknown {
		needed = 0.75 * frames
	} else if slices.Contains(brief, action) {
		needed = min(frames/4, 5)
	}
	return right > 0 && right >= needed
}
