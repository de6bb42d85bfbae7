package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"watchd/internal/falls"
	"watchd/recognize"
)

// validate prints how a model does on the windows of tracks that it was not fitted to.
func validate(w io.Writer, model *recognize.Model, tracks [][]row) {
	n := len(model.Classes)
	confusion, totals := make([]float64, n*n), make([]float64, n)
	var scores []recognize.Scores
	examples := examplesOf(tracks)
	for i := range examples {
		e := &examples[i]
		scores = append(scores, model.Score(nil, &e.Window))
		confusion[model.Class(e.Label)*n+scores[i].Best()] += float64(e.Weight)
		totals[model.Class(e.Label)] += float64(e.Weight)
	}
	var recall, present float64
	for c, name := range model.Classes {
		if totals[c] == 0 {
			continue
		}
		fmt.Fprintf(w, "%-9s", name)
		for _, weight := range confusion[c*n:][:n] {
			fmt.Fprintf(w, "%4.0f", 100*weight/totals[c])
		}
		fmt.Fprintln(w)
		recall, present = recall+confusion[c*n+c]/totals[c], present+1
	}
	var likelihoods []float64
	for trial := *model; len(likelihoods) < 20; {
		trial.Sharpness = 1 + 0.25*float64(len(likelihoods))
		var sum float64
		for i, s := range scores {
			sum += float64(examples[i].Weight) * math.Log(trial.Probability(s, model.Class(examples[i].Label)))
		}
		likelihoods = append(likelihoods, sum)
	}
	best := 1 + 0.25*float64(slices.Index(likelihoods, slices.Max(likelihoods)))
	fmt.Fprintf(w, "mean recall %.1f%%; calibration error %.1f%%; best sharpness %.2f\n", 100*recall/present, 100*calibrationError(model, examples, scores), best)
}

// calibrationError is the mean gap between confidence and accuracy, over tenths of confidence.
func calibrationError(model *recognize.Model, examples []recognize.Example, scores []recognize.Scores) (mean float64) {
	var gaps [11]float64
	for i, s := range scores {
		confidence := model.Probability(s, s.Best())
		if gaps[int(10*confidence)] += confidence; s.Best() == model.Class(examples[i].Label) {
			gaps[int(10*confidence)]--
		}
	}
	for _, gap := range gaps {
		mean += math.Abs(gap) / float64(len(scores))
	}
	return mean
}

// validateFalls replays the tracks through the rule for events, and prints what it catches.
func validateFalls(w io.Writer, model *recognize.Model, tracks [][]row) {
	type tally struct{ falls, caught, alerts, lyingDown int }
	bySet := map[string]*tally{}
	for _, track := range tracks {
		set, _, _ := strings.Cut(track[0].Clip, "/")
		if bySet[set] == nil {
			bySet[set] = &tally{}
		}
		var monitor falls.Monitor
		var events []falls.Event
		t, fell := bySet[set], []row(nil)
		for i, r := range track {
			window := windowAt(track, i)
			if i+1 == len(track) || track[i+1].Time > r.Time {
				events = monitor.Step(events, r.Time, false, []falls.Sighting{falls.Sight(r.Track, &window, model, model.Score(nil, &window))})
			}
			if r.Label == "fall" {
				fell = append(fell, r)
			}
		}
		raised := slices.IndexFunc(events, func(e falls.Event) bool { return e.Action == falls.Fall })
		switch {
		case len(fell) > 0 && fell[0].Time > track[0].Time+time.Second/2 && track[len(track)-1].Time > fell[len(fell)-1].Time+time.Second:
			t.falls++
			if raised >= 0 && events[raised].Time < fell[len(fell)-1].Time+3*time.Second {
				t.caught++
			}
		case len(fell) == 0 && raised >= 0 && slices.ContainsFunc(track, func(r row) bool { return r.Label == "lie_down" }):
			t.lyingDown++
		case len(fell) == 0 && raised >= 0:
			t.alerts++
		}
	}
	for _, set := range slices.Sorted(maps.Keys(bySet)) {
		t := bySet[set]
		fmt.Fprintf(w, "%s: %d of %d falls caught; alerts for %d who lay down on purpose, and %d others\n", set, t.caught, t.falls, t.lyingDown, t.alerts)
	}
}
