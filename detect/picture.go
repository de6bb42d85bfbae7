package detect

import (
	"image"
	"slices"
)

// Picture is one frame with its luma at successive halvings, so that a crop of any
// size costs the same and does not alias. The zero value is ready for Set.
// A Picture is not safe for concurrent use.
type Picture struct {
	frame    *image.YCbCr
	levels   []image.Gray // levels[0] shares the frame's memory
	built    int          // how many levels hold the current frame
	blend    blending
	repeated bool
}

// Set makes frame the current picture. It is not copied, and must not change while the Picture is read.
func (p *Picture) Set(frame *image.YCbCr) {
	if p.levels == nil {
		p.levels = make([]image.Gray, 1)
	}
	p.frame, p.built, p.repeated = frame, 1, false
	p.levels[0] = image.Gray{Pix: frame.Y, Stride: frame.YStride, Rect: image.Rectangle{Max: frame.Rect.Size()}}
}

// Repeat makes the current picture stand in for a frame that was not decoded. It has none of
// a new frame's noise, so the background learns nothing from it.
func (p *Picture) Repeat() { p.repeated = true }

// Frame returns the current picture, which must not be written to.
func (p *Picture) Frame() *image.YCbCr { return p.frame }

// Bounds returns the whole frame as a box.
func (p *Picture) Bounds() Box {
	return Box{W: float64(p.frame.Rect.Dx()), H: float64(p.frame.Rect.Dy())}
}

// Crop resamples the luma under area into dst, as w×h values from 0 to 255, row by row.
// Beyond the frame's edge, the edge repeats.
func (p *Picture) Crop(dst []float32, w, h int, area Box) { p.crop(dst, w, h, area, false) }

func (p *Picture) crop(dst []float32, w, h int, area Box, mirrored bool) {
	// A level up to 1.5 times finer than the output keeps detail and aliases little.
	step, n := min(area.W/float64(w), area.H/float64(h)), 0
	for ; step >= 1.5 && min(p.level(n).Rect.Dx(), p.level(n).Rect.Dy()) >= 2; step /= 2 {
		n++
	}
	p.resample(dst, w, h, p.level(n), n, area, mirrored)
}

// level returns the luma halved n times.
func (p *Picture) level(n int) *image.Gray {
	for ; p.built <= n; p.built++ {
		if p.built == len(p.levels) {
			p.levels = append(p.levels, image.Gray{})
		}
		src, dst := &p.levels[p.built-1], &p.levels[p.built]
		w, h := src.Rect.Dx()/2, src.Rect.Dy()/2
		if dst.Rect != image.Rect(0, 0, w, h) {
			*dst = *image.NewGray(image.Rect(0, 0, w, h))
		}
		for y := range h {
			halve(dst.Pix[y*w:][:w], src.Pix[2*y*src.Stride:][:2*w], src.Pix[(2*y+1)*src.Stride:][:2*w])
		}
	}
	return &p.levels[n]
}

// resample is crop from src, an image of the frame halved n times.
func (p *Picture) resample(dst []float32, w, h int, src *image.Gray, n int, area Box, mirrored bool) {
	scale, b := 1/float64(int(1)<<n), &p.blend
	b.columns, b.rows = b.columns[:0], b.rows[:0]
	for x := range w {
		b.columns = append(b.columns, tapAt((area.X+(float64(x)+0.5)*area.W/float64(w))*scale, src.Rect.Dx()))
	}
	for y := range h {
		b.rows = append(b.rows, tapAt((area.Y+(float64(y)+0.5)*area.H/float64(h))*scale, src.Rect.Dy()))
	}
	if mirrored {
		slices.Reverse(b.columns)
	}
	b.dst, b.src, b.stride, b.width = dst[:w*h], src.Pix, src.Stride, src.Rect.Dx()
	interpolate(b)
}

// tapAt returns the two of size pixels whose centres lie either side of position.
func tapAt(position float64, size int) tap {
	switch at := position - 0.5; {
	case !(at > 0):
		return tap{0, int32(min(1, size-1)), 0}
	case at >= float64(size-1):
		return tap{int32(size - 1), int32(size - 1), 0}
	default:
		return tap{int32(at), int32(at) + 1, float32(at - float64(int32(at)))}
	}
}
