package scene

import (
	"gonum.org/v1/gonum/spatial/r3"

	"watchd/detect"
)

// A Scene is a room, its cameras and its figures. Finish every script before taking a View.
type Scene struct {
	Cameras []Camera
	// Noise is the standard deviation of the sensor's noise, in grey levels.
	Noise float64

	dice    dice
	blocks  []block
	figures []*Figure
	light   r3.Vec  // toward the main light
	shadows float64 // how much light a shadow takes away, from 0 to 1
}

// A Camera is a level pinhole camera.
type Camera struct {
	Name             string
	Position, Target r3.Vec
	// FieldOfView is the angle from the top of the picture to the bottom.
	FieldOfView float64
}

// Truth is what one figure is doing in one frame.
type Truth struct {
	// ID counts from 1 in the order in which the figures were added.
	ID int
	// Box is tight about the pixels that show the figure.
	Box detect.Box
	// Visible is roughly the share of the body that is in the frame and not hidden.
	Visible float64
	// Action is stand, walk, run, bend, sit_down, sit, get_up, wave, jump, fall, lie, lie_down or other.
	Action  string
	Posture detect.Posture
	// OnFurniture says that a chair, sofa or bed carries the figure.
	OnFurniture bool
	State       detect.State
}

// Add puts a standing figure into the scene, and returns it for scripting.
func (s *Scene) Add(x, z, heading float64) *Figure {
	rest := pose{}.legs(2, 4).both(spreadL, 2).arms(-2, 7, 0, 14)
	id := len(s.figures) + 1
	f := &Figure{
		id: id, scene: s, body: cast[(id-1)%len(cast)], dice: newDice(s.dice.Uint64(), 0), pace: 1,
		rest: rest, now: stance{vec(x, 0, z), heading, rest},
	}
	s.figures = append(s.figures, f)
	return f
}

// Seconds returns the length of the longest script.
func (s *Scene) Seconds() float64 {
	longest := 0.0
	for _, f := range s.figures {
		longest = max(longest, f.Seconds())
	}
	return longest
}
