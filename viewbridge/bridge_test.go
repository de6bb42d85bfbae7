package viewbridge_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"

	"watchd/flow"
	"watchd/recognize"
	"watchd/viewbridge"
)

var actions = []string{"bend", "walk", "wave"}

// view is a camera on actions that are points in a plane. It turns the plane, and adds an offset.
type view struct {
	turn, offset float64
	channels     int
	random       *rand.Rand
}

func newView(turn, offset float64) view {
	return view{turn, offset, 12, rand.New(rand.NewPCG(math.Float64bits(turn), math.Float64bits(offset)))}
}

func (v view) clip(i, windows int) viewbridge.Clip {
	angle := 2*math.Pi*float64(i%len(actions))/float64(len(actions)) + v.turn + 0.1*v.random.NormFloat64()
	rows := make([][]float32, windows+flow.T-1)
	for t := range rows {
		for j := range v.channels {
			rows[t] = append(rows[t], float32(math.Cos(angle+float64(j))+v.offset*math.Cos(float64(j))+0.3*v.random.NormFloat64()))
		}
	}
	c := viewbridge.Clip{Label: actions[i%len(actions)]}
	for t := range windows {
		c.Windows = append(c.Windows, flow.Window(rows[t:]))
	}
	return c
}

func (v view) clips(n, windows int) (clips []viewbridge.Clip) {
	for i := range n {
		clips = append(clips, v.clip(i, windows))
	}
	return clips
}

func (v view) accuracy(m *recognize.Model) float64 {
	right, clips := 0.0, v.clips(90, 1)
	for _, c := range clips {
		if m.Classes[m.Score(nil, &c.Windows[0]).Best()] == c.Label {
			right++
		}
	}
	return right / float64(len(clips))
}

// newTask labels one in so many of the target's clips, or none.
func newTask(source, target view, clips, windows, labelEvery int, paired bool) viewbridge.Task {
	task := viewbridge.Task{Sources: []viewbridge.Source{{Clips: source.clips(clips, windows)}}, Target: target.clips(clips, windows)}
	for i := range task.Target {
		if labelEvery == 0 || i%labelEvery != 0 {
			task.Target[i].Label = ""
		}
		if paired && i < clips/2 {
			task.Sources[0].Pairs = append(task.Sources[0].Pairs, viewbridge.Pair{Clip: task.Sources[0].Clips[i], Target: i})
		}
	}
	options := recognize.Options{Descriptor: []flow.Group{{Name: "plane", Channels: source.channels}}, Rounds: 20, Sharpness: 3}
	var err error
	var examples []recognize.Example
	for i, clip := range task.Sources[0].Clips {
		for _, w := range clip.Windows {
			examples = append(examples, recognize.Example{Window: w, Label: clip.Label, Group: i})
		}
	}
	if task.Own, err = recognize.Fit(context.Background(), examples, options); err != nil {
		panic(err)
	}
	return task
}

