package detect

// State is what carries a person.
type State int

// The states of a person.
const (
	OnFeet  State = iota // standing, walking or bending
	Seated               // on a chair, a sofa or the edge of a bed
	Resting              // lying on furniture
	OnFloor              // lying, sitting or kneeling on the floor
	States               // how many there are
)

// String returns upright, seated, resting or floor.
func (s State) String() string { return [States]string{"upright", "seated", "resting", "floor"}[s] }
