package recognize_test

import (
	"context"
	"fmt"
	"log"

	"watchd/internal/testing/testrows"
	"watchd/recognize"
)

func ExampleFit() {
	camera := testrows.New(32, 1) // stands in for windows from package flow
	examples := camera.Tracks(10, 20, "walk", "wave", recognize.Other)

	model, err := recognize.Fit(context.Background(), examples, recognize.Options{Descriptor: camera.Descriptor(), Rounds: 40})
	if err != nil {
		log.Fatal(err)
	}
	scores := model.Score(nil, &camera.Track("wave", 1)[0].Window)
	fmt.Println(model.Classes, model.Classes[scores.Best()])
	// Output: [unknown walk wave] wave
}
