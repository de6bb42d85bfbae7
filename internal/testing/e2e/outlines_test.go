package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheNameOfAFloorAroundABedIsOnTheFloor(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	b.open(start(t, "cameras: {}\n").link)
	const floor = "[[0, 0], [0.2, 0], [0.2, 0.7], [0.8, 0.7], [0.8, 0], [1, 0], [1, 1], [0, 1]]"
	require.InDeltaSlice(t, []float64{0.5, 0.8}, evaluate[[]float64](b, `import("./page/drawing.js").then(({within}) => within(`+floor+`))`), 1e-9)
}
