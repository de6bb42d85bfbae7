package av

import (
	"cmp"
	"image"
	"math"
)

const (
	// leastStretch is the smallest error of shape that is corrected. Less cannot be seen, and comes
	// from rounding a size, as from 1080 lines to 1088.
	leastStretch = 1.02
	// mostStretch is the most that a header is believed to ask for. Real pixels are at most 3 times as wide as high.
	mostStretch = 4
)

// View corrects a camera's picture. The zero value shows it as its header says.
type View struct {
	// Rotate turns it clockwise by 0, 90, 180 or 270 degrees.
	Rotate int
	// Aspect, if set, is the width over the height that it is stretched to, after any turn.
	Aspect float64
}

// Viewed returns a format whose packets every Decoder shows through a view.
func (f *Format) Viewed(view View) *Format {
	viewed := *f
	for range view.Rotate / 90 & 3 {
		viewed.turn = viewed.turn.clockwise()
	}
	viewed.aspect = view.Aspect
	return &viewed
}

// Stretches reports whether a Decoder changes the shape of a picture of some size. The pixel
// aspect is the width over the height of one pixel as the bitstream gives it, or 0.
func (f *Format) Stretches(size image.Point, pixelAspect float64) bool {
	return f.squared(size, pixelAspect) != size
}

// squared returns the size at which a picture, not yet turned, has square pixels.
// One side grows, so that no detail is lost, unless that would pass MaxPixels.
func (f *Format) squared(size image.Point, pixelAspect float64) image.Point {
	width, height := float64(size.X), float64(size.Y)
	stretch := cmp.Or(f.pixelAspect, pixelAspect, 1)
	switch {
	case f.aspect > 0 && f.turn.transpose:
		stretch = height / width / f.aspect
	case f.aspect > 0:
		stretch = height / width * f.aspect
	case max(stretch, 1/stretch) > mostStretch:
		return size
	}
	if max(stretch, 1/stretch) < leastStretch {
		return size
	}
	width, height = width*max(stretch, 1), height*max(1/stretch, 1)
	shrink := min(math.Sqrt(MaxPixels/(width*height)), 1)
	even := func(side float64) int { return int(side*shrink+0.5) &^ 1 }
	return image.Pt(even(width), even(height))
}

// Geometry is how a format's pictures are turned and stretched, in a form that can be stored.
type Geometry struct {
	Transpose   bool    `json:"transpose,omitempty"`
	FlipX       bool    `json:"flip_x,omitempty"`
	FlipY       bool    `json:"flip_y,omitempty"`
	PixelAspect float64 `json:"pixel_aspect,omitempty"`
	Aspect      float64 `json:"aspect,omitempty"`
}

// Geometry returns how the format's pictures are turned and stretched.
func (f *Format) Geometry() Geometry {
	return Geometry{f.turn.transpose, f.turn.flipX, f.turn.flipY, f.pixelAspect, f.aspect}
}

// Format returns the format of a stream that describes itself, and is shown with this geometry.
func (g Geometry) Format(codec Codec) *Format {
	return &Format{Codec: codec, turn: turn{g.Transpose, g.FlipX, g.FlipY}, pixelAspect: g.PixelAspect, aspect: g.Aspect}
}
