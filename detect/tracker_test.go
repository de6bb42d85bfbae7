package detect_test

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"watchd/detect"
	"watchd/internal/scene"
)

const step = 0.08 // seconds

// rig plays a scene to a tracker, and notes which tracks sit on which figures.
type rig struct {
	t       *testing.T
	tracker *detect.Tracker
	picture detect.Picture
	now     float64
	tracks  []detect.Track
	ids     map[int][]int // by figure
	all     map[int]bool
}

func newWatcher(t *testing.T) *rig {
	t.Parallel()
	tracker, err := detect.NewTracker(detect.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tracker.Close)
	return &rig{t: t, tracker: tracker, ids: map[int][]int{}, all: map[int]bool{}}
}

func (w *rig) show(frame *image.YCbCr, truths []scene.Truth) {
	w.picture.Set(frame)
	w.tracks = w.tracker.Step(&w.picture, time.Duration(w.now*float64(time.Second)))
	w.now += step
	for _, track := range w.tracks {
		w.all[track.ID] = true
		for _, truth := range truths {
			alone := !slices.ContainsFunc(truths, func(o scene.Truth) bool { return o.ID != truth.ID && o.Box.IoU(truth.Box) > 0 })
			if alone && track.Box.IoU(truth.Box) > 0.6 && !slices.Contains(w.ids[truth.ID], track.ID) {
				w.ids[truth.ID] = append(w.ids[truth.ID], track.ID)
			}
		}
	}
}

// play shows a view until a time, changed by alter if that is given. It returns the last truths.
func (w *rig) play(view *scene.View, until float64, alter func(*image.YCbCr)) (truths []scene.Truth) {
	for w.now < until {
		var frame *image.YCbCr
		if frame, truths = view.Frame(w.now); alter != nil {
			alter(frame)
		}
		w.show(frame, truths)
	}
	return truths
}

// expect checks that there are tracks on the figures now, that each figure had one ID, and that there were no others.
func (w *rig) expect(truths []scene.Truth) {
	w.t.Helper()
	for _, truth := range truths {
		if !slices.ContainsFunc(w.tracks, func(track detect.Track) bool { return track.Box.IoU(truth.Box) > 0.5 }) {
			w.t.Errorf("at %.1f s no track is on %v: %v", w.now, truth.Box, w.tracks)
		}
	}
	if len(w.tracks) != len(truths) || len(w.all) != len(w.ids) {
		w.t.Errorf("at %.1f s there are %d tracks on %d figures, and have been %d on %d", w.now, len(w.tracks), len(truths), len(w.all), len(w.ids))
	}
	for figure, ids := range w.ids {
		if len(ids) != 1 {
			w.t.Errorf("figure %d had the IDs %v", figure, ids)
		}
	}
}

func TestPeopleWhoCrossKeepTheirIDs(t *testing.T) {
	w, s := newWatcher(t), scene.New()
	s.Add(-1.5, 0, 90).WalkTo(1.5, 0)
	s.Add(1.5, 0.6, -90).WalkTo(-1.5, 0.6)
	w.expect(w.play(s.View(0, 320, 180), s.Seconds(), nil))
}

func TestSomeoneThereAtTheStartIsFoundAndLeavesNoGhost(t *testing.T) {
	w, s := newWatcher(t), scene.New()
	s.Add(0.5, 0, 180).Stay(1).WalkTo(5, -1)
	view := s.View(0, 320, 180)
	w.expect(w.play(view, 0.9, nil))
	w.expect(w.play(view, s.Seconds()+2, nil))
}

func TestSomeoneWhoFallsAndLiesStillKeepsTheirID(t *testing.T) {
	w, s := newWatcher(t), scene.New()
	s.Add(-2, 0, 90).WalkTo(-0.8, 0).Fall(0).Stay(1)
	view := s.View(0, 320, 180)
	w.play(view, s.Seconds(), nil)
	frame, truths := view.Frame(w.now)
	still, random := slices.Clone(frame.Y), rand.New(rand.NewPCG(1, 1))
	var noisy [5][]byte
	for n := range noisy {
		for _, value := range still {
			noisy[n] = append(noisy[n], value+byte(random.IntN(7)-3))
		}
	}
	for end := w.now + 45; w.now < end && !t.Failed(); {
		frame.Y = noisy[random.IntN(len(noisy))]
		w.show(frame, truths)
		w.expect(truths)
	}
	if posture := w.tracks[0].Posture; posture[detect.Lying] < 0.5 {
		t.Errorf("the posture is %v", posture)
	}
}

