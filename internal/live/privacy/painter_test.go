package privacy_test

import (
	"image"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/detect"
	"watchd/internal/live/privacy"
)

var frame = image.Pt(1280, 720)

// drawn returns the rectangle about all that is not ground, and how many pixels that is.
func drawn(picture *image.YCbCr) (bounds image.Rectangle, pixels int) {
	ground := slices.Min(picture.Y)
	for i, luma := range picture.Y {
		if x, y := i%picture.YStride, i/picture.YStride; luma != ground {
			bounds, pixels = bounds.Union(image.Rect(x, y, x+1, y+1)), pixels+1
		}
	}
	return bounds, pixels
}

func TestWithoutForegroundEachPostureHasItsOwnShapeInTheBox(t *testing.T) {
	seen := map[string]bool{}
	for posture, box := range [detect.Postures]detect.Box{
		{X: 400, Y: 200, W: 120, H: 400}, {X: 400, Y: 200, W: 200, H: 300}, {X: 400, Y: 200, W: 200, H: 300}, {X: 400, Y: 200, W: 400, H: 120},
	} {
		track := detect.Track{ID: 1, Box: box}
		track.Posture[posture] = 1
		picture, scale := new(privacy.Painter).Paint(frame, nil, []privacy.Person{{Track: track}})
		r, _ := drawn(picture)
		require.Greater(t, box.Scaled(scale).IoU(detect.Box{X: float64(r.Min.X), Y: float64(r.Min.Y), W: float64(r.Dx()), H: float64(r.Dy())}), 0.75, posture)
		seen[string(picture.Y)] = true
	}
	require.Len(t, seen, int(detect.Postures))
}

func TestAnyBoxInAnyFrameCanBePaintedAndLeavesNoTrace(t *testing.T) {
	var p privacy.Painter
	for _, size := range []image.Point{frame, {721, 1281}, {4000, 2}, {1, 1}} {
		for _, box := range []detect.Box{{}, {W: 0.1, H: 0.1}, {X: -50, Y: -50, W: 5000, H: 5000}, {X: 1279, Y: 0, W: 1, H: 720}} {
			p.Paint(size, nil, []privacy.Person{{Track: detect.Track{ID: 1, Box: box}}})
			picture, _ := p.Paint(size, nil, nil)
			_, pixels := drawn(picture)
			require.Zero(t, pixels)
		}
	}
}

// paintPattern shows a tracker an empty room, and then a T with a pattern of squares on it.
func paintPattern(t *testing.T, shades [2]byte) *image.YCbCr {
	tracker, err := detect.NewTracker(detect.Options{})
	require.NoError(t, err)
	defer tracker.Close()
	room := image.NewYCbCr(image.Rect(0, 0, 320, 180), image.YCbCrSubsampleRatio420)
	var picture detect.Picture
	picture.Set(room)
	tracker.Step(&picture, 0)
	for y := 20; y < 160; y++ {
		for x := 100; x < 200; x++ {
			if inner := x >= 115 && x < 185 && y >= 35 && y < 65; inner {
				room.Y[room.YOffset(x, y)] = shades[(x/10+y/10)%2]
			} else if y < 80 || x >= 135 && x < 165 {
				room.Y[room.YOffset(x, y)] = 200
			}
		}
	}
	picture.Set(room)
	tracker.Step(&picture, time.Second/10)
	box := detect.Box{X: 100, Y: 20, W: 100, H: 140}
	painted, _ := new(privacy.Painter).Paint(room.Rect.Size(), nil, []privacy.Person{{Track: detect.Track{Box: box}, Outline: tracker.Outline(box)}})
	return painted
}

func TestAnOutlineFollowsTheBodyAndShowsNothingInsideIt(t *testing.T) {
	plain := paintPattern(t, [2]byte{200, 200})
	_, pixels := drawn(plain)
	require.InEpsilon(t, 4*(100*60+30*80), pixels, 0.2)
	require.Equal(t, plain.YCbCrAt(0, 0), plain.YCbCrAt(220, 280), "beside the T's stem")
	require.NotEqual(t, plain.YCbCrAt(0, 0), plain.YCbCrAt(220, 100), "on its bar")
	for _, shades := range [][2]byte{{90, 255}, {0, 200}, {0, 0}} { // 0 is the room's own
		require.True(t, slices.Equal(plain.Y, paintPattern(t, shades).Y), shades)
	}
}

func BenchmarkPaint(b *testing.B) {
	var p privacy.Painter
	people := []privacy.Person{{Track: detect.Track{Box: detect.Box{X: 400, Y: 200, W: 120, H: 400}}}}
	for b.Loop() {
		p.Paint(frame, nil, people)
	}
}

func TestFurnitureIsOutlinedAndGoesWithItsMap(t *testing.T) {
	room := &detect.Room{}
	for i := range room.Cells {
		surface := detect.Floor
		if image.Pt(i%detect.RoomColumns, i/detect.RoomColumns).In(image.Rect(16, 12, 48, 36)) {
			surface = detect.Bed
		}
		room.Cells[i][surface] = 255
	}
	var painter privacy.Painter
	lit := func(room *detect.Room) (bounds image.Rectangle, pixels int) {
		picture, _ := painter.Paint(image.Pt(640, 480), room, nil)
		for i, luma := range picture.Y {
			if luma != picture.Y[0] {
				bounds, pixels = bounds.Union(image.Rect(i%640, i/640, i%640+1, i/640+1)), pixels+1
			}
		}
		return bounds, pixels
	}
	if bounds, pixels := lit(room); !bounds.In(image.Rect(160, 120, 480, 360)) || bounds.Dx() < 300 || bounds.Dy() < 220 || pixels > 2500 {
		t.Errorf("the bed's outline has %d pixels in %v", pixels, bounds)
	}
	if _, pixels := lit(nil); pixels > 0 {
		t.Errorf("%d pixels stay without a map", pixels)
	}
}
