package recognize

import (
	"context"
	"math"
)

const (
	// usualSharpness is what calibration tends to find. It serves when nothing can be held out.
	usualSharpness = 3
	// The search covers this range. Above it, a held-out set without errors would claim certainty.
	leastSharpness, mostSharpness = 1.0, 6.0
	// calibrationExamples bounds the second fit, and the windows that it is tried on.
	calibrationExamples = 12000
)

// calibrate fits a model without a third of the groups, and returns the sharpness under
// which their labels are likeliest. The training windows themselves would flatter it.
func calibrate(ctx context.Context, examples []Example, o Options) float64 {
	kept, held := holdOut(examples)
	o.Progress = func(float64) {}
	m, err := fit(ctx, kept, o)
	if err != nil {
		return usualSharpness
	}
	var known []Example
	var scores []Scores
	for i := range held {
		if m.Class(held[i].Label) >= 0 {
			known, scores = append(known, held[i]), append(scores, m.Score(nil, &held[i].Window))
		}
	}
	if len(known) == 0 {
		return usualSharpness
	}
	class, weight := m.balance(known, nil)
	best, likeliest := 0.0, math.Inf(-1)
	for sharpness := leastSharpness; sharpness <= mostSharpness; sharpness += 0.25 {
		var likelihood float64
		for i, s := range scores {
			likelihood += float64(weight[i]) * math.Log(probability(s, int(class[i]), sharpness))
		}
		if likelihood > likeliest {
			best, likeliest = sharpness, likelihood
		}
	}
	return best
}

// holdOut splits examples by group, taking groups in turn within the label that each starts with.
func holdOut(examples []Example) (kept, held []Example) {
	const run = 32 // a large set is thinned in runs, so that its windows still share rows
	stride := 1 + len(examples)/calibrationExamples
	isHeld, turns := map[int]bool{}, map[string]int{}
	for i, e := range examples {
		if _, seen := isHeld[e.Group]; !seen {
			isHeld[e.Group] = turns[e.Label]%3 == 1
			turns[e.Label]++
		}
		switch {
		case i/run%stride != 0:
		case isHeld[e.Group]:
			held = append(held, e)
		default:
			kept = append(kept, e)
		}
	}
	return kept, held
}
