package recognize

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"watchd/flow"
	"watchd/internal/datafile"
)

// Encode returns the model as its file holds it.
func (m *Model) Encode() ([]byte, error) { return datafile.Model.Encode(m) }

// Write is Encode to a writer.
func (m *Model) Write(w io.Writer) error { return datafile.Model.Write(w, m) }

// Decode reads what Encode wrote.
func Decode(data []byte) (*Model, error) {
	m := &Model{}
	if err := datafile.Model.Decode(data, m); err != nil {
		return nil, err
	}
	if !m.consistent() {
		return nil, errors.New("the model is damaged: its parts do not agree")
	}
	return m, nil
}

// Save writes the model's file. A power cut leaves either the old file or the new one.
func (m *Model) Save(path string) error { return datafile.WriteFrom(path, m.Write) }

// CheckOutput finds, before a long job starts, why Save to a path would fail or destroy something.
func CheckOutput(path string, inputs []string) error { return datafile.Model.CheckOutput(path, inputs) }

// Load reads a model's file, and checks that package flow makes the rows that it needs.
// An empty path gives the default model.
func Load(path string) (*Model, error) {
	if path == "" {
		return Default()
	}
	data, err := datafile.Read(path)
	if err != nil {
		return nil, err
	}
	m, err := decodeRunnable(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func decodeRunnable(data []byte) (*Model, error) {
	m, err := Decode(data)
	if err != nil {
		return nil, err
	}
	have := flow.Groups()
	for i, g := range m.Descriptor {
		if i >= len(have) || have[i] != g {
			return nil, fmt.Errorf("the model needs the channels %q, which this watchd lacks; upgrade watchd or train again", g.Name)
		}
	}
	return m, nil
}

// consistent reports whether the model can be used without a panic or a score that is not a number.
func (m *Model) consistent() bool {
	channels, classes := flow.ChannelsOf(m.Descriptor), len(m.Classes)
	ok := classes >= 2 && classes <= maxClasses && len(m.Learners) == classes && len(m.Bank) == classes &&
		len(m.Mean) == channels && len(m.Scale) == channels && allFinite(m.Mean) && allFinite(m.Scale) &&
		m.Sharpness > 0 && m.Sharpness < 100 && m.Ridge >= 0 && m.Shrink > 0 &&
		!slices.ContainsFunc(m.Scale, func(v float32) bool { return v <= 0 })
	unusable := func(l Learner) bool { return l.Channel < 0 || l.Channel >= channels || !allFinite(l.Weights[:]) }
	if m.Anchor != nil {
		ok = ok && len(m.Anchor) == classes && !slices.ContainsFunc(slices.Concat(m.Anchor...), unusable)
	}
	for c := 0; ok && c < classes; c++ {
		ok = !slices.ContainsFunc(m.Bank[c], func(p Packed) bool { return len(p) != channels*flow.T }) &&
			!slices.ContainsFunc(m.Learners[c], func(l Learner) bool {
				return unusable(l) || l.Sums == nil || !allFinite(l.Sums.P[:]) || !allFinite(l.Sums.S[:])
			})
	}
	return ok
}

func allFinite(values []float32) bool {
	return !slices.ContainsFunc(values, func(v float32) bool { return !finite(v) })
}
