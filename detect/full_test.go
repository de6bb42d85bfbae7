package detect

import (
	"image"
	"testing"
	"time"
)

// multitude is a detector that is sure of 300 people.
type multitude struct{}

func (multitude) detect(dst []detection, _ *Picture, _ *background, _ []view) []detection {
	for n := range 300 {
		dst = append(dst, detection{box: Box{X: float64(n%30*42 + 8), Y: float64(n/30*70 + 8), W: 24, H: 60}, score: 0.99})
	}
	return dst
}

func TestATrackerStopsAtItsLimitAndSaysSo(t *testing.T) {
	tracker := Tracker{searcher: multitude{}}
	var picture Picture
	picture.Set(image.NewYCbCr(image.Rect(0, 0, 1280, 720), image.YCbCrSubsampleRatio420))
	if tracker.Full() {
		t.Error("it is full before it saw anyone")
	}
	for n := range 5 {
		tracker.Step(&picture, time.Duration(n)*80*time.Millisecond)
		if len(tracker.people) != MaxTracks || !tracker.Full() {
			t.Fatalf("it follows %d; full: %v", len(tracker.people), tracker.Full())
		}
	}
}
