package recognize_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"watchd/flow"
	"watchd/internal/testing/testrows"
	"watchd/recognize"
)

func TestPackedRunsScoreAndUpdateAsTheirWindowsDo(t *testing.T) {
	camera := testrows.New(16, 1)
	packer := fit(t, camera.Tracks(20, 2, "walk", "sit"), recognize.Options{Descriptor: camera.Descriptor(), Rounds: 12})
	m := packer.Shifted(testrows.Mean("sit", 16))
	var runs []recognize.Run
	var examples []recognize.Example
	for i, action := range []string{"walk", "sit", "wave"} {
		var rows [][]float32
		for _, e := range camera.Track(action, 20+i) {
			rows = append(rows, e.Window[0])
		}
		run := packer.Whole(packer.Pack(rows))
		run.From, run.Label, run.Weight = i, action, 0.02
		runs, rows = append(runs, run), run.Unpack()
		for k := range run.Windows() {
			examples = append(examples, recognize.Example{Window: flow.Window(rows[k:]), Label: action, Weight: 0.02})
		}
	}
	want, next := m.Update(examples), 0
	for _, run := range m.UpdateRuns(runs).ScoreRuns(runs) {
		for _, scores := range run {
			for c, f := range want.Score(nil, &examples[next].Window) {
				if math.Abs(float64(f-scores[c])) > 1e-3 {
					t.Fatalf("window %d scores %v for class %d, want %v", next, scores[c], c, f)
				}
			}
			next++
		}
	}
	if next != len(examples) {
		t.Errorf("%d windows were scored, want %d", next, len(examples))
	}
}

func TestAModelMayReplaceOnlyAModel(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	for contents, allowed := range map[string]bool{"": true, "watchd model 1\n": true, "\x00\x00\x00 ftypisom": false, "a,b": false} {
		if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := recognize.CheckOutput(path, nil); (err == nil) != allowed {
			t.Errorf("over %q: %v", contents, err)
		}
	}
	if recognize.CheckOutput("", nil) == nil || recognize.CheckOutput(path+".new", nil) != nil {
		t.Error("an empty name should be refused, and a new one allowed")
	}
}