func TestEachModeLabelsTheTarget(t *testing.T) {
	for _, c := range []struct {
		mode       string
		target     view
		labelEvery int
		paired     bool
	}{
		{"unlabelled", newView(0, 1.1), 0, false},
		{"partly labelled", newView(1, 0.5), 2, false},
		{"paired", newView(1, 0.5), 0, true},
		{"partly labelled and paired", newView(1, 0.5), 4, true},
	} {
		t.Run(c.mode, func(t *testing.T) {
			task := newTask(newView(0, 0), c.target, 24, 4, c.labelEvery, c.paired)
			b, err := viewbridge.Learn(t.Context(), task)
			if err != nil || b.Refusal() != nil || task.Mode() != c.mode {
				t.Fatal(task.Mode(), err, b)
			}
			m, err := b.Fit(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if before, after := c.target.accuracy(task.Own), c.target.accuracy(m); before > 0.9 || after < 0.95 {
				t.Errorf("accuracy went from %.2f to %.2f: %+v", before, after, b.Parts)
			}
		})
	}
}

func TestSourcesAddUpTheirActions(t *testing.T) {
	task := newTask(newView(0, 0), newView(0.1, 0), 24, 4, 0, false)
	task.Sources = make([]viewbridge.Source, len(actions))
	for k := range task.Sources { // each lacks one action
		for _, c := range newView(0.05*float64(k), 0).clips(18, 4) {
			if c.Label != actions[k] {
				task.Sources[k].Clips = append(task.Sources[k].Clips, c)
			}
		}
	}
	b, err := viewbridge.Learn(t.Context(), task)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range b.Parts {
		if p.Score < 0.95 {
			t.Errorf("%s scores %.2f", p.Name, p.Score)
		}
	}
}

func TestABridgeThatAddsNothingIsRefused(t *testing.T) {
	b, err := viewbridge.Learn(t.Context(), newTask(newView(0, 0), newView(0.01, 0), 24, 4, 4, false))
	if err != nil || b.Refusal() == nil || !strings.Contains(b.Refusal().Error(), "own model validates at 100.0%") {
		t.Fatal(err, b.Parts)
	}
}

func TestOneActionIsNotSpreadOverTheOthers(t *testing.T) {
	task, target := newTask(newView(0, 0), newView(0, 0), 24, 4, 0, false), newView(0.1, 0.1)
	for i := range task.Target {
		task.Target[i].Windows = target.clip(1, 4).Windows
	}
	b, err := viewbridge.Learn(t.Context(), task)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range b.Target {
		if c.Label != actions[1] {
			t.Fatalf("a camera that sees only %s was given %s", actions[1], c.Label)
		}
	}
}

func TestBadTasksAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(*viewbridge.Task){
		"has 2 clips":                    func(t *viewbridge.Task) { t.Target = t.Target[:2] },
		`no source has the label "kick"`: func(t *viewbridge.Task) { t.Target[0].Label = "kick" },
		"two or more actions":            func(t *viewbridge.Task) { t.Sources[0].Clips = t.Sources[0].Clips[:1] },
		"which the target lacks":         func(t *viewbridge.Task) { t.Sources[0].Pairs[0].Target = 99 },
		"needs windows":                  func(t *viewbridge.Task) { t.Target[0].Windows = nil },
	} {
		task := newTask(newView(0, 0), newView(1, 0), 9, 2, 0, true)
		spoil(&task)
		if _, err := viewbridge.Learn(t.Context(), task); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func fullTask(windows int) viewbridge.Task {
	source, target := newView(0, 0), newView(1, 0.5)
	source.channels, target.channels = flow.Channels(), flow.Channels()
	defer func(usual []string) { actions = usual }(actions)
	actions = strings.Fields("a b c d e f")
	return newTask(source, target, windows/50, 50, 5, true)
}

func cpuSeconds(b *testing.B, since float64) float64 {
	b.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return float64(usage.Utime.Nano()+usage.Stime.Nano())/1e9 - since
}

// BenchmarkLearn includes the refit. Run it with -cpu 1.
func BenchmarkLearn(b *testing.B) {
	for _, windows := range []int{5000, 50_000} {
		b.Run(fmt.Sprint(windows, " windows a side"), func(b *testing.B) {
			task := fullTask(windows)
			var m *recognize.Model
			began := cpuSeconds(b, 0)
			for b.Loop() {
				bridge, err := viewbridge.Learn(b.Context(), task)
				if err == nil {
					m, err = bridge.Fit(b.Context())
				}
				if err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(cpuSeconds(b, began)/float64(b.N), "cpu-s/op")
			const repeats = 10_000
			began, scores := cpuSeconds(b, 0), recognize.Scores{}
			for i := range repeats {
				scores = m.Score(scores, &task.Target[0].Windows[i%50])
			}
			b.ReportMetric(1e6*cpuSeconds(b, began)/repeats, "cpu-µs/score")
		})
	}
}
