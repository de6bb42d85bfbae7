package detect

// Posture is how a body is held.
type Posture int

// The postures that the embedded detector tells apart.
const (
	Upright Posture = iota
	Sitting
	Bent
	Lying
	Postures // how many there are
)

// Track is one person, followed from frame to frame.
type Track struct {
	// ID counts from 1, and is not used again by the same Tracker.
	ID int
	// Box lies within the frame.
	Box Box
	// Score is the detector's recent confidence that this is a person, from 0 to 1.
	Score float64
	// Covered is the share of the box that is behind another person.
	Covered float64
	// Travelled says that they have moved from where they were first seen, as furniture does not.
	Travelled bool
	// Alive says that something in their box has moved, so they are not an empty chair.
	Alive bool
	// Lifeless says that they have never travelled, and that nothing in their box has moved for ten minutes.
	// That is likelier a chair than a person.
	Lifeless bool
	// AtEdge says that the box meets an edge of the frame, which may cut it.
	AtEdge bool
	// Custom says that a Detector of the user's found them.
	Custom bool
	// Posture holds the probability of each posture. Boxes that come from a file have zeros.
	Posture [Postures]float32

	looks appearance
}

// Resembles reports whether two tracks seem to wear the same clothes. Boxes that come from a file never do.
func (t *Track) Resembles(other *Track) bool {
	const alike = 0.55 // see appearance.distance
	return t.looks != appearance{} && t.looks.distance(&other.looks) < alike
}
