package main

import (
	"fmt"
	"io"
	"math"
	"slices"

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
