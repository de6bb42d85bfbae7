package viewbridge

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"watchd/flow"
	"watchd/recognize"
)

const (
	// sampleWindows from each side train the SVMs, and at most clipSamples from one clip.
	sampleWindows, clipSamples = 600, 5
	// dimensions is D: the principal directions of all views together that are kept.
	dimensions = 60
)

// sample is a task's windows, bounded and reduced to short vectors.
type sample struct {
	classes int
	sources []sourceSample
	target  [][][]float64 // by clip
	own     *mat.Dense    // the responses of the target's own model to those
}

type sourceSample struct {
	points
	pairs []pairSample
}

type pairSample struct {
	x      [][]float64
	target int
}

func newSample(t Task, classes []string) *sample {
	var all [][]float64 // every vector, to be reduced in place
	vectors := func(c Clip, clips int) (x [][]float64) {
		for _, w := range c.samples(clips) {
			x = append(x, pool(&w, len(t.Own.Mean)))
		}
		all = append(all, x...)
		return x
	}
	s := &sample{classes: len(classes), own: ownVotes(t, classes)}
	var labelled points
	for _, source := range t.Sources {
		var p points
		for _, c := range source.Clips {
			for _, x := range vectors(c, len(source.Clips)) {
				p.add(x, classOf(classes, c.Label))
			}
		}
		s.sources, labelled = append(s.sources, sourceSample{points: p}), labelled.and(p)
	}
	for _, c := range t.Target {
		s.target = append(s.target, vectors(c, len(t.Target)))
	}
	views := len(all)
	for i, source := range t.Sources {
		for _, p := range source.Pairs {
			s.sources[i].pairs = append(s.sources[i].pairs, pairSample{vectors(p.Clip, len(t.Target)), p.Target})
		}
	}

	weights := channelWeights(labelled, all[:views], len(classes))
	for _, x := range all {
		floats.Mul(x, weights)
	}
	basis := principal(evenly(all[:views], sampleWindows), min(dimensions, len(weights)))
	const atOnce = 128 // rows: a copy of them all would take 20 MB
	for some := range slices.Chunk(all, atOnce) {
		reduced := product(matrixOf(some), basis)
		for i, x := range some {
			copy(x, reduced.RawRowView(i))
		}
	}
	s.truncate(basis.RawMatrix().Cols)
	return s
}

// samples returns a clip's share of the windows, as one of a number of clips. Its first
// windows still show what came before the action.
func (c Clip) samples(clips int) []flow.Window {
	return evenly(c.Windows[len(c.Windows)/5:], min(max(sampleWindows/clips, 1), clipSamples))
}

func ownVotes(t Task, classes []string) *mat.Dense {
	var rows [][]float64
	for _, c := range t.Target {
		for _, w := range c.samples(len(t.Target)) {
			row := slices.Repeat([]float64{-1}, len(classes))
			for k, f := range t.Own.Score(nil, &w) {
				if class := classOf(classes, t.Own.Classes[k]); class != unlabelled {
					row[class] = float64(f)
				}
			}
			rows = append(rows, row)
		}
	}
	return matrixOf(rows)
}

func (s *sample) truncate(length int) {
	lists := slices.Clone(s.target)
	for _, source := range s.sources {
		lists = append(lists, source.x)
		for _, p := range source.pairs {
			lists = append(lists, p.x)
		}
	}
	for _, list := range lists {
		for i := range list {
			list[i] = slices.Clone(list[i][:length])
		}
	}
}

func classOf(classes []string, label string) int {
	return slices.Index(classes, recognize.ActionOf(label)) // unlabelled if empty
}

// pool returns each channel's mean over a window.
func pool(w *flow.Window, channels int) []float64 {
	x := make([]float64, channels)
	for _, row := range w {
		for j, v := range row[:channels] {
			x[j] += float64(v) / flow.T
		}
	}
	return x
}

// channelWeights gives each channel a deviation of 1 over all views, times the share of its
// variance that lies between the sources' classes. Most channels say little of the action.
func channelWeights(labelled points, all [][]float64, classes int) []float64 {
	variance := func(rows [][]float64) []float64 {
		mean := meanOf(rows)
		squares, row := make([]float64, len(mean)), make([]float64, len(mean))
		for _, x := range rows {
			floats.Mul(floats.SubTo(row, x, mean), row)
			floats.AddScaled(squares, 1/float64(len(rows)), row)
		}
		return squares
	}
	var means [][]float64
	within := make([]float64, len(all[0]))
	for c := range classes {
		if x := labelled.of(c); len(x) > 0 {
			means = append(means, meanOf(x))
			floats.Add(within, variance(x))
		}
	}
	weights, between := variance(all), variance(means)
	for j, total := range weights {
		weights[j] = between[j] / (between[j] + within[j]/float64(len(means)) + floor) / math.Sqrt(total+floor)
	}
	return weights
}

// targetPoints returns the target's samples, given each clip's class.
func (s *sample) targetPoints(class []int) (p points) {
	for i, clip := range s.target {
		for _, x := range clip {
			p.add(x, class[i])
		}
	}
	return p
}
