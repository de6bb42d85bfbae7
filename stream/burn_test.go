package stream_test

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/detect"
	"watchd/stream"
)

func TestBurnTakesAnyBoxOnAnyFrame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	near := func() float64 { return 200 * random.Float64() }
	for range 200 {
		frame := image.NewYCbCr(image.Rect(0, 0, 1+random.IntN(99), 1+random.IntN(99)), image.YCbCrSubsampleRatio420)
		box := detect.Box{X: near() - 100, Y: near() - 100, W: near(), H: near()}
		require.NoError(t, stream.Burn(frame, []stream.Label{{ID: random.IntN(20), Box: box, Action: "går"}}))
		if box.Intersect(detect.Box{W: float64(frame.Rect.Dx()), H: float64(frame.Rect.Dy())}).Area() > 100 {
			require.NotZero(t, slices.Max(frame.Y), "a person in view gets at least a caption")
		}
	}
}
