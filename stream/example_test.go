package stream_test

import (
	"fmt"
	"image"

	"watchd/detect"
	"watchd/stream"
)

func ExampleBurn() {
	frame := image.NewYCbCr(image.Rect(0, 0, 320, 180), image.YCbCrSubsampleRatio420)
	label := stream.Label{ID: 1, Box: detect.Box{X: 100, Y: 40, W: 50, H: 120}, Action: "walk", Confidence: 0.9}
	if err := stream.Burn(frame, []stream.Label{label}); err != nil {
		fmt.Println(err)
	}
	fmt.Println("edge:", frame.YCbCrAt(100, 100).Y, "inside:", frame.YCbCrAt(125, 100).Y)
	// Output: edge: 175 inside: 0
}
