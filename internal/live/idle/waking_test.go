package idle_test

import (
	"image"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/testing/testcam"
)

// dim leaves a picture one part in some of its light.
func dim(img *image.YCbCr, parts int) {
	for i, luma := range img.Y {
		img.Y[i] = byte(16 + (int(luma)-16)/parts)
	}
}

func TestAnalysisGetsEveryFrameOfAChangeThatIsEasyToMiss(t *testing.T) {
	t.Parallel()
	const from = 309 // just after a look, and long before a key frame
	figure := func(x int) image.Rectangle { return image.Rect(100+x, 90, 124+x, 150) }
	for name, edit := range map[string]func(n int, img *image.YCbCr){
		"faint movement in a dim room": func(n int, img *image.YCbCr) {
			dim(img, 8)
			paint(img, figure(0).Inset(-min(max(n-from+1, 0), 20)), img.Y[img.YOffset(200, 140)]+10)
		},
		"movement in every eighth frame": func(n int, img *image.YCbCr) { paint(img, figure(max(n-from+8, 0)/8*3), 30) },
		"a light switched off": func(n int, img *image.YCbCr) {
			if n >= from {
				dim(img, 3)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			packets := record(t, 14, edit)
			c := newCamera(t).play(t, packets[:from]...)
			require.True(t, c.decoder.Idle())
			c.play(t, packets[from:from+12]...)
			require.Contains(t, c.frames, from*testcam.Step)
		})
	}
}

func TestACameraOfFiveFramesASecondIdles(t *testing.T) {
	t.Parallel()
	packets := record(t, 8, nil)
	for i := range packets {
		packets[i].Time *= 5 // each key frame now comes straight after a look
	}
	c := newCamera(t).play(t, packets...)
	require.True(t, c.decoder.Idle())
	require.Greater(t, c.idled, 50, "of the 100 after the second key frame that it looks at")
}

func TestIdlingBeginsOnlyAfterLooksHaveFoundNoChange(t *testing.T) {
	t.Parallel()
	packets := record(t, 6, func(n int, img *image.YCbCr) { paint(img, image.Rect(20+n, 20, 32+n, 28), byte(n%2*200)) })
	for i := range packets {
		packets[i].Time = time.Duration(i) * 8 * testcam.Step // the first key frame to be looked at comes long after settling
	}
	require.Zero(t, newCamera(t).play(t, packets...).idled)
}
