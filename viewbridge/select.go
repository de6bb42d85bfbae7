package viewbridge

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// partNames lists the ways to label the target, in the order that parts returns them.
var partNames = []string{
	"own model",
	"source only",
	"virtual views",
	"matched means",
	"matched means + virtual views",
	"all together",
}

// reverseClips is what reverse validation is worth, in target clips with a known label.
const reverseClips = 20

// parts returns each part's votes, learned with the target clips that have a class in known.
func (s *sample) parts(known []int) []*mat.Dense {
	plain := s.vote(plainSVM, known, nil)
	guess := s.labels(average(s.own, plain), known)
	matched, both := s.vote(plainSVM, known, guess), s.vote(virtualViews, known, guess)
	return []*mat.Dense{s.own, plain, s.vote(virtualViews, known, nil), matched, both, average(s.own, matched, both)}
}

// validate returns each part's votes and score. No known label has a hand in the vote on its
// own clip: each half of them is judged by parts that learned from the other half.
func (s *sample) validate(ctx context.Context, known []int) (votes []*mat.Dense, parts []Part) {
	halves, turn, checked := [2][]int{slices.Clone(known), slices.Clone(known)}, 0, 0.0
	for c := range s.classes {
		for i := range known {
			if known[i] == c {
				halves[turn][i], turn, checked = unlabelled, 1-turn, checked+1
			}
		}
	}
	if votes = s.parts(halves[0]); checked > 0 && ctx.Err() == nil {
		first, second := s.targetPoints(halves[0]).class, s.targetPoints(halves[1]).class
		for k, other := range s.parts(halves[1]) {
			mean := average(votes[k], other)
			for row := range first {
				if first[row] != unlabelled {
					mean.SetRow(row, other.RawRowView(row))
				} else if second[row] != unlabelled {
					mean.SetRow(row, votes[k].RawRowView(row))
				}
			}
			votes[k] = mean
		}
	}
	truth, shares := s.targetPoints(known).class, make([]float64, s.classes)
	for _, c := range s.labels(s.own, known) {
		shares[c]++
	}
	for k, v := range votes {
		class := winners(v)
		p := Part{Name: partNames[k], HeldOut: agreement(class, truth), Reverse: s.reverse(class, shares)}
		p.Score = (checked*p.HeldOut + reverseClips*p.Reverse) / (checked + reverseClips)
		parts = append(parts, p)
	}
	return votes, parts
}

// agreement returns the share of the known classes that were guessed.
func agreement(guess, known []int) float64 {
	var right, all float64
	for i, c := range known {
		if c != unlabelled {
			if all++; guess[i] == c {
				right++
			}
		}
	}
	return right / max(all, 1)
}

// reverse judges the classes given to the target's samples, with no label from the target: it
// returns the accuracy on the sources of an SVM that learned from them alone. A class counts
// by the root of its share of the target, so inventing actions that are not there gains nothing.
func (s *sample) reverse(class []int, shares []float64) float64 {
	target := points{slices.Concat(s.target...), class}
	var right, all float64
	for _, source := range s.sources {
		moved := source.less(source.offsetFrom(target, s.classes))
		guess, counts := winners(plainSVM(problem{classes: s.classes, source: target}, matrixOf(moved.x))), make([]float64, s.classes)
		for _, c := range source.class {
			counts[c]++
		}
		for i, c := range source.class {
			weight := math.Sqrt(shares[c]) / counts[c]
			if all += weight; guess[i] == c {
				right += weight
			}
		}
	}
	return right / max(all, floor)
}
