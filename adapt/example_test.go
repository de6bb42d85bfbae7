package adapt_test

import (
	"context"
	"fmt"
	"log"

	"watchd/adapt"
	"watchd/internal/testing/testrows"
	"watchd/recognize"
)

func ExampleLearner() {
	camera := testrows.New(32, 1) // stands in for windows from package flow
	options := recognize.Options{Descriptor: camera.Descriptor(), Rounds: 40}
	trained, err := recognize.Fit(context.Background(), camera.Tracks(30, 5, "walk", "sit", "wave"), options)
	if err != nil {
		log.Fatal(err)
	}

	camera.Offset = testrows.Mean("wave", 32) // from here, everything looks rather like a wave
	for j := range camera.Offset {
		camera.Offset[j] *= 0.7
	}
	learner := adapt.New(trained)
	for _, e := range camera.Tracks(15, 20, "walk", "sit", "wave") {
		learner.Add(e.Group, &e.Window, 1) // a track's id and window, and no label
	}
	learner.EndAll()
	adapted, err := learner.Candidate(adapt.Guard{})
	if err != nil {
		log.Fatal(err)
	}

	test := camera.Tracks(200, 1, "walk", "sit", "wave")
	fmt.Println("better:", testrows.Accuracy(adapted, test) > testrows.Accuracy(trained, test))
	// Output: better: true
}
