package adapt_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"watchd/adapt"
	"watchd/flow"
	"watchd/internal/testing/testrows"
	"watchd/recognize"
)

const channels = 32

var actions = []string{"walk", "sit", "wave", "lie", "fall"}

func train(t testing.TB, actions ...string) *recognize.Model {
	t.Helper()
	camera := testrows.New(channels, 1)
	m, err := recognize.Fit(t.Context(), camera.Tracks(60, 2, actions...), recognize.Options{Descriptor: camera.Descriptor(), Rounds: 32})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// elsewhere returns a camera whose rows read higher, by a share of what sets an action apart.
func elsewhere(seed uint64, like string, share float32) *testrows.Camera {
	camera := testrows.New(channels, seed)
	for j, v := range testrows.Mean(like, channels) {
		camera.Offset[j] = share * v
	}
	return camera
}

func show(l *adapt.Learner, examples []recognize.Example) *adapt.Learner {
	for i := range examples {
		l.Add(examples[i].Group, &examples[i].Window, 1)
	}
	l.EndAll()
	return l
}

func candidate(t testing.TB, l *adapt.Learner) *recognize.Model {
	t.Helper()
	m, err := l.Candidate(adapt.Guard{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func encode(t testing.TB, v interface{ Write(io.Writer) error }) []byte {
	t.Helper()
	var data bytes.Buffer
	if err := v.Write(&data); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestNewCameraLosesErrors(t *testing.T) {
	base, camera := train(t, actions...), elsewhere(2, "sit", 0.7)
	adapted := candidate(t, show(adapt.New(base), camera.Tracks(16, 25, actions[:4]...)))
	test := camera.Tracks(300, 1, actions...)
	before, after := 1-testrows.Accuracy(base, test), 1-testrows.Accuracy(adapted, test)
	if before < 0.05 || after > 0.7*before {
		t.Errorf("errors went from %.3f to %.3f", before, after)
	}
}

func TestAlertsGoByTheTrainedModelThroughAChainOfCameras(t *testing.T) {
	base := train(t, actions...)
	m := base
	for seed := range uint64(2) {
		adapted := candidate(t, show(adapt.New(m), elsewhere(seed, "sit", 0.5).Tracks(8, 25, actions[:4]...)))
		var err error
		if m, err = recognize.Decode(encode(t, adapted)); err != nil {
			t.Fatal(err)
		}
	}
	w := &elsewhere(9, "sit", 0.5).Track("fall", 1)[0].Window
	if own, trained := m.Score(nil, w), base.Score(nil, w); slices.Equal(own, trained) || !slices.Equal(m.AlertScores(nil, w, own), trained) {
		t.Errorf("adapted %v, for alerts %v, trained %v", own, m.AlertScores(nil, w, own), trained)
	}
}

func TestFloodOfOneActionDoesNoHarm(t *testing.T) {
	base, camera := train(t, actions...), elsewhere(3, "light", 0.7)
	adapted := candidate(t, show(adapt.New(base), camera.Tracks(300, 25, "walk")))
	test := camera.Tracks(400, 1, actions...)
	if before, after := testrows.Accuracy(base, test), testrows.Accuracy(adapted, test); after < before-0.01 {
		t.Errorf("accuracy went from %.3f to %.3f", before, after)
	}
}

// A day of the month has 60 visits, not the hours of a real one: the learner keeps no count
// of time, and its shelves turn over several times in these.
func TestMonthOfWalkingAndSittingKeepsFallsAndSize(t *testing.T) {
	base, random := train(t, actions...), rand.New(rand.NewPCG(1, 2))
	learner, live, swaps := adapt.New(base), base, 0
	var stateSizes, modelSizes []int
	var frozenRecall, liveRecall float64
	for day := range 30 {
		light := float32(0.6 * math.Sin(float64(day)/5))
		camera := elsewhere(uint64(day), "light", light)
		for range 60 {
			action := actions[random.IntN(2)]
			if luck := random.Float64(); luck < 0.05 {
				action = "false track " + strconv.Itoa(random.IntN(20))
			} else if luck < 0.06 {
				action = "wave"
			}
			show(learner, camera.Track(action, 36))
		}
		if m, err := learner.Candidate(adapt.Guard{}); err == nil {
			live, swaps, modelSizes = m, swaps+1, append(modelSizes, len(encode(t, m)))
		} else {
			t.Logf("day %d: %v", day, err)
		}
		falls := camera.Tracks(200, 1, "fall")
		frozenRecall, liveRecall = frozenRecall+testrows.Accuracy(base, falls)/30, liveRecall+testrows.Accuracy(live, falls)/30
		if w := &falls[0].Window; !slices.Equal(live.AlertScores(nil, w, live.Score(nil, w)), base.Score(nil, w)) {
			t.Errorf("day %d: the scores that alerts go by have changed", day)
		}
		stateSizes = append(stateSizes, len(encode(t, learner)))
	}
	if liveRecall < frozenRecall {
		t.Errorf("fall recall is %.4f, and would be %.4f without adapting", liveRecall, frozenRecall)
	}
	if swaps < 25 {
		t.Errorf("only %d of 30 candidates were put to use", swaps)
	}
	if most := len(actions) * 16 * 45 * channels; slices.Max(stateSizes) > most {
		t.Errorf("the state grew past %d bytes: %v", most, stateSizes)
	}
	if first, last := modelSizes[0], modelSizes[swaps-1]; last > first*101/100 {
		t.Errorf("the model grew from %d to %d bytes", first, last)
	}
}

func TestSleeperAndLoopCountOnlyALittle(t *testing.T) {
	base, camera := train(t, actions...), elsewhere(4, "light", 0.5)
	one := len(encode(t, show(adapt.New(base), camera.Track("lie", 36))))

	sleeper, loop, clip := adapt.New(base), adapt.New(base), camera.Track("walk", 36)
	for range 200 {
		for _, e := range camera.Track("lie", 45) {
			sleeper.Add(1, &e.Window, 1)
		}
		show(loop, clip)
	}
	if size := len(encode(t, sleeper)); size > 10*one {
		t.Errorf("one track left %d bytes, and one stretch takes %d", size, one)
	}
	if _, err := loop.Candidate(adapt.Guard{}); !errors.Is(err, adapt.ErrTooLittle) {
		t.Errorf("one clip, 200 times: got %v, want ErrTooLittle", err)
	}
}

func TestFallingAndLyingKeepTheirLearners(t *testing.T) {
	base := train(t, actions...)
	adapted := candidate(t, show(adapt.New(base), elsewhere(2, "light", 0.3).Tracks(4, 25, actions[:4]...)))
	for c, action := range base.Classes {
		if same := slices.Equal(adapted.Learners[c], base.Learners[c]); same != (action == "fall" || action == "lie") {
			t.Errorf("the learners of %s are unchanged: %v", action, same)
		}
	}
}

func TestCandidatesFallDueLessAndLessOften(t *testing.T) {
	learner, camera := adapt.New(train(t, actions...)), elsewhere(5, "light", 0.3)
	var due []int
	for track := 1; track <= 300; track++ {
		if show(learner, camera.Track(actions[track%4], 36)).Due() {
			due = append(due, track)
			candidate(t, learner)
		}
	}
	if len(due) != 3 || due[0] != 17 || due[2] < 16*17 {
		t.Errorf("due after tracks %v, want 17 (a minute) and then four times as many", due)
	}
}

func TestLearningSurvivesARestartAndANewBase(t *testing.T) {
	base, camera := train(t, actions...), elsewhere(2, "sit", 0.7)
	learner := show(adapt.New(base), camera.Tracks(16, 25, actions[:4]...))
	state := encode(t, learner)
	restored, err := adapt.Restore(base, state)
	if err != nil {
		t.Fatal(err)
	}
	more := camera.Tracks(5, 25, actions[:4]...)
	if !reflect.DeepEqual(candidate(t, show(learner, more)), candidate(t, show(restored, more))) {
		t.Error("the restored learner gives another model")
	}

	newer, test := train(t, append([]string{"kick"}, actions...)...), camera.Tracks(200, 1, actions...)
	if restored, err = adapt.Restore(newer, state); err != nil {
		t.Fatal(err)
	}
	learner.Rebase(newer)
	for _, l := range []*adapt.Learner{learner, restored} {
		if m := candidate(t, l); m.Class("kick") < 0 || testrows.Accuracy(m, test) <= testrows.Accuracy(newer, test) {
			t.Errorf("the new base %v gained nothing from what was kept", m.Classes)
		}
	}
	if _, err := adapt.Restore(base, state[:len(state)-9]); err == nil {
		t.Error("a cut-off state was read")
	}
}

// biased returns a model whose score for an action is higher by an amount.
func biased(m *recognize.Model, action string, amount float32) *recognize.Model {
	m = m.Clone()
	learners := m.Learners[m.Class(action)]
	learners[len(learners)-1].Weights[flow.T] += amount
	return m
}

func TestGuardGivesItsReason(t *testing.T) {
	base := train(t, actions...)
	// Windows that the base model calls walk, with another action a little way behind.
	nearly := func(action string) (examples []recognize.Example, windows []flow.Window) {
		for _, e := range elsewhere(6, action, 0.9).Tracks(500, 1, "walk") {
			if s := base.Score(nil, &e.Window); s.Best() == base.Class("walk") && s[s.Best()]-s[base.Class(action)] < 0.1 {
				examples, windows = append(examples, e), append(windows, e.Window)
			}
		}
		return examples, windows
	}
	labelled, _ := nearly("lie")
	_, doubtful := nearly("fall")
	for _, c := range []struct {
		guard     adapt.Guard
		candidate *recognize.Model
		want      string
	}{
		{adapt.Guard{Labelled: labelled, Recent: slices.Values(doubtful)}, base, ""},
		{adapt.Guard{}, biased(base, "fall", 0.1), ""},
		{adapt.Guard{}, biased(base, "fall", -1), `reference windows of "fall"`},
		{adapt.Guard{}, biased(base, "wave", -2), `reference windows of "wave"`},
		{adapt.Guard{}, train(t, "walk", "sit", "lie", "fall"), `reference windows of "wave"`},
		{adapt.Guard{Labelled: labelled}, biased(biased(base, "lie", 0.1), "fall", 0.1), `you labelled "walk"`},
		{adapt.Guard{Recent: slices.Values(doubtful)}, biased(base, "fall", 0.1), `recent windows "fall"`},
	} {
		c.guard.Reference = base
		if err := c.guard.Check(c.candidate); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func FuzzRestore(f *testing.F) {
	base := train(f, "walk", "sit")
	state := encode(f, show(adapt.New(base), testrows.New(channels, 2).Tracks(2, 6, "walk", "sit")))
	testrows.FuzzInside(f, state, func(data []byte) {
		if l, err := adapt.Restore(base, data); err == nil {
			_, _ = l.Candidate(adapt.Guard{})
		}
	})
}

// BenchmarkHour is the work of an hour of one person in view that ends in a candidate, with
// full shelves: 45,000 windows, the candidate, and encoding both it and the state.
func BenchmarkHour(b *testing.B) {
	base, err := recognize.Default()
	if err != nil {
		b.Fatal(err)
	}
	references, learner := base.References(), adapt.New(base)
	for b.Loop() {
		for i := range 45_000 {
			visit := i / 45
			learner.Add(visit, &references[visit%len(references)].Window, 1)
		}
		encode(b, learner)
		if m, err := learner.Candidate(adapt.Guard{}); err == nil {
			encode(b, m)
		}
	}
}
