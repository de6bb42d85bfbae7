package watch

import (
	"image"
	"math"
	"sync/atomic"

	"watchd/capture"
	"watchd/detect"
)

// maskGrey is mid-grey in luma, and no colour in chroma.
const maskGrey = 128

// masker paints areas out of a copy of each frame, since the decoder's own is read-only.
type masker struct {
	areas     atomic.Pointer[[]detect.Polygon]
	painted   capture.Frame
	crossings []float64
}

// SetMasks hides areas from analysis from the next frame on. It may be called from any goroutine.
func (p *Pipeline) SetMasks(areas []detect.Polygon) { p.masker.areas.Store(&areas) }

func (m *masker) apply(frame *capture.Frame) *image.YCbCr {
	areas := m.areas.Load()
	if areas == nil || len(*areas) == 0 {
		return frame.Image
	}
	frame.CopyTo(&m.painted)
	img := m.painted.Image
	size := img.Rect.Size()
	for _, area := range *areas {
		for y := range size.Y {
			m.crossings = area.Crossings(m.crossings[:0], (float64(y)+0.5)/float64(size.Y))
			for i := 0; i < len(m.crossings); i += 2 {
				from, to := int(math.Round(m.crossings[i]*float64(size.X))), int(math.Round(m.crossings[i+1]*float64(size.X)))
				paintGrey(img.Y[y*img.YStride:][from:to])
				if y%2 == 0 {
					paintGrey(img.Cb[y/2*img.CStride:][from/2 : (to+1)/2])
					paintGrey(img.Cr[y/2*img.CStride:][from/2 : (to+1)/2])
				}
			}
		}
	}
	return img
}

// paintGrey fills by doubling, which is many times faster than a loop over the bytes.
func paintGrey(row []byte) {
	for done := copy(row, []byte{maskGrey}); done < len(row); done *= 2 {
		copy(row[done:], row[:done])
	}
}

// Masked returns a picture with the masks painted out, valid until the next call.
func (p *Pipeline) Masked(frame *capture.Frame) *image.YCbCr { return p.masker.apply(frame) }
