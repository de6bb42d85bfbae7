package learning

import (
	"context"
	"errors"
	"slices"

	"watchd/adapt"
	"watchd/flow"
	"watchd/internal/falls"
	"watchd/recognize"
)

// lying is the action that the down event rests on.
const lying = "lie"

const (
	// takeWeight is what one take weighs beside the training data's 1.
	takeWeight = 0.02
	// A mark starts at markWeight, which doubles up to markRounds times until the mark holds.
	markWeight, markRounds = 0.005, 7
	// leastLead is how far a score, from −1 to 1, must lead or trail for a replay to come out the same.
	leastLead = float32(0.3)
)

// teach returns the base model with the camera's lessons, or why the guard refuses it.
func (c *Camera) teach(ctx context.Context, all []*lesson) (*recognize.Model, error) {
	base, lessons := c.settings.Base, c.lessonsAmong(all)
	if len(lessons) == 0 {
		return base, nil
	}
	model, err := withActions(ctx, base, lessons, c.sample())
	if err != nil {
		return nil, err
	}
	model = withMarks(model, lessons)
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
	for _, r := range c.learner.Sample() {
		clips = append(clips, rows(c.settings.Base.Widen(r)).windows())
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

// withActions teaches performed actions. The model's own classes get the paper's update, and
// a new action is boosted against the reference windows and the camera's usual ones: without
// those it would learn the room.
func withActions(ctx context.Context, base *recognize.Model, lessons []*lesson, usual [][]flow.Window) (*recognize.Model, error) {
	var shown, raw []recognize.Example
	var added []string
	teachesFall := false
	for _, l := range lessons {
		if l.Kind != kindAction {
			continue
		}
		for i, windows := range l.clips(base) {
			shown, raw = append(shown, examplesOf(windows, l.Action, takeWeight)...), append(raw, examplesOf(l.Takes[i].windows(), l.Action, 1)...)
		}
		if teachesFall = teachesFall || l.Action == falls.Fall; base.Class(l.Action) < 0 && !slices.Contains(added, l.Action) {
			added = append(added, l.Action)
		}
	}
	if len(shown) == 0 {
		return base, nil
	}
	model := updated(base, shown, func(action string) bool { return action != falls.Fall || teachesFall })
	if len(added) == 0 {
		return model, nil
	}
	raw = append(raw, base.References()...)
	for _, windows := range usual {
		action, _ := opinion(base, windows)
		raw = append(raw, examplesOf(windows[len(windows)/2:], action, 4)...)
	}
	return model.Relearn(ctx, raw, added)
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
