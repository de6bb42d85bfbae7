package watch

import (
	"image"
	"math/rand/v2"
	"testing"
	"time"

	"watchd/capture"
	"watchd/detect"
	"watchd/recognize"
)

func defaultModel(t *testing.T) *recognize.Model {
	t.Helper()
	m, err := recognize.Default()
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func greyFrame() *capture.Frame {
	return &capture.Frame{Image: image.NewYCbCr(image.Rect(0, 0, 48, 64), image.YCbCrSubsampleRatio420)}
}

func TestAnyFrameRateGivesRowsAtTheSameRate(t *testing.T) {
	for fps, want := range map[int]int{7: 15, 10: 21, 15: 26, 25: 26, 30: 26, 60: 26} {
		p, frame := New(&wholeFrame{}, nil), greyFrame()
		analysed, rows := 0, 0
		for n := range 2*fps + 1 {
			frame.Time = time.Duration(n) * time.Second / time.Duration(fps)
			if r := p.Step(frame); r != nil {
				analysed, rows = analysed+1, rows+r.People[0].Fresh
			}
		}
		if analysed != want || rows != 25 {
			t.Errorf("2 s at %d fps: %d frames and %d rows, want %d and 25", fps, analysed, rows, want)
		}
	}
}

func TestModelCanBeSwappedForOneWithOtherClasses(t *testing.T) {
	p, frame := New(&wholeFrame{}, defaultModel(t)), greyFrame()
	step := func() *Result {
		frame.Time += 80 * time.Millisecond
		return p.Step(frame)
	}
	for range 3 {
		step()
	}
	if n := testing.AllocsPerRun(10, func() { step() }); n != 0 {
		t.Errorf("%v allocations a frame", n)
	}
	always := func(f float32) []recognize.Learner {
		return []recognize.Learner{{Weights: [recognize.Inputs]float32{recognize.Inputs - 1: f}}}
	}
	p.SetModel(&recognize.Model{Classes: []string{"a", "b"}, Mean: []float32{0}, Sharpness: 3, Learners: [][]recognize.Learner{always(-1), always(1)}})
	if person := step().People[0]; person.Action != "b" || person.Confidence < 0.99 {
		t.Errorf("got %s at %v", person.Action, person.Confidence)
	}
}

func TestLabelHoldsThroughNoiseAndFollowsAChange(t *testing.T) {
	model := &recognize.Model{Classes: []string{"sit", "stand", recognize.Unknown, "walk", "wave"}, Sharpness: 3}
	var s smoother
	random := rand.New(rand.NewPCG(1, 2))
	s.add(model, recognize.Scores{0.2, 0, -1, -1, -1}, 1)
	for range 200 { // the runner-up wins one window in seven
		if action, _ := s.add(model, recognize.Scores{0.2, 0.7*random.Float32() - 0.4, -1, -1, -1}, 1); action != "sit" {
			t.Fatalf("the label flickered to %s", action)
		}
	}
	for _, c := range []struct {
		scores recognize.Scores
		want   string
	}{{recognize.Scores{-1, -1, -1, 1, -1}, "walk"}, {recognize.Scores{-1, -1, 1, -1, -1}, recognize.Unknown}} {
		if action, _ := s.add(model, c.scores, 4); action != c.want {
			t.Errorf("after a third of a second: %s, want %s", action, c.want)
		}
	}
	if action, confidence := new(smoother).add(model, make(recognize.Scores, 5), 1); action != recognize.Unknown || confidence != 0 {
		t.Errorf("with no class ahead: %s at %v", action, confidence)
	}
}

// wholeFrame finds one person, who fills the picture.
type wholeFrame [1]detect.Track

func (w *wholeFrame) Find(pic *detect.Picture, _ *capture.Frame) []detect.Track {
	w[0] = detect.Track{ID: 1, Box: pic.Bounds(), Score: 1}
	return w[:]
}

func (*wholeFrame) Close() {}
