package detect

// Surface is what a part of the picture shows.
type Surface int

// The surfaces that the second look tells apart.
const (
	Other Surface = iota
	Floor
	Bed
	Sofa
	Chair
	Screen
	Mirror
	Surfaces // how many there are
)

// String returns the surface's name in lower case.
func (s Surface) String() string {
	return [Surfaces]string{"other", "floor", "bed", "sofa", "chair", "screen", "mirror"}[s]
}
