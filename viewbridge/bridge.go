package viewbridge

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"watchd/recognize"
)

// refitWindows from each camera are kept for the refit.
const refitWindows = 6000

// Part is one way to label the target's windows, and how it validated. Shares are from 0 to 1.
type Part struct {
	Name string `json:"name"`
	// HeldOut is its accuracy on target clips whose labels, given or carried across pairs, it did not learn from.
	HeldOut float64 `json:"held_out"`
	// Reverse is the accuracy on the sources of a classifier that learned only from its labels.
	Reverse float64 `json:"reverse"`
	// Score weighs the two by how many labels there are.
	Score  float64 `json:"score"`
	Chosen bool    `json:"chosen"`
}

// Bridge is the outcome of a Task.
type Bridge struct {
	// Parts starts with the target's own model, which is Chosen if no other part beats it.
	Parts []Part
	// Given and Carried count the target's clips that had a label, and that got one from a pair.
	Given, Carried int
	// Target holds the target's clips that were used, each with the label that it ended with.
	Target []Clip

	task Task
}

// Learn labels the target's clips by the part that validates best. The same task always gives the same bridge.
func Learn(ctx context.Context, t Task) (*Bridge, error) {
	classes, err := t.classes()
	if err != nil {
		return nil, err
	}
	t = t.bounded()
	b, known := &Bridge{Target: slices.Clone(t.Target), task: t}, make([]int, len(t.Target))
	for i, c := range t.Target {
		if known[i] = classOf(classes, c.Label); known[i] != unlabelled {
			b.Given++
		}
	}
	for _, source := range t.Sources {
		for _, p := range source.Pairs {
			if known[p.Target] == unlabelled && p.Label != "" {
				known[p.Target], b.Carried = classOf(classes, p.Label), b.Carried+1
			}
		}
	}
	s := newSample(t, classes)
	votes, parts := s.validate(ctx, known)
	best := slices.Index(parts, slices.MaxFunc(parts, func(a, b Part) int { return cmp.Compare(a.Score, b.Score) }))
	b.Parts, parts[best].Chosen = parts, true
	for i, c := range s.labels(votes[best], known) {
		b.Target[i].Label = classes[c]
	}
	return b, context.Cause(ctx)
}

// Refusal says why the bridge should not be put to use, or is nil if it beats the camera's own model.
func (b *Bridge) Refusal() error {
	if !b.Parts[0].Chosen {
		return nil
	}
	best := slices.MaxFunc(b.Parts[1:], func(a, b Part) int { return cmp.Compare(a.Score, b.Score) })
	return fmt.Errorf("the camera's own model validates at %.1f%%, and the best bridge, %s, at %.1f%%", 100*b.Parts[0].Score, best.Name, 100*best.Score)
}

// Fit trains an ordinary L2Boost model on the clips of the target and the sources. It is as
// cheap to run as any other, and can go on adapting.
func (b *Bridge) Fit(ctx context.Context) (*recognize.Model, error) {
	examples := examplesOf(b.Target)
	for _, s := range b.task.Sources {
		examples = append(examples, examplesOf(s.Clips)...)
	}
	// The context network was trained for other actions. With both views to learn from, the image channels do better.
	trust := recognize.DefaultTrust()
	trust["context/1"] = 0.3
	return recognize.Fit(ctx, examples, recognize.Options{Descriptor: b.task.Own.Descriptor, Sharpness: b.task.Own.Sharpness, Trust: trust})
}

// examplesOf returns a bounded number of labelled clips' windows. A clip weighs the root of its length.
func examplesOf(clips []Clip) (examples []recognize.Example) {
	total := 0
	for _, c := range clips {
		total += len(c.Windows)
	}
	for i, c := range clips {
		n := min(len(c.Windows), 1+len(c.Windows)*refitWindows/total)
		weight := float32(math.Sqrt(float64(len(c.Windows))) / float64(n))
		for _, w := range c.Windows[(len(c.Windows)-n)/2:][:n] {
			examples = append(examples, recognize.Example{Window: w, Label: c.Label, Weight: weight, Group: i})
		}
	}
	return examples
}
