package recognize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"watchd/flow"
)

// maxClasses is far above real use, and bounds a model's size and scoring time.
const maxClasses = 128

// Example is a labelled window. List a track's windows in order, made by Window.CloneAfter:
// they then take a tenth of the time and memory.
type Example struct {
	Window flow.Window
	// Label is an action, or Other.
	Label string
	// Weight is relative to the class's other examples. Zero means 1.
	Weight float32
	// Group is the same for examples that are alike, such as those of one clip or person.
	// Calibration holds whole groups out.
	Group int
}

// Options tunes Fit. The zero value is right for most uses.
type Options struct {
	// Descriptor is the layout of the examples' rows. The default is flow.Groups().
	Descriptor []flow.Group
	// Rounds is the number of learners for each class.
	Rounds int
	// Ridge steadies each learner, in units of its channel's variance.
	Ridge float64
	// Shrink scales each learner. The paper's is 1; less spreads the work over more channels.
	Shrink float64
	// Rescan is how many rounds may pass between scans of all channels. The paper's is 1.
	Rescan int
	// Spread divides a channel's gain by 1 + Spread for each time that its class has used it.
	// Many channels carry over to other people and cameras better than a few. A negative value gives the paper's 0.
	Spread float64
	// Trust multiplies the gain of the named groups' channels when the best is chosen. Others
	// have 1. The default doubts the groups that also describe the room.
	Trust map[string]float64
	// ClassWeight multiplies the named classes' total weights, which are otherwise equal.
	ClassWeight map[string]float64
	// Sharpness, if given, is used in place of calibrating, which needs a second, smaller fit.
	Sharpness float64
	// Progress, if given, is told of each further share of the rounds done. They add up to 1.
	Progress func(share float64)
}

// defaultRounds keeps a dozen classes within the time allowed for scoring a window.
const defaultRounds = 200

// DefaultTrust returns the Trust that Options has unless given one.
func DefaultTrust() map[string]float64 {
	return map[string]float64{"polar-gradient/1": 0.3, "polar-flow/1": 0.7, "shape/1": 0.3}
}

func (o Options) withDefaults() Options {
	if o.Descriptor == nil {
		o.Descriptor = flow.Groups()
	}
	if o.Trust == nil {
		o.Trust = DefaultTrust()
	}
	if o.Progress == nil {
		o.Progress = func(float64) {}
	}
	o.Rounds, o.Rescan = cmp.Or(o.Rounds, defaultRounds), cmp.Or(o.Rescan, 10)
	o.Ridge, o.Shrink = cmp.Or(o.Ridge, 0.1), cmp.Or(o.Shrink, 0.15)
	o.Spread = max(cmp.Or(o.Spread, 10), 0)
	return o
}

// Fit trains a model. The same examples always give the same model.
func Fit(ctx context.Context, examples []Example, o Options) (*Model, error) {
	o = o.withDefaults()
	m, err := fit(ctx, examples, o)
	if err != nil {
		return nil, err
	}
	if m.Sharpness = o.Sharpness; m.Sharpness == 0 {
		m.Sharpness = calibrate(ctx, examples, o)
	}
	m.Bank = newBank(m, examples)
	return m, context.Cause(ctx)
}

func fit(ctx context.Context, examples []Example, o Options) (*Model, error) {
	m := &Model{Descriptor: o.Descriptor, Ridge: o.Ridge, Shrink: o.Shrink, Windows: len(examples)}
	channels := flow.ChannelsOf(o.Descriptor)
	for i := range examples {
		e := &examples[i]
		if e.Label == "" || !(e.Weight >= 0) || slices.ContainsFunc(e.Window[:], func(row []float32) bool { return len(row) < channels }) {
			return nil, fmt.Errorf("example %d needs a label, a weight of 0 or more, and rows of %d channels", i, channels)
		}
		if at, known := slices.BinarySearch(m.Classes, ActionOf(e.Label)); !known {
			m.Classes = slices.Insert(m.Classes, at, ActionOf(e.Label))
		}
		if len(m.Classes) > maxClasses {
			return nil, fmt.Errorf("there are more than %d different labels", maxClasses)
		}
	}
	if len(m.Classes) < 2 {
		return nil, errors.New(`training needs examples of two or more labels; "other" can be one`)
	}
	class, weight := m.balance(examples, o.ClassWeight)
	t := newTable(examples, class, weight, channels)
	m.Mean, m.Scale = t.moments()
	t.standardise(m.Mean, m.Scale)
	if j := slices.IndexFunc(t.series, func(series []float32) bool { return !allFinite(series) }); j >= 0 {
		return nil, fmt.Errorf("channel %d holds a value that is not a number", j)
	}
	return m, boostAll(ctx, m, t, o)
}

// ActionOf returns the answer that a label asks for: itself, or Unknown for Other.
func ActionOf(label string) string {
	if label == Other {
		return Unknown
	}
	return label
}

// Class returns the index of a label's class, or −1 if the model lacks it.
func (m *Model) Class(label string) int { return slices.Index(m.Classes, ActionOf(label)) }

// balance returns each example's class, and weights that give each class its share of 1.
func (m *Model) balance(examples []Example, classWeight map[string]float64) (class []int32, weight []float32) {
	totals, shares := make([]float64, len(m.Classes)), slices.Repeat([]float64{1}, len(m.Classes))
	for label, w := range classWeight {
		if c := m.Class(label); c >= 0 {
			shares[c] = w
		}
	}
	var sum float64
	for _, share := range shares {
		sum += share
	}
	for i := range examples {
		class, weight = append(class, int32(m.Class(examples[i].Label))), append(weight, cmp.Or(examples[i].Weight, 1))
		totals[class[i]] += float64(weight[i])
	}
	for i, c := range class {
		weight[i] *= float32(shares[c] / sum / totals[c])
	}
	return class, weight
}

func finite(v float32) bool { return math.Abs(float64(v)) <= math.MaxFloat32 }
