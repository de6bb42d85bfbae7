package detect_test

import (
	"fmt"
	"image"
	"time"

	"watchd/detect"
)

// walker stands in for a network of your own. It finds someone a little farther on in each picture.
type walker struct{ x float64 }

func (w *walker) Detect(dst []detect.Detection, _ *detect.Picture) []detect.Detection {
	w.x += 4
	return append(dst, detect.Detection{Box: detect.Box{X: w.x, Y: 40, W: 40, H: 110}, Score: 0.9})
}

// Without Custom, the tracker uses the embedded detector.
func ExampleTracker() {
	tracker, err := detect.NewTracker(detect.Options{Custom: &walker{x: 50}})
	if err != nil {
		panic(err)
	}
	defer tracker.Close()
	var picture detect.Picture
	var tracks []detect.Track
	for at := time.Duration(0); at < time.Second; at += 80 * time.Millisecond {
		picture.Set(image.NewYCbCr(image.Rect(0, 0, 320, 180), image.YCbCrSubsampleRatio420))
		tracks = tracker.Step(&picture, at)
	}
	fmt.Println(len(tracks), "person, with ID", tracks[0].ID)
	// Output: 1 person, with ID 1
}
