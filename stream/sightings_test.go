package stream

import (
	"image"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/detect"
)

func TestBurnedInBoxesAreThoseOfTheFramesTimeAtItsSize(t *testing.T) {
	frame := func(width, height, ms int) *capture.Frame {
		return &capture.Frame{Image: &image.YCbCr{Rect: image.Rect(0, 0, width, height)}, Time: time.Duration(ms) * time.Millisecond}
	}
	var s sightings
	for n := range 100 {
		s.add(frame(100, 100, 80*n), []Label{{ID: n, Box: detect.Box{X: 10, Y: 10, W: 20, H: 40}}})
	}
	require.Equal(t, []Label{{ID: 90, Box: detect.Box{X: 40, Y: 20, W: 80, H: 80}}}, s.appendFor(nil, frame(400, 200, 80*90+40)))
	require.Empty(t, s.appendFor(nil, frame(400, 200, 9000)), "boxes do not outlast the analysis")
}
