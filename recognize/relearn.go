package recognize

import (
	"context"
	"fmt"
	"slices"

	"watchd/flow"
)

// Relearn returns the model with the named actions boosted afresh on the examples, and added
// if they are new. Its other classes stay as they are. Examples of any other label count
// against those actions. If some rows are from an older, shorter descriptor, only the channels
// that all have are used.
func (m *Model) Relearn(ctx context.Context, examples []Example, actions []string) (*Model, error) {
	o, shortest := Options{Descriptor: m.Descriptor}.withDefaults(), len(m.Mean)
	all := &Model{Classes: slices.Clone(actions)}
	for i := range examples {
		if shortest = min(shortest, len(examples[i].Window[0])); all.Class(examples[i].Label) < 0 {
			all.Classes = append(all.Classes, ActionOf(examples[i].Label))
		}
	}
	for flow.ChannelsOf(o.Descriptor) > shortest {
		o.Descriptor = o.Descriptor[:len(o.Descriptor)-1]
	}
	if len(o.Descriptor) == 0 || len(all.Classes) < 2 {
		return nil, fmt.Errorf("relearning needs windows of %d rows of two or more actions", flow.T)
	}
	class, weight := all.balance(examples, nil)
	t := newTable(examples, class, weight, flow.ChannelsOf(o.Descriptor))
	t.standardise(m.Mean, m.Scale)
	part := &Model{Classes: actions, Mean: m.Mean, Scale: m.Scale, Ridge: m.Ridge, Shrink: m.Shrink}
	if err := boostAll(ctx, part, t, o); err != nil {
		return nil, err
	}

	relearned := m.Clone()
	relearned.Classes, relearned.Bank = slices.Clone(m.Classes), slices.Clone(m.Bank)
	relearned.Taught = slices.Concat(m.Taught, actions)
	for i, action := range actions {
		c, known := slices.BinarySearch(relearned.Classes, action)
		if !known {
			relearned.Classes = slices.Insert(relearned.Classes, c, action)
			relearned.Learners = slices.Insert(relearned.Learners, c, nil)
			relearned.Bank = slices.Insert(relearned.Bank, c, m.shelf(examples, action))
		}
		relearned.Learners[c] = part.Learners[i]
	}
	if len(relearned.Classes) > maxClasses {
		return nil, fmt.Errorf("a model has at most %d actions", maxClasses)
	}
	return relearned, nil
}

// overrule lowers the other classes where a taught one fires, and leaves them alone elsewhere.
// They were never shown it, and may score as high as it can.
func (m *Model) overrule(scores Scores) Scores {
	for _, action := range m.Taught {
		if taught := m.Class(action); taught >= 0 && scores[taught] > 0 {
			limit := clip(1 - 8*scores[taught])
			for c, f := range scores {
				if f > limit && !slices.Contains(m.Taught, m.Classes[c]) {
					scores[c] = limit
				}
			}
		}
	}
	return scores
}

// shelf returns a new action's reference windows.
func (m *Model) shelf(examples []Example, action string) (windows []Packed) {
	own := slices.DeleteFunc(slices.Clone(examples), func(e Example) bool { return ActionOf(e.Label) != action })
	for i := 0; i < len(own); i += 1 + len(own)*len(m.Classes)/bankWindows {
		windows = append(windows, m.Pack(m.Widen(own[i].Window[:])))
	}
	return windows
}

// Widen returns rows that the model can read. Those of an older, shorter descriptor get the
// mean of each channel that they lack, which says nothing either way.
func (m *Model) Widen(rows [][]float32) [][]float32 {
	wide := slices.Clone(rows)
	for i, row := range rows {
		if len(row) < len(m.Mean) {
			wide[i] = slices.Concat(row, m.Mean[len(row):])
		}
	}
	return wide
}
