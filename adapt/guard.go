package adapt

import (
	"fmt"
	"iter"
	"slices"

	"watchd/flow"
	"watchd/recognize"
)

// What a candidate may lose or change, as shares of the windows checked.
const (
	classLoss   = 0.15 // of one action's reference windows: three of twenty
	overallLoss = 0.03 // of all of them
	mostChanged = 0.5  // of the answers on recent windows
	mostGained  = 0.25 // of those answers, by any one action
	fallGained  = 0.02 // by falls: about one stretch, so that one doubtful track cannot hold learning up for days
)

// Guard decides whether a candidate may replace a model, however the candidate was made.
// The two may have different classes: they are matched by name.
type Guard struct {
	// Reference is the model to be no worse than, and brings the bank of reference windows.
	// Use the trained model and not the last candidate, or small losses could add up.
	Reference *recognize.Model
	// Labelled are windows that the user labelled. No action may lose any of them.
	Labelled []recognize.Example
	// Recent are unlabelled windows from the camera, for the checks that need no labels. It may be nil.
	Recent iter.Seq[flow.Window]
}

// Check returns nil if the candidate passes, and otherwise the reason.
func (g Guard) Check(candidate *recognize.Model) error {
	if err := g.checkBank(candidate); err != nil {
		return err
	}
	before, after := countRight(g.Reference, g.Labelled), countRight(candidate, g.Labelled)
	for _, action := range candidate.Classes {
		if lost := before[action] - after[action]; lost > 0 {
			return fmt.Errorf("the candidate gets %d fewer of the windows that you labelled %q right", lost, action)
		}
	}
	return g.checkRecent(candidate)
}

func (g Guard) checkBank(candidate *recognize.Model) error {
	if len(candidate.Mean) > len(g.Reference.Mean) {
		return fmt.Errorf("the candidate reads %d channels, and the reference windows have %d", len(candidate.Mean), len(g.Reference.Mean))
	}
	references := g.Reference.ReferenceRuns()
	before, after := referencesRight(g.Reference, references), referencesRight(candidate, references)
	if lost := before[recognize.Fall] - after[recognize.Fall]; lost > 0 {
		return fmt.Errorf("the candidate misses %d more of the reference windows of %q", lost, recognize.Fall)
	}
	if slices.Equal(candidate.Scale, g.Reference.Scale) {
		// A model for a camera with an offset may be judged on the windows as that camera would see them.
		moved := *g.Reference
		moved.Mean = candidate.Mean
		for action, right := range referencesRight(candidate, moved.ReferenceRuns()) {
			after[action] = max(after[action], right)
		}
	}
	total := 0
	for c, action := range g.Reference.Classes {
		lost, windows := before[action]-after[action], len(g.Reference.Bank[c])
		if float64(lost) > classLoss*float64(windows) {
			return fmt.Errorf("the candidate misses %d more of the %d reference windows of %q", lost, windows, action)
		}
		total += lost
	}
	if float64(total) > overallLoss*float64(len(references)) {
		return fmt.Errorf("the candidate misses %d more of the %d reference windows", total, len(references))
	}
	return nil
}

func (g Guard) checkRecent(candidate *recognize.Model) error {
	if g.Recent == nil {
		return nil
	}
	gained, changed, windows := map[string]int{}, 0, 0
	for w := range g.Recent {
		windows++
		if before, after := answer(g.Reference, &w), answer(candidate, &w); before != after {
			gained[before]--
			gained[after]++
			changed++
		}
	}
	for _, action := range candidate.Classes {
		if n := float64(gained[action]); n > mostGained*float64(windows) || action == recognize.Fall && n > fallGained*float64(windows) {
			return fmt.Errorf("the candidate calls %d more of the camera's %d recent windows %q", gained[action], windows, action)
		}
	}
	if float64(changed) > mostChanged*float64(windows) {
		return fmt.Errorf("the candidate changes the answer for %d of the camera's %d recent windows", changed, windows)
	}
	return nil
}

// countRight returns how many examples of each action a model gets right.
func countRight(m *recognize.Model, examples []recognize.Example) map[string]int {
	right := map[string]int{}
	for i := range examples {
		if action := recognize.ActionOf(examples[i].Label); answer(m, &examples[i].Window) == action {
			right[action]++
		}
	}
	return right
}

// referencesRight is countRight for runs of one window each.
func referencesRight(m *recognize.Model, references []recognize.Run) map[string]int {
	right := map[string]int{}
	for i, scores := range m.ScoreRuns(references) {
		if action := references[i].Label; m.Classes[scores[0].Best()] == action {
			right[action]++
		}
	}
	return right
}

func answer(m *recognize.Model, w *flow.Window) string { return m.Classes[m.Score(nil, w).Best()] }
