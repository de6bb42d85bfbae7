package scene_test

import (
	"bytes"
	"fmt"
	"image"
	"slices"
	"testing"

	"watchd/detect"
	"watchd/internal/scene"
)

func Example() {
	s := scene.New()
	s.Add(-1.5, 0, 90).WalkTo(0, 0).Fall(0).Stay(2)
	view := s.View(0, 160, 90)
	for _, t := range []float64{0.5, s.Seconds()} {
		_, truths := view.Frame(t)
		fmt.Println(truths[0].Action, "wider than tall:", truths[0].Box.W > truths[0].Box.H)
	}
	// Output:
	// walk wider than tall: false
	// lie wider than tall: true
}

// changed returns the bounds of the pixels that differ by more than a shadow does.
func changed(a, b *image.YCbCr) detect.Box {
	var bounds image.Rectangle
	for i, y := range a.Y {
		if y > b.Y[i] || float64(y) < 0.75*float64(b.Y[i]) {
			at := image.Pt(i%a.YStride, i/a.YStride)
			bounds = bounds.Union(image.Rectangle{at, at.Add(image.Pt(1, 1))})
		}
	}
	return detect.Box{X: float64(bounds.Min.X), Y: float64(bounds.Min.Y), W: float64(bounds.Dx()), H: float64(bounds.Dy())}
}

func TestBoxesFitWhatIsDrawn(t *testing.T) {
	s := scene.New()
	s.Add(-2, 0, 90).WalkTo(-0.5, 0).Wave(1).Bend(0.5).Fall(0).GetUp()
	for camera := range s.Cameras {
		empty, _ := scene.New().View(camera, 320, 180).Frame(0)
		view := s.View(camera, 320, 180)
		for at := 0.0; at < s.Seconds(); at += 0.5 {
			frame, truths := view.Frame(at)
			if drawn := changed(frame, empty); truths[0].Box.IoU(drawn) < 0.8 {
				t.Errorf("camera %d at %.1f s: box %v, but drawn at %v", camera, at, truths[0].Box, drawn)
			}
		}
	}
}

func TestTruthFollowsTheScript(t *testing.T) {
	s := scene.New()
	s.Add(-2, 0, 90).WalkTo(0, 0).Jump(1).Bend(1).Fall(180).Stay(1).GetUp().RunTo(2, 1).SitDown().Stay(1)
	steady := map[string]detect.Posture{"walk": detect.Upright, "run": detect.Upright, "lie": detect.Lying, "sit": detect.Sitting}
	var actions []string
	view := s.View(0, 160, 90)
	for at := 0.0; at < s.Seconds()+1; at += 0.1 {
		_, truths := view.Frame(at)
		truth := truths[0]
		actions = append(actions, truth.Action)
		if want, ok := steady[truth.Action]; ok && (truth.Posture != want || truth.OnFurniture != (truth.Action == "sit")) {
			t.Errorf("at %.1f s: %+v", at, truth)
		}
	}
	want := []string{"walk", "jump", "bend", "fall", "lie", "get_up", "run", "sit_down", "sit"}
	if got := slices.Compact(actions); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHiddenFiguresAreLeftOut(t *testing.T) {
	s := scene.New()
	s.Add(0, 0, 0)
	s.Add(0, 5, 0)    // behind the far wall
	s.Add(0, -5.4, 0) // under the camera
	s.Add(0, 0.5, 0)  // mostly behind the first
	_, truths := s.View(0, 160, 90).Frame(0)
	if len(truths) != 2 || truths[0].ID != 1 || truths[0].Visible != 1 || truths[1].ID != 4 || truths[1].Visible > 0.6 {
		t.Errorf("got %+v", truths)
	}
}

func TestDemoShowsEveryoneAndLoops(t *testing.T) {
	demo := scene.Demo()
	if got := demo.Seconds(); got != scene.DemoSeconds {
		t.Fatalf("the demo lasts %v s", got)
	}
	for i, camera := range demo.Cameras {
		view := demo.View(i, 160, 90)
		frame, _ := view.Frame(0)
		first := bytes.Clone(frame.Y)
		if last, _ := view.Frame(scene.DemoSeconds); !bytes.Equal(first, last.Y) {
			t.Errorf("%s: the demo does not end as it begins", camera.Name)
		}
		seen := map[string]bool{}
		for at := 0.0; at < scene.DemoSeconds; at += 0.25 {
			_, truths := view.Frame(at)
			if len(truths) != 2 {
				t.Fatalf("%s at %v s: %d figures show", camera.Name, at, len(truths))
			}
			seen[truths[0].Action], seen[truths[1].Action] = true, true
		}
		for _, action := range []string{"walk", "run", "wave", "sit", "fall", "lie", "get_up"} {
			if !seen[action] {
				t.Errorf("%s never shows %s", camera.Name, action)
			}
		}
	}
}

func TestTheSeedAloneDecidesThePicture(t *testing.T) {
	picture := func(seed uint64, times ...float64) (luma []byte) {
		view := scene.Random(seed, 4).View(0, 80, 60)
		for _, at := range times {
			frame, _ := view.Frame(at)
			luma = frame.Y
		}
		return luma
	}
	if !bytes.Equal(picture(1, 3), picture(1, 7, 3)) {
		t.Error("one seed gave two pictures")
	}
	if bytes.Equal(picture(1, 3), picture(2, 3)) {
		t.Error("two seeds gave one picture")
	}
}

func BenchmarkDemoFrame(b *testing.B) {
	view := scene.Demo().View(0, 640, 360)
	for i := 0; b.Loop(); i++ {
		view.Frame(float64(i % scene.DemoSeconds))
	}
}
