package watch

import (
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/detect"
	"watchd/internal/testing/testcam"
)

func TestAMaskPaintsOutItsAreaOnACopy(t *testing.T) {
	var p Pipeline
	area := detect.Polygon{{0.5, 0}, {1, 0}, {1, 1}, {0.2, 1}, {0.8, 0.5}}
	p.SetMasks([]detect.Polygon{area})
	frame, untouched := testcam.Picture(1, 101, 75), testcam.Picture(1, 101, 75)
	seen := p.masker.apply(frame)
	require.Equal(t, untouched, frame)
	for y := range 75 {
		for x := range 101 {
			want := frame.Image.YCbCrAt(x, y).Y
			if area.Contains(detect.Point{(float64(x) + 0.5) / 101, (float64(y) + 0.5) / 75}) {
				want = maskGrey
			}
			require.Equal(t, want, seen.YCbCrAt(x, y).Y, "at %d, %d", x, y)
		}
	}
}
