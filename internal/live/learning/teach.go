package learning

import (
	"context"
	"errors"
	"math"
	"slices"

	"watchd/adapt"
	"watchd/flow"
	"watchd/recognize"
	"watchd/watch"
)

const (
	// takeWeight is what one take weighs beside the training data's 1.
	takeWeight = 0.02
	// fallWeight is what one reference fall first weighs: about as much as one window of a take.
	fallWeight = 0.001
	// usualWeight is what a stretch that the camera saw weighs, beside 1 for a reference window.
	usualWeight = 4
	// A mark starts at markWeight, which doubles up to markRounds times until the mark holds.
	markWeight, markRounds = 0.005, 7
	// leastLead is how far a score, from −1 to 1, must lead or trail for a replay to come out the same.
	leastLead = 0.3
	// A take is a wave if the base model gives that at least the probability sureWave.
	wave, sureWave = "wave", 0.6
)

// teach returns the base model with the camera's lessons, or why the guard refuses it.
func (c *Camera) teach(ctx context.Context, all []*lesson) (*recognize.Model, error) {
	base, lessons := c.settings.Base, c.lessonsAmong(all)
	if len(lessons) == 0 {
		return base, nil
	}
	waving := nameForWaving(base, lessons)
	model, err := withActions(ctx, base, lessons, waving)
	if err != nil {
		return nil, err
	}
	model = anchored(withMarks(model, lessons), base, func(action string) bool {
		return (action == watch.Fall || action == recognize.Lie) && slices.ContainsFunc(lessons, func(l *lesson) bool { return l.Action == action })
	})
	if waving != "" {
		model, base = withoutWaves(model), withoutWaves(base)
	}
	if err := (adapt.Guard{Reference: base}).Check(model); err != nil {
		return nil, because(ErrRefused, "this lesson would make the model worse: %v", err)
	}
	return model, nil
}

// teachWhatPasses leaves out the lessons that the guard refuses. They stay on disk, for a later model.
func (c *Camera) teachWhatPasses(ctx context.Context) (*recognize.Model, error) {
	model := c.settings.Base
	var passed []*lesson
	for _, l := range c.lessonsAmong(c.all.current()) {
		if next, err := c.teach(ctx, append(passed, l)); err == nil {
			model, passed = next, append(passed, l)
		} else if !errors.Is(err, ErrRefused) {
			return nil, err
		}
	}
	return model, nil
}

// sample returns what the camera usually sees.
func (c *Camera) sample() (clips [][]flow.Window) {
	sample := c.learner.Sample()
	for _, r := range sample {
		clips = append(clips, rows(c.settings.Base.Widen(unpackMiddle(r, len(sample)))).windows())
	}
	return clips
}

// clips returns each take's windows, as a model reads them.
func (l *lesson) clips(m *recognize.Model) (clips [][]flow.Window) {
	for _, take := range l.Takes {
		clips = append(clips, rows(m.Widen(take)).windows())
	}
	return clips
}

// withActions teaches performed actions. One that the model has gets the paper's update. A new
// one is boosted against the reference windows and the camera's usual ones, without which it
// would learn the room, and the other classes stay as they are.
func withActions(ctx context.Context, base *recognize.Model, lessons []*lesson, waving string) (model *recognize.Model, err error) {
	var shown, takes []recognize.Example
	var known, added []string
	usual := map[string][]recognize.Example{}
	for _, l := range lessons {
		if l.Kind != kindAction {
			continue
		}
		for i, windows := range l.clips(base) {
			if takes = append(takes, examplesOf(l.Takes[i].windows(), l.Action, 1)...); base.Class(l.Action) >= 0 {
				shown, known = append(shown, examplesOf(windows, l.Action, takeWeight)...), append(known, l.Action)
			} else if !slices.Contains(added, l.Action) {
				added = append(added, l.Action)
			}
		}
		for _, r := range l.Usual {
			action, _ := opinion(base, r.windows())
			usual[l.Action] = append(usual[l.Action], examplesOf(r.windows(), action, usualWeight)...)
		}
	}
	if model = base; len(shown) > 0 {
		model = keepingFalls(base, shown, func(action string) bool { return slices.Contains(known, action) })
	}
	for _, action := range added {
		examples := slices.Concat(takes, usual[action], base.References())
		for i := range examples {
			if action == waving && examples[i].Label == wave {
				examples[i].Label = action
			}
		}
		if model, err = model.Relearn(ctx, examples, []string{action}); err != nil {
			return nil, err
		}
	}
	return model, nil
}

// nameForWaving returns the first new action whose takes are mostly waves, the one gesture that the
// built-in model has. Learned against other waves, it would fit only its own takes, so it gets them
// all. There is none once the user has shown an ordinary wave, to tell it from.
func nameForWaving(base *recognize.Model, lessons []*lesson) (name string) {
	for _, l := range lessons {
		if l.Kind == kindAction && l.Action == wave {
			return ""
		}
		if l.Kind != kindAction || name != "" || base.Class(l.Action) >= 0 {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(l.Takes), func(take rows) bool {
			seen, probability := opinion(base, take.windows())
			return seen == wave && probability >= sureWave
		})
		if 2*len(others) < len(l.Takes) {
			name = l.Action
		}
	}
	return name
}

