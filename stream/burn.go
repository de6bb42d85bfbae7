package stream

import (
	"fmt"
	"image"
	"image/color"
	"math"

	"gocv.io/x/gocv"

	"watchd/detect"
)

// palette colours the tracks by id. Each is light enough for black text.
var palette = []color.RGBA{
	{0x4a, 0xde, 0x80, 0xff}, {0x60, 0xc8, 0xfa, 0xff}, {0xfa, 0xcc, 0x15, 0xff},
	{0xe8, 0x9c, 0xf9, 0xff}, {0x2d, 0xe4, 0xcf, 0xff}, {0xfd, 0xa8, 0x5c, 0xff},
}

const (
	font        = gocv.FontHersheySimplex
	minFontSize = 0.36 // the smallest scale at which the font can be read
	inkLuma     = 16   // black in video range
)

// Burn draws each label's box and caption into frame, which the caller must own.
// Whatever lies beyond the frame's edge is left out.
func Burn(frame *image.YCbCr, labels []Label) error {
	line := max(2, frame.Rect.Dy()/360)
	for _, label := range labels {
		c := palette[uint(label.ID)%uint(len(palette))]
		colour := color.YCbCrModel.Convert(c).(color.YCbCr)
		r := rectangle(label.Box)
		if !r.Overlaps(frame.Rect) {
			continue
		}
		fill(frame, image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+line), colour)
		fill(frame, image.Rect(r.Min.X, r.Max.Y-line, r.Max.X, r.Max.Y), colour)
		fill(frame, image.Rect(r.Min.X, r.Min.Y, r.Min.X+line, r.Max.Y), colour)
		fill(frame, image.Rect(r.Max.X-line, r.Min.Y, r.Max.X, r.Max.Y), colour)
		if err := writeAbove(frame, r.Min, label.caption(), colour); err != nil {
			return fmt.Errorf("drawing the caption of track %d: %w", label.ID, err)
		}
	}
	return nil
}

func rectangle(b detect.Box) image.Rectangle {
	round := func(v float64) int { return int(math.Round(v)) }
	return image.Rect(round(b.X), round(b.Y), round(b.X+b.W), round(b.Y+b.H))
}

func fill(frame *image.YCbCr, r image.Rectangle, colour color.YCbCr) {
	r = r.Intersect(frame.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			c := frame.COffset(x, y)
			frame.Y[frame.YOffset(x, y)], frame.Cb[c], frame.Cr[c] = colour.Y, colour.Cb, colour.Cr
		}
	}
}

// writeAbove puts text on a plate that rests on corner, or as near as the frame allows.
func writeAbove(frame *image.YCbCr, corner image.Point, text string, ground color.YCbCr) error {
	scale := max(minFontSize, float64(frame.Rect.Dy())/1200)
	weight, margin := max(1, int(2*scale)), int(10*scale)
	size := gocv.GetTextSize(text, font, scale, weight).Add(image.Pt(2*margin, 2*margin))
	plate := gocv.NewMatWithSizeFromScalar(gocv.Scalar{Val1: float64(ground.Y)}, size.Y, size.X, gocv.MatTypeCV8U)
	defer plate.Close()
	gocv.PutTextWithParams(&plate, text, image.Pt(margin, size.Y-margin-1), font, scale,
		color.RGBA{B: inkLuma}, weight, gocv.LineAA, false)
	luma, err := plate.DataPtrUint8()
	if err != nil {
		return err
	}
	at := image.Pt(max(frame.Rect.Min.X, min(corner.X, frame.Rect.Max.X-size.X)), max(frame.Rect.Min.Y, corner.Y-size.Y))
	r := image.Rectangle{at, at.Add(size)}.Intersect(frame.Rect)
	fill(frame, r, ground)
	for y := range r.Dy() {
		copy(frame.Y[frame.YOffset(r.Min.X, r.Min.Y+y):][:r.Dx()], luma[y*size.X:])
	}
	return nil
}
