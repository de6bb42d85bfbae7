package av

import (
	"image"
	"time"
)

// Frame is one upright picture, with square pixels. A decoded Frame is a view of the decoder's memory: it is
// valid until the decoder's next call, and must not be written to. CopyTo keeps it.
type Frame struct {
	// Image is 4:2:0, with its origin at (0, 0).
	Image *image.YCbCr
	// FullRange says that luma runs from 0 to 255, as in JPEG and on many cameras, and not
	// from 16 to 235. Samples are left as they were sent; the encoders convert them.
	FullRange bool
	// Number counts decoded frames from 1.
	Number int
	// Time is on the video's clock. It grows with every frame.
	Time time.Duration
	// Received is when the frame's packet came from a live source.
	Received time.Time
	// Damaged says that data was lost since the last key frame, so the picture may be smeared.
	Damaged bool
	// Garbled says that it is damaged though all its data arrived, as when a camera encrypts its video.
	Garbled bool
	// Repeated says that the pixels are those of the frame before, standing in for one that was not decoded.
	Repeated bool
}

// CopyTo makes dst a copy that owns its pixels. It reuses dst's image where the size allows.
func (f *Frame) CopyTo(dst *Frame) {
	img := sized(dst.Image, f.Image.Rect.Size())
	from := planes(f.Image)
	for i, to := range planes(img) {
		for y := range to.height {
			copy(to.row(y), from[i].row(y))
		}
	}
	*dst = *f
	dst.Image = img
}

// sized returns img if it has the given size, or else a new image that does.
func sized(img *image.YCbCr, size image.Point) *image.YCbCr {
	if img != nil && img.Rect.Size() == size {
		return img
	}
	return image.NewYCbCr(image.Rectangle{Max: size}, image.YCbCrSubsampleRatio420)
}

// plane is one of an image's three components.
type plane struct {
	pix                   []byte
	stride, width, height int
}

func (p plane) row(y int) []byte {
	return p.pix[y*p.stride:][:p.width]
}

func planes(img *image.YCbCr) [3]plane {
	w, h := img.Rect.Dx(), img.Rect.Dy()
	return [3]plane{
		{img.Y, img.YStride, w, h},
		{img.Cb, img.CStride, (w + 1) / 2, (h + 1) / 2},
		{img.Cr, img.CStride, (w + 1) / 2, (h + 1) / 2},
	}
}
