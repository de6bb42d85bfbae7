package detect

import (
	"image"
	"math"
)

// Picture is one frame with its luma at successive halvings, so that a crop of any
// size costs the same and does not alias. The zero value is ready for Set.
// A Picture is not safe for concurrent use.
type Picture struct {
	frame  *image.YCbCr
	levels []image.Gray // levels[0] shares the frame's memory
	built  int          // how many levels hold the current frame
	taps   []tap
}

// tap is one output column of a bilinear crop.
type tap struct {
	left, right int32
	weight      float32
}

// Set makes frame the current picture. It is not copied, and must not change while the Picture is read.
func (p *Picture) Set(frame *image.YCbCr) {
	if p.levels == nil {
		p.levels = make([]image.Gray, 1)
	}
	p.frame, p.built = frame, 1
	p.levels[0] = image.Gray{Pix: frame.Y, Stride: frame.YStride, Rect: image.Rectangle{Max: frame.Rect.Size()}}
}

// Bounds returns the whole frame as a box.
func (p *Picture) Bounds() Box {
	return Box{W: float64(p.frame.Rect.Dx()), H: float64(p.frame.Rect.Dy())}
}

// Crop resamples the luma under area into dst, as w×h values from 0 to 255, row by row.
// Beyond the frame's edge, the edge repeats.
func (p *Picture) Crop(dst []float32, w, h int, area Box) {
	// A level up to 1.5 times finer than the output keeps detail and aliases little.
	step, n := min(area.W/float64(w), area.H/float64(h)), 0
	for ; step >= 1.5 && min(p.level(n).Rect.Dx(), p.level(n).Rect.Dy()) >= 2; step /= 2 {
		n++
	}
	p.resample(dst, w, h, p.level(n), n, area)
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

// resample is Crop from src, an image of the frame halved n times.
func (p *Picture) resample(dst []float32, w, h int, src *image.Gray, n int, area Box) {
	scale := 1 / float64(int(1)<<n)
	p.taps = p.taps[:0]
	for x := range w {
		p.taps = append(p.taps, tapAt((area.X+(float64(x)+0.5)*area.W/float64(w))*scale, src.Rect.Dx()))
	}
	for y := range h {
		row := tapAt((area.Y+(float64(y)+0.5)*area.H/float64(h))*scale, src.Rect.Dy())
		above, below := src.Pix[int(row.left)*src.Stride:], src.Pix[int(row.right)*src.Stride:]
		out := dst[y*w:][:len(p.taps)]
		for x, t := range p.taps {
			a, b := float32(above[t.left]), float32(below[t.left])
			a += (float32(above[t.right]) - a) * t.weight
			b += (float32(below[t.right]) - b) * t.weight
			out[x] = a + (b-a)*row.weight
		}
	}
}

// tapAt returns the two of size pixels whose centres lie either side of position.
func tapAt(position float64, size int) tap {
	at := min(max(position-0.5, 0), float64(size-1))
	left := math.Floor(at)
	return tap{int32(left), int32(min(int(left)+1, size-1)), float32(at - left)}
}
