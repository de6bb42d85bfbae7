// Package evaluate compares a model's answers with labelled spans.
package evaluate

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"watchd/internal/files/labels"
	"watchd/recognize"
)

// Confusion counts labelled rows by their label and the model's answer.
type Confusion struct {
	counts              map[[2]string]int
	labelled, given     map[string]int
	rows, rightRows     int
	frames, rightFrames int
	empty               int
	untaught            map[string]bool // labels that the model has no action for
}

// Compare scores each span that has a label by the action that its person was given most often.
func Compare(spans []labels.Span, model *recognize.Model) *Confusion {
	c := &Confusion{counts: map[[2]string]int{}, labelled: map[string]int{}, given: map[string]int{}, untaught: map[string]bool{}}
	for _, span := range spans {
		if span.Label == "" {
			continue
		}
		truth, answer, votes := actionOf(model, span.Label), recognize.Unknown, map[string]int{}
		if model.Class(truth) < 0 && truth != recognize.Unknown {
			c.untaught[truth] = true
		}
		for _, s := range span.Sightings {
			if votes[s.Action]++; votes[s.Action] > votes[answer] {
				answer = s.Action
			}
		}
		c.counts[[2]string{truth, answer}]++
		c.labelled[truth]++
		c.given[answer]++
		c.rows, c.frames, c.rightFrames = c.rows+1, c.frames+len(span.Sightings), c.rightFrames+votes[truth]
		if truth == answer {
			c.rightRows++
		}
		if len(span.Sightings) == 0 {
			c.empty++
		}
	}
	return c
}

var asSpaces = strings.NewReplacer("_", " ", "-", " ")

// actionOf returns a label as the model spells it.
func actionOf(model *recognize.Model, label string) string {
	action := recognize.ActionOf(label)
	if class := classOf(model, action); class >= 0 {
		return model.Classes[class]
	}
	return action
}

// classOf returns the class that a label names, as "Get up" does get_up, or −1.
func classOf(model *recognize.Model, label string) int {
	if class := slices.IndexFunc(model.Classes, func(name string) bool { return strings.EqualFold(name, label) }); class >= 0 {
		return class
	}
	return slices.IndexFunc(model.Classes, func(name string) bool { return strings.EqualFold(asSpaces.Replace(name), asSpaces.Replace(label)) })
}

// MarshalJSON writes the totals, and the number of rows by label and answer.
func (c *Confusion) MarshalJSON() ([]byte, error) {
	matrix := map[string]map[string]int{}
	for pair, n := range c.counts {
		if matrix[pair[0]] == nil {
			matrix[pair[0]] = map[string]int{}
		}
		matrix[pair[0]][pair[1]] = n
	}
	return json.Marshal(map[string]any{"rows": c.rows, "right_rows": c.rightRows, "frames": c.frames, "right_frames": c.rightFrames, "confusion": matrix})
}

// Print writes the confusion matrix, each action's precision and recall, and the accuracy.
func (c *Confusion) Print(w io.Writer) error {
	actions := slices.AppendSeq(slices.Collect(maps.Keys(c.labelled)), maps.Keys(c.given))
	slices.Sort(actions)
	actions = slices.Compact(actions)

	var text strings.Builder
	fmt.Fprintf(&text, "Confusion matrix: labels down, answers across\n\n\t%s\t\n", strings.Join(actions, "\t"))
	for _, truth := range slices.Sorted(maps.Keys(c.labelled)) {
		fmt.Fprintf(&text, "%s\t", truth)
		for _, answer := range actions {
			fmt.Fprintf(&text, "%d\t", c.counts[[2]string{truth, answer}])
		}
		text.WriteString("\n")
	}
	text.WriteString("\naction\trows\tprecision\trecall\t\n")
	for _, action := range actions {
		right := c.counts[[2]string{action, action}]
		fmt.Fprintf(&text, "%s\t%d\t%s\t%s\t\n", action, c.labelled[action], percent(right, c.given[action]), percent(right, c.labelled[action]))
	}
	fmt.Fprintf(&text, "\nAccuracy: %s of %d rows, %s of %d frames\n", percent(c.rightRows, c.rows), c.rows, percent(c.rightFrames, c.frames), c.frames)
	if c.empty > 0 {
		fmt.Fprintf(&text, "Nobody was found in %d of the rows; their answer counts as unknown\n", c.empty)
	}
	for _, label := range slices.Sorted(maps.Keys(c.untaught)) {
		fmt.Fprintf(&text, "This model has no action %q, so those rows count as wrong\n", label)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	if _, err := io.WriteString(table, text.String()); err != nil {
		return err
	}
	return table.Flush()
}

func percent(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}
