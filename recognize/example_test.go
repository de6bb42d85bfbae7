package recognize_test

import (
	"context"
	"fmt"
	"log"

	"watchd/flow"
	"watchd/recognize"
)

// steady stands in for a window from package flow. Its two channels keep their values.
func steady(legs, arms float32) (w flow.Window) {
	for t := range w {
		w[t] = []float32{legs, arms}
	}
	return w
}

func ExampleFit() {
	var examples []recognize.Example
	for clip := range 20 {
		vigour := 1 + float32(clip)/20
		examples = append(examples,
			recognize.Example{Window: steady(vigour, 0), Label: "walk", Group: clip},
			recognize.Example{Window: steady(0, vigour), Label: "wave", Group: clip})
	}
	options := recognize.Options{Descriptor: []flow.Group{{Name: "limbs", Channels: 2}}, Rounds: 20}
	model, err := recognize.Fit(context.Background(), examples, options)
	if err != nil {
		log.Fatal(err)
	}
	window := steady(0.1, 1.5)
	fmt.Println(model.Classes, model.Classes[model.Score(nil, &window).Best()])
	// Output: [walk wave] wave
}
