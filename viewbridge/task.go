package viewbridge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"watchd/flow"
	"watchd/recognize"
)

const (
	// LeastClips is the fewest target clips from which a view can be told.
	LeastClips = 6
	// mostClips on each side are used. More add time, and no accuracy.
	mostClips = 300
)

// Clip is one person doing one thing for a few seconds.
type Clip struct {
	// Windows are in order, and best made by Window.CloneAfter.
	Windows []flow.Window
	// Label is empty if the action is not known.
	Label string
}

// Pair is a source camera's view of the same person and moment as one of the target's clips.
type Pair struct {
	Clip
	// Target indexes Task.Target.
	Target int
}

// Source is what one camera knows.
type Source struct {
	// Clips all have labels.
	Clips []Clip
	Pairs []Pair
}

// Task is what a bridge is learned from. Labels and pairs may be mixed freely, or be absent.
type Task struct {
	Sources []Source
	Target  []Clip
	// Own is the model that the target would use without a bridge.
	Own *recognize.Model
}

// Mode names what the target has: "unlabelled", "partly labelled", "paired", or the last two.
func (t Task) Mode() string {
	var modes []string
	if slices.ContainsFunc(t.Target, func(c Clip) bool { return c.Label != "" }) {
		modes = append(modes, "partly labelled")
	}
	if slices.ContainsFunc(t.Sources, func(s Source) bool { return len(s.Pairs) > 0 }) {
		modes = append(modes, "paired")
	}
	if modes == nil {
		return "unlabelled"
	}
	return strings.Join(modes, " and ")
}

// classes checks the task, and returns the sources' actions.
func (t Task) classes() ([]string, error) {
	if t.Own == nil || len(t.Sources) == 0 {
		return nil, errors.New("a bridge needs a source, and the target's own model")
	}
	if len(t.Target) < LeastClips {
		return nil, fmt.Errorf("the target has %d clips of people, and a bridge needs %d or more", len(t.Target), LeastClips)
	}
	var classes []string
	all := slices.Clone(t.Target)
	for i, s := range t.Sources {
		var own []string
		for _, c := range s.Clips {
			own = append(own, recognize.ActionOf(c.Label))
		}
		if slices.Sort(own); len(own) == 0 || own[0] == "" || own[0] == own[len(own)-1] {
			return nil, fmt.Errorf("source %d needs clips of two or more actions, each with its label", i+1)
		}
		classes, all = append(classes, own...), append(all, s.Clips...)
		for _, p := range s.Pairs {
			if all = append(all, p.Clip); p.Target < 0 || p.Target >= len(t.Target) {
				return nil, fmt.Errorf("source %d has a pair with clip %d, which the target lacks", i+1, p.Target)
			}
		}
	}
	slices.Sort(classes)
	classes = slices.Compact(classes)
	for _, c := range all {
		if c.Label != "" && !slices.Contains(classes, recognize.ActionOf(c.Label)) {
			return nil, fmt.Errorf("no source has the label %q; they have %s", c.Label, strings.Join(classes, ", "))
		}
		if len(c.Windows) == 0 || len(c.Windows[0][0]) < len(t.Own.Mean) {
			return nil, fmt.Errorf("each clip needs windows of %d channels", len(t.Own.Mean))
		}
	}
	return classes, nil
}

// bounded returns the task with at most mostClips on each side.
func (t Task) bounded() Task {
	// Target clips of which something is known are each a kind of their own, so they are kept first.
	kinds := labelsOf(t.Target)
	for _, s := range t.Sources {
		for _, p := range s.Pairs {
			kinds[p.Target] += "\n" + p.Label
		}
	}
	small, place := Task{Own: t.Own}, map[int]int{}
	for _, i := range balanced(kinds, mostClips) {
		place[i], small.Target = len(small.Target), append(small.Target, t.Target[i])
	}
	for _, s := range t.Sources {
		var source Source
		for _, i := range balanced(labelsOf(s.Clips), mostClips) {
			source.Clips = append(source.Clips, s.Clips[i])
		}
		for _, p := range s.Pairs {
			if i, kept := place[p.Target]; kept {
				source.Pairs = append(source.Pairs, Pair{p.Clip, i})
			}
		}
		small.Sources = append(small.Sources, source)
	}
	return small
}

func labelsOf(clips []Clip) []string {
	labels := make([]string, len(clips))
	for i, c := range clips {
		labels[i] = c.Label
	}
	return labels
}

// balanced returns the sorted indexes of about most items, shared equally between their kinds.
func balanced(kinds []string, most int) (kept []int) {
	byKind := map[string][]int{}
	for i, kind := range kinds {
		byKind[kind] = append(byKind[kind], i)
	}
	each := 0
	for total := 0; total < min(most, len(kinds)); {
		each++
		for _, items := range byKind {
			if len(items) >= each {
				total++
			}
		}
	}
	for _, items := range byKind {
		kept = append(kept, evenly(items, each)...)
	}
	slices.Sort(kept)
	return kept
}

// evenly returns at most n items, at even steps.
func evenly[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	some := make([]T, n)
	for i := range some {
		some[i] = items[(2*i+1)*len(items)/(2*n)]
	}
	return some
}
