package falls

import (
	"watchd/detect"
	"watchd/flow"
	"watchd/recognize"
)

// Sighting is one person in one frame, with what the model makes of their window.
type Sighting struct {
	detect.Track
	// Raised is the probability that, if they lie, it is on a bed or a sofa.
	Raised float64

	falling, lying, seated, onFeet float64
}

// Sight returns a track's sighting. The window is nil and the scores are empty in a track's first frames.
func Sight(track detect.Track, window *flow.Window, model *recognize.Model, scores recognize.Scores) Sighting {
	s := Sighting{Track: track}
	if len(scores) == 0 {
		return s
	}
	if model.Class(recognize.Fall) < 0 || model.Class(recognize.Lie) < 0 {
		// A user's own model need not know them, and falls must be caught all the same.
		if builtIn, err := recognize.Default(); err == nil {
			model, scores = builtIn, builtIn.Score(make(recognize.Scores, 0, 16), window)
		}
	}
	s.Raised = window.Raised()
	for class := range scores {
		s.Add(model.Classes[class], model.Probability(scores, class))
	}
	return s
}

// Add takes the model's probability for one action.
func (s *Sighting) Add(action string, probability float64) {
	switch action {
	case recognize.Fall:
		s.falling += probability
	case recognize.Lie:
		s.lying += probability
	case "sit":
		s.seated += probability
	case "stand", "walk", "run", "jump", "wave":
		s.onFeet += probability
	}
}

// surelyLying is the model's probability of lying, less where the detector sees another posture.
// The model goes partly by how a person got there, and takes some who drop into a sofa for fallen.
func (s *Sighting) surelyLying() float64 {
	const lyingPosture = 0.6 // the detector's probability from which it agrees
	if s.Posture == [detect.Postures]float32{} {
		return s.lying
	}
	return s.lying * min(float64(s.Posture[detect.Lying])/lyingPosture, 1)
}
