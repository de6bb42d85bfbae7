package recognize_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"watchd/flow"
	"watchd/internal/testing/testrows"
	"watchd/recognize"
)

func fit(t testing.TB, examples []recognize.Example, o recognize.Options) *recognize.Model {
	t.Helper()
	o.Descriptor = []flow.Group{{Name: "test/1", Channels: len(examples[0].Window[0])}}
	m, err := recognize.Fit(t.Context(), examples, o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// textbook is section II of the paper by dense least squares. It returns each round's channel, and F.
func textbook(t *testing.T, examples []recognize.Example, action string, rounds int) (channels []int, f []float64) {
	n := len(examples)
	f = make([]float64, n)
	for range rounds {
		residual := mat.NewVecDense(n, nil)
		for i, e := range examples {
			if residual.SetVec(i, -1-f[i]); e.Label == action {
				residual.SetVec(i, 1-f[i])
			}
		}
		var best *mat.VecDense
		least, chosen := math.Inf(1), 0
		for j := range examples[0].Window[0] {
			x := mat.NewDense(n, recognize.Inputs, nil)
			for i, e := range examples {
				for k, row := range e.Window {
					x.Set(i, k, float64(row[j]))
				}
				x.Set(i, flow.T, 1)
			}
			var beta, output, left mat.VecDense
			if err := beta.SolveVec(x, residual); err != nil {
				t.Fatal(err)
			}
			output.MulVec(x, &beta)
			if left.SubVec(residual, &output); left.Norm(2) < least {
				least, chosen, best = left.Norm(2), j, &output
			}
		}
		channels = append(channels, chosen)
		for i := range f {
			f[i] = max(-1, min(f[i]+best.AtVec(i), 1))
		}
	}
	return channels, f
}

func TestFitWithoutDeparturesIsThePapersL2Boost(t *testing.T) {
	const rounds = 6
	examples := testrows.New(8, 1).Tracks(6, 7, "a", "b", "c")
	m := fit(t, examples, recognize.Options{Rounds: rounds, Shrink: 1, Ridge: 1e-9, Spread: -1, Rescan: 1})
	for c, action := range m.Classes {
		channels, f := textbook(t, examples, action, rounds)
		for round, l := range m.Learners[c] {
			if l.Channel != channels[round] {
				t.Fatalf("%s, round %d: channel %d, want %d", action, round, l.Channel, channels[round])
			}
		}
		for i := range examples {
			if got := m.Score(nil, &examples[i].Window)[c]; math.Abs(float64(got)-f[i]) > 1e-3 {
				t.Fatalf("%s, example %d: F = %v, want %v", action, i, got, f[i])
			}
		}
	}
}

func TestSharedRowsGiveTheSameScoresAsCopies(t *testing.T) {
	shared := testrows.New(8, 2).Tracks(5, 60, "a", "b")
	shared = slices.DeleteFunc(shared, func(e recognize.Example) bool { return e.Window[0][0] > 1 }) // leaves gaps
	copies := slices.Clone(shared)
	for i := range copies {
		copies[i].Window = copies[i].Window.Clone()
	}
	a, b := fit(t, shared, recognize.Options{Rounds: 8}), fit(t, copies, recognize.Options{Rounds: 8})
	for i := range shared {
		if x, y := a.Score(nil, &shared[i].Window)[0], b.Score(nil, &shared[i].Window)[0]; math.Abs(float64(x-y)) > 1e-3 {
			t.Fatalf("example %d: %v and %v", i, x, y)
		}
	}
}

func TestRareActionCountsAsMuchAsACommonOne(t *testing.T) {
	camera := testrows.New(24, 3)
	m := fit(t, append(camera.Tracks(40, 60, "walk", "sit"), camera.Tracks(20, 2, "fall")...), recognize.Options{Rounds: 40})
	if got := testrows.Accuracy(m, camera.Tracks(200, 1, "fall")); got < 0.9 {
		t.Errorf("recall of the rare action = %.2f", got)
	}
	if walks, falls := len(m.Bank[m.Class("walk")]), len(m.Bank[m.Class("fall")]); falls != 40 || walks != 80 {
		t.Errorf("the bank has %d falls and %d walks, want all 40 and a third of 240", falls, walks)
	}
	if got := testrows.Accuracy(m, m.References()); got < 0.9 {
		t.Errorf("accuracy on the bank = %.2f", got)
	}
}

func TestConfidenceIsCalibratedOnNewTracks(t *testing.T) {
	camera := testrows.New(24, 4)
	camera.Style = 2.5
	m := fit(t, camera.Tracks(50, 5, "a", "b", "c", "d"), recognize.Options{Rounds: 40})
	fresh := camera.Tracks(400, 1, "a", "b", "c", "d")
	var confidence float64
	for i := range fresh {
		scores := m.Score(nil, &fresh[i].Window)
		confidence += m.Probability(scores, scores.Best()) / float64(len(fresh))
	}
	if accuracy := testrows.Accuracy(m, fresh); accuracy > 0.9 || math.Abs(accuracy-confidence) > 0.06 {
		t.Errorf("mean confidence %.2f, accuracy %.2f", confidence, accuracy)
	}
}

func TestEmptyChannelsAndRepeatsAreHarmless(t *testing.T) {
	examples := testrows.New(16, 5).Tracks(8, 10, "a", "b")
	for _, e := range examples {
		for _, row := range e.Window {
			row[0], row[1] = 0, 7
		}
	}
	m := fit(t, examples, recognize.Options{Rounds: 30})
	first, _ := m.Encode()
	second, _ := fit(t, examples, recognize.Options{Rounds: 30}).Encode()
	if got := testrows.Accuracy(m, examples); got < 0.95 || !bytes.Equal(first, second) {
		t.Errorf("accuracy %.2f; the same model twice: %v", got, bytes.Equal(first, second))
	}
}

func TestFitSaysWhatIsWrong(t *testing.T) {
	camera := testrows.New(4, 6)
	options, spoilt := recognize.Options{Descriptor: camera.Descriptor()}, camera.Tracks(1, 5, "a", "b")
	spoilt[0].Window[0][2] = float32(math.NaN())
	for want, examples := range map[string][]recognize.Example{
		"two or more labels": camera.Track("a", 5),
		"needs a label":      camera.Tracks(1, 5, "a", ""),
		"rows of 4 channels": testrows.New(3, 1).Tracks(1, 5, "a", "b"),
		"channel 2":          spoilt,
	} {
		if _, err := recognize.Fit(t.Context(), examples, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := recognize.Fit(ctx, camera.Tracks(1, 5, "a", "b"), options); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}

func TestShiftedModelScoresShiftedWindowsAsBefore(t *testing.T) {
	m := fit(t, testrows.New(8, 7).Tracks(5, 10, "a", "b"), recognize.Options{Rounds: 20})
	moved := testrows.New(8, 8)
	moved.Offset = testrows.Mean("offset", 8)
	before, after := testrows.New(8, 8).Track("a", 1), moved.Track("a", 1)
	got := m.Shifted(moved.Offset).Score(nil, &after[0].Window)
	if want := m.Score(nil, &before[0].Window); math.Abs(float64(got[0]-want[0])) > 1e-4 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkScore(b *testing.B) {
	m, err := recognize.Default()
	if err != nil {
		b.Fatal(err)
	}
	examples, scores := m.References(), recognize.Scores(nil)
	for i := 0; b.Loop(); i++ {
		scores = m.Score(scores, &examples[i/8%len(examples)].Window) // a live window is in cache
	}
}

func BenchmarkFit100000(b *testing.B) {
	examples := testrows.New(flow.Channels(), 1).Tracks(139, 60, strings.Split("abcdefghijkl", "")...)
	for b.Loop() {
		fit(b, examples, recognize.Options{})
	}
}
