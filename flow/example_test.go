package flow_test

import (
	"fmt"
	"image"
	"time"

	"watchd/detect"
	"watchd/flow"
)

// A source of 7 frames a second repeats rows, so that a window still spans 0.8 s.
func ExampleDescriber() {
	var picture detect.Picture
	picture.Set(image.NewYCbCr(image.Rect(0, 0, 320, 240), image.YCbCrSubsampleRatio420))
	track := detect.Track{ID: 1, Box: detect.Box{X: 100, Y: 40, W: 50, H: 150}}

	var describer flow.Describer
	ring := flow.NewRing()
	for frame := range 3 {
		rows := describer.Describe(ring, &picture, track, time.Duration(frame)*time.Second/7)
		fmt.Println("new rows:", rows, "ready:", ring.Window() != nil)
	}
	// Output:
	// new rows: 0 ready: false
	// new rows: 1 ready: false
	// new rows: 2 ready: true
}
