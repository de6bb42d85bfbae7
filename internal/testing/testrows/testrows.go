// Package testrows makes tracks of descriptor rows with known actions, for tests of learning.
package testrows

import (
	"hash/crc32"
	"math/rand/v2"

	"watchd/flow"
	"watchd/recognize"
)

// Camera makes rows in which each action has its own mean in every channel, and each track its own style.
type Camera struct {
	// Offset is added to every row. It may be changed between tracks.
	Offset []float32
	// Style is the deviation of a track from its action's mean. Actions differ by 1.
	Style float64

	random *rand.Rand
}

// New returns a camera with no offset.
func New(channels int, seed uint64) *Camera {
	return &Camera{Offset: make([]float32, channels), Style: 1, random: rand.New(rand.NewPCG(seed, 0))}
}

// Descriptor returns the layout of the camera's rows.
func (c *Camera) Descriptor() []flow.Group {
	return []flow.Group{{Name: "test/1", Channels: len(c.Offset)}}
}

// Mean returns an action's mean row, which depends only on its name.
func Mean(action string, channels int) []float32 {
	random, mean := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(action))), 1)), make([]float32, channels)
	for j := range mean {
		mean[j] = float32(random.NormFloat64())
	}
	return mean
}

// Track returns the consecutive windows of one person doing one thing.
func (c *Camera) Track(action string, windows int) []recognize.Example {
	centre := Mean(action, len(c.Offset))
	for j := range centre {
		centre[j] += c.Offset[j] + float32(c.Style*c.random.NormFloat64())
	}
	rows := make([][]float32, windows+flow.T-1)
	for t := range rows {
		rows[t] = make([]float32, len(centre))
		for j, v := range centre {
			rows[t][j] = v + 2*c.random.Float32() - 1
		}
	}
	examples, group := make([]recognize.Example, windows), c.random.Int()
	for i := range examples {
		examples[i] = recognize.Example{Window: flow.Window(rows[i:]), Label: action, Group: group}
	}
	return examples
}

// Tracks returns a number of tracks of each action, one after another.
func (c *Camera) Tracks(tracks, windows int, actions ...string) (examples []recognize.Example) {
	for range tracks {
		for _, action := range actions {
			examples = append(examples, c.Track(action, windows)...)
		}
	}
	return examples
}

// Accuracy returns the share of examples that a model gets right.
func Accuracy(m *recognize.Model, examples []recognize.Example) float64 {
	right := 0
	for i := range examples {
		if m.Score(nil, &examples[i].Window).Best() == m.Class(examples[i].Label) {
			right++
		}
	}
	return float64(right) / float64(len(examples))
}