// withoutWaves drops the reference waves, which the guard and later learning would hold against their new name.
func withoutWaves(m *recognize.Model) *recognize.Model {
	without := *m
	without.Bank = slices.Clone(m.Bank)
	without.Bank[m.Class(wave)] = nil
	return &without
}

// keepingFalls updates a model, and adds as examples the reference falls that the update would
// lose, ever heavier until they stay. The guard would refuse the whole lesson for one of them.
func keepingFalls(base *recognize.Model, examples []recognize.Example, learns func(action string) bool) (model *recognize.Model) {
	kept := slices.DeleteFunc(base.References(), func(e recognize.Example) bool {
		return e.Label != watch.Fall || answer(base, &e.Window) != watch.Fall
	})
	for round, unmet := 0, true; unmet && round <= markRounds; round++ {
		model, unmet = updated(base, examples, learns), false
		for _, e := range kept {
			if answer(model, &e.Window) != watch.Fall {
				e.Weight = float32(math.Ldexp(fallWeight, round))
				examples, unmet = append(examples, e), true
			}
		}
	}
	return model
}

// usual returns a copy of some of what the camera sees when people do anything but an action.
func (c *Camera) usual(action string) (kept []rows) {
	const most, length = 32, 24 // stretches and rows: about 4 MB
	sample := slices.DeleteFunc(c.sample(), func(windows []flow.Window) bool {
		seen, _ := opinion(c.Model(), windows)
		return seen == action
	})
	for i := range min(len(sample), most) {
		r := rowsOf(sample[i*len(sample)/min(len(sample), most)])
		var copied rows
		for _, row := range r[max(len(r)-length, 0)/2:][:min(len(r), length)] {
			copied = append(copied, slices.Clone(row))
		}
		kept = append(kept, copied)
	}
	return kept
}

// anchored returns the model with its alerts still going by an earlier one's scores, but for
// some actions. So no bridge, and no lesson on anything else, can cost a fall or add a false one.
func anchored(m, earlier *recognize.Model, except func(action string) bool) *recognize.Model {
	never := recognize.Learner{Weights: [recognize.Inputs]float32{flow.T: -1}}
	tied, learners := m.Clone(), earlier.Learners
	if earlier.Anchor != nil {
		learners = earlier.Anchor
	}
	for c, action := range m.Classes {
		anchor := []recognize.Learner{never}
		if was := earlier.Class(action); except(action) {
			anchor = slices.Clone(m.Learners[c])
		} else if was >= 0 {
			anchor = slices.Clone(learners[was])
		}
		for i := range anchor {
			anchor[i].Sums = nil
		}
		tied.Anchor = append(tied.Anchor, anchor)
	}
	return tied
}

// withMarks changes only the marked action's own score, and no more than each mark needs.
func withMarks(m *recognize.Model, lessons []*lesson) *recognize.Model {
	for _, action := range m.Classes {
		marks := slices.DeleteFunc(slices.Clone(lessons), func(l *lesson) bool { return l.Kind == kindAction || l.Action != action })
		before, weights := m, slices.Repeat([]float64{markWeight}, len(marks))
		for round, unmet := 0, len(marks) > 0; unmet && round <= markRounds; round++ {
			var examples []recognize.Example
			for i, l := range marks {
				label := action
				if l.Kind == kindWrong {
					label = "" // of no class
				}
				windows := l.clips(m)[0]
				from, to := culprits(before, windows, action)
				examples = append(examples, examplesOf(windows[from:to], label, weights[i])...)
			}
			m, unmet = updated(before, examples, func(a string) bool { return a == action }), false
			for i, l := range marks {
				if !l.holds(m) {
					weights[i], unmet = 2*weights[i], true
				}
			}
		}
	}
	return m
}

// holds reports whether a model agrees with a mark: the action wins some of a right event's
// windows, and is well behind in all of a wrong one's.
func (l *lesson) holds(m *recognize.Model) bool {
	best := float32(-2)
	for _, w := range l.clips(m)[0] {
		best = max(best, lead(m.Score(nil, &w), m.Class(l.Action)))
	}
	return l.Kind == kindRight && best > 0 || l.Kind == kindWrong && best < -leastLead
}

// lead returns how far a class is ahead of the best other one.
func lead(scores recognize.Scores, class int) float32 {
	return scores[class] - slices.Max(slices.Concat(scores[:class], scores[class+1:]))
}

// checks returns the lessons' windows for the guard, where a model clearly has them as taught.
// A window marked wrong must keep the action that it has now.
func (c *Camera) checks(m *recognize.Model) (examples []recognize.Example) {
	for _, l := range c.lessonsAmong(c.all.current()) {
		for _, w := range slices.Concat(l.clips(m)...) {
			scores := m.Score(nil, &w)
			best := scores.Best()
			if (m.Classes[best] == l.Action) != (l.Kind == kindWrong) && lead(scores, best) > leastLead {
				examples = append(examples, recognize.Example{Window: w, Label: m.Classes[best]})
			}
		}
	}
	return examples
}
