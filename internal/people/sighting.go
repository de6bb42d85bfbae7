package people

import (
	"slices"

	"watchd/detect"
	"watchd/flow"
	"watchd/recognize"
)

// Sighting is one track in one frame, with what the action model makes of its window.
type Sighting struct {
	detect.Track
	// Raised is the probability that, if they lie, it is on a bed or a sofa.
	Raised float64

	falling, lying, seated, onFeet float64
}

// Sight returns a track's sighting. The window is nil and the scores are empty in a track's first frames.
func Sight(track detect.Track, window *flow.Window, model *recognize.Model, scores recognize.Scores) Sighting {
	if len(scores) == 0 {
		return Sighting{Track: track}
	}
	s := sight(track, window, model, scores)
	knows := func(actions ...string) bool {
		return !slices.ContainsFunc(actions, func(action string) bool { return model.Class(action) < 0 })
	}
	falls, rises := knows(recognize.Fall, recognize.Lie), knows("stand", "walk", "sit")
	if falls && rises {
		return s
	}
	// A user's own model may have other names or none for these, and falls must be caught and ended all the same.
	if builtIn, err := recognize.Default(); err == nil {
		own := s
		if s = sight(track, window, builtIn, builtIn.Score(make(recognize.Scores, 0, 16), window)); falls {
			s.falling, s.lying = own.falling, own.lying
		}
	}
	return s
}

func sight(track detect.Track, window *flow.Window, model *recognize.Model, scores recognize.Scores) Sighting {
	s := Sighting{Track: track, Raised: window.Raised()}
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

// surelyLying is the model's probability of lying, less where the embedded detector sees another posture.
// The model goes partly by how a person got there, and takes some who drop into a sofa for fallen.
func (s *Sighting) surelyLying() float64 {
	const lyingPosture = 0.6 // the detector's probability from which it agrees
	if s.Custom || s.Posture == [detect.Postures]float32{} {
		return s.lying
	}
	return s.lying * min(float64(s.Posture[detect.Lying])/lyingPosture, 1)
}

// surelyWalking reports whether a track is so plainly a person that the second look need not check.
func (s *Sighting) surelyWalking() bool {
	return s.Travelled && s.Score >= 0.8 && s.Posture[detect.Upright] >= 0.9 && s.Box.H > 2*s.Box.W && s.onFeet > 0.5
}