func TestSceneChangesKeepTheTracksAndAddNone(t *testing.T) {
	tones := func(curve func(byte) byte) func(*image.YCbCr) {
		return func(frame *image.YCbCr) {
			for i, value := range frame.Y {
				frame.Y[i] = curve(value)
			}
		}
	}
	shakes := 0
	for name, alter := range map[string]func(*image.YCbCr){
		"lights off": tones(func(v byte) byte { return 16 + v/5 }),
		"exposure":   tones(func(v byte) byte { return byte(min(int(v)*6/5, 255)) }),
		"infrared": func(frame *image.YCbCr) {
			for i, value := range frame.Y {
				frame.Y[i] = byte((int(value)/2 + 70) * (320 - max(i%frame.YStride-160, 160-i%frame.YStride)) / 320)
			}
			frame.Cb = slices.Repeat([]byte{128}, len(frame.Cb))
			frame.Cr = slices.Clone(frame.Cb)
		},
		"shake": func(frame *image.YCbCr) {
			shakes++
			copy(frame.Y, frame.Y[shakes%3*(frame.YStride+2):])
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, s := newWatcher(t), scene.New()
			s.Add(-2, 0, 90).WalkTo(0, 0).Stay(3)
			s.Add(1.5, 0.5, 180)
			view := s.View(0, 320, 180)
			w.play(view, 1.5, nil)
			for w.now < s.Seconds() && !t.Failed() {
				w.expect(w.play(view, w.now+0.4, alter))
			}
		})
	}
}

func TestAChangeOfResolutionKeepsTheTracks(t *testing.T) {
	w, s := newWatcher(t), scene.New()
	s.Add(-1.5, 0, 90).WalkTo(1, 0)
	w.play(s.View(0, 320, 180), 1, nil)
	w.expect(w.play(s.View(0, 480, 270), 1.6, nil))
}

func TestFramesOfAnySizeAreSafe(t *testing.T) {
	w, random := newWatcher(t), rand.New(rand.NewPCG(2, 2))
	for _, size := range []image.Point{{1, 1}, {2, 2}, {33, 17}, {3, 400}, {400, 3}, {95, 61}} {
		frame := image.NewYCbCr(image.Rectangle{Max: size}, image.YCbCrSubsampleRatio420)
		for range 4 {
			for i := range frame.Y[:len(frame.Y)/3] {
				frame.Y[i] = byte(random.IntN(256))
			}
			w.show(frame, nil)
		}
		w.expect(nil)
	}
}

// walk returns frames of someone walking to and fro, which loop.
func walk(width, height int) (frames []image.YCbCr) {
	s := scene.New()
	s.Add(-1, 0, 90).WalkTo(0.5, 0).WalkTo(-1, 0)
	view := s.View(0, width, height)
	for at := 0.0; at < s.Seconds(); at += step {
		frame, _ := view.Frame(at)
		kept := *frame
		kept.Y, kept.Cb, kept.Cr = slices.Clone(frame.Y), slices.Clone(frame.Cb), slices.Clone(frame.Cr)
		frames = append(frames, kept)
	}
	return frames
}

// stepper returns a function that gives a running tracker its next frame.
func stepper(frames []image.YCbCr) func() {
	tracker, _ := detect.NewTracker(detect.Options{})
	var picture detect.Picture
	n := 0
	next := func() {
		picture.Set(&frames[n%len(frames)])
		tracker.Step(&picture, time.Duration(n)*80*time.Millisecond)
		n++
	}
	for range 2 * len(frames) {
		next()
	}
	return next
}

func TestARunningTrackerDoesNotAllocate(t *testing.T) {
	if allocations := testing.AllocsPerRun(50, stepper(walk(160, 90))); allocations > 0 {
		t.Errorf("%g allocations for each frame", allocations)
	}
}

func BenchmarkOnePerson(b *testing.B) {
	for _, height := range []int{360, 720, 2160} {
		b.Run(fmt.Sprint(height, "p"), func(b *testing.B) {
			next := stepper(walk(height*16/9, height))
			for b.Loop() {
				next()
			}
		})
	}
}

func TestSomeoneLyingIsFoundAgainAfterTheDark(t *testing.T) {
	w, s := newWatcher(t), scene.New()
	s.Add(-2, 0, 90).WalkTo(-0.8, 0).Fall(0).Stay(1)
	view := s.View(0, 320, 180)
	w.play(view, s.Seconds(), nil)
	black := image.NewYCbCr(image.Rect(0, 0, 320, 180), image.YCbCrSubsampleRatio420)
	for end := w.now + 15; w.now < end; {
		w.show(black, nil)
	}
	w.expect(w.play(view, w.now+2, nil))
}

func TestOnlyWhatNeverTravelledAndNeverMovesIsLifeless(t *testing.T) {
	w, room := newWatcher(t), scene.New()
	room.Add(1.5, 0, 180).Stay(10)
	room.Add(-2, 0, 90).WalkTo(-0.5, 0).Stay(10)
	w.expect(w.play(room.View(0, 320, 180), 4, nil))
	for minute := 1; minute <= 11; minute++ {
		for range 60 {
			w.picture.Repeat()
			w.now++
			w.tracks = w.tracker.Step(&w.picture, time.Duration(w.now*float64(time.Second)))
		}
		if len(w.tracks) != 2 || w.tracks[0].Travelled == w.tracks[1].Travelled {
			t.Fatalf("after %d minutes: %v", minute, w.tracks)
		}
		for _, track := range w.tracks {
			if want := minute >= 10 && !track.Travelled; track.Lifeless != want {
				t.Errorf("after %d minutes: %+v", minute, track)
			}
		}
	}
}
