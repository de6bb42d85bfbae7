package adapt

import (
	"slices"

	"watchd/flow"
	"watchd/recognize"
)

const (
	// labelStride is the rows between scored windows. Neighbours say much the same.
	labelStride = 3
	// switchCost is the score, summed over windows, that a change of action must gain. A
	// clear half second pays for it; a doubtful second does not.
	switchCost = 3
	// fallDoubt is the probability of a fall at which a stretch is left out. If it was a fall
	// that the model half missed, learning it as anything else would finish the job.
	fallDoubt = 0.15
)

// run is a part of a stretch that shows one action.
type run struct {
	recognize.Run
	class int
	// weight is the label's probability, times the run's length as a share of a full say.
	weight float32
}

// appendRuns labels a stretch's windows together, which is right far more often than one by one.
func appendRuns(runs []run, m *recognize.Model, stretch recognize.Run, all []recognize.Scores) []run {
	first := (len(all) - 1) % labelStride
	var scores []recognize.Scores
	for start := first; start < len(all); start += labelStride {
		s := all[start]
		if c := m.Class(recognize.Fall); c >= 0 && m.Probability(s, c) >= fallDoubt {
			return runs
		}
		scores = append(scores, s)
	}
	path := bestPath(scores)
	for from, to := 0, 1; from < len(path); to++ {
		if to < len(path) && path[to] == path[from] {
			continue
		}
		mean := make(recognize.Scores, len(m.Classes))
		for _, s := range scores[from:to] {
			for c, f := range s {
				mean[c] += f / float32(to-from)
			}
		}
		const fullSay = 6 // scored windows: about 2 s
		weight := float32(m.Probability(mean, path[from])) * min(float32(to-from)/fullSay, 1)
		stretch.From, stretch.To = first+from*labelStride, first+(to-1)*labelStride+flow.T
		runs = append(runs, run{stretch, path[from], weight})
		from = to
	}
	return runs
}

// bestPath returns the classes whose scores add up to most, less switchCost for each change (Viterbi).
func bestPath(scores []recognize.Scores) []int {
	totals := []recognize.Scores{scores[0]}
	for i, s := range scores[1:] {
		switched, total := slices.Max(totals[i])-switchCost, slices.Clone(s)
		for c := range total {
			total[c] += max(totals[i][c], switched)
		}
		totals = append(totals, total)
	}
	path := make([]int, len(scores))
	class := totals[len(totals)-1].Best()
	for i, total := range slices.Backward(totals) {
		if best := total.Best(); total[best]-switchCost > total[class] {
			class = best
		}
		path[i] = class
	}
	return path
}
