package adapt_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"watchd/adapt"
	"watchd/flow"
	"watchd/recognize"
)

const exampleChannels = 30

// filmed stands in for windows from package flow. Each action raises its own third of the channels,
// and a bias raises those of a wave.
func filmed(tracks, windows int, bias float64) (examples []recognize.Example) {
	random := rand.New(rand.NewPCG(uint64(tracks), 1))
	for track := range 3 * tracks {
		var style [exampleChannels]float64
		for j := range style {
			style[j] = random.NormFloat64() + [3]float64{2: bias}[j%3]
			if j%3 == track%3 {
				style[j] += 2
			}
		}
		for range windows {
			e := recognize.Example{Label: []string{"walk", "sit", "wave"}[track%3], Group: track}
			for t := range e.Window {
				for _, v := range style {
					e.Window[t] = append(e.Window[t], float32(v+random.NormFloat64()/2))
				}
			}
			examples = append(examples, e)
		}
	}
	return examples
}

func ExampleLearner() {
	options := recognize.Options{Descriptor: []flow.Group{{Name: "example", Channels: exampleChannels}}, Rounds: 40}
	trained, err := recognize.Fit(context.Background(), filmed(30, 5, 0), options)
	if err != nil {
		log.Fatal(err)
	}

	const bias = 1.4 // on the new camera, everything looks rather like a wave
	learner := adapt.New(trained)
	for _, e := range filmed(15, 20, bias) {
		learner.Add(e.Group, &e.Window, 1) // a track's id and window, and no label
	}
	learner.EndAll()
	adapted, err := learner.Candidate(adapt.Guard{})
	if err != nil {
		log.Fatal(err)
	}

	right := func(model *recognize.Model) (n int) {
		for _, e := range filmed(200, 1, bias) {
			if model.Classes[model.Score(nil, &e.Window).Best()] == e.Label {
				n++
			}
		}
		return n
	}
	fmt.Println("better:", right(adapted) > right(trained))
	// Output: better: true
}
