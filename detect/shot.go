package detect

import (
	"math"

	"watchd/internal/native/vit"
)

// These are fixed by the training in training/secondlook.
const (
	wholeCells = 440 // patches in a look at the whole frame
	closeSide  = 16  // patches along each side of a close look
	shotFloor  = 6   // grey levels added to a shot's deviation before dividing by it
)

// Shot is a copy of a part of a frame, at the size that the second look takes. It outlasts the frame.
type Shot struct {
	area, frame   Box
	columns, rows int
	luma          []float32
	blue, red     []byte
}

// Area returns the part of the frame that was copied.
func (s *Shot) Area() Box { return s.area }

// Shot copies the whole frame.
func (p *Picture) Shot() *Shot {
	frame := p.Bounds()
	even := func(along, across float64) int {
		return 2 * min(max(int(math.Round(math.Sqrt(wholeCells*along/across)/2)), 4), 24)
	}
	return p.shot(frame, even(frame.W, frame.H), even(frame.H, frame.W))
}

// CloseShot copies a square about a box, whose side is a multiple of the box's Size.
func (p *Picture) CloseShot(box Box, times float64) *Shot {
	frame := p.Bounds()
	side := min(times*box.Size(), 1.2*min(frame.W, frame.H))
	x, y := box.Centre()
	area := BoxAround(x, y, min(side, frame.W), min(side, frame.H))
	area.X, area.Y = min(max(area.X, 0), frame.W-area.W), min(max(area.Y, 0), frame.H-area.H)
	return p.shot(area, closeSide, closeSide)
}

func (p *Picture) shot(area Box, columns, rows int) *Shot {
	w, h := columns*vit.Patch, rows*vit.Patch
	s := &Shot{area, p.Bounds(), columns, rows, make([]float32, w*h), make([]byte, w*h/4), make([]byte, w*h/4)}
	p.Crop(s.luma, w, h, area)
	for i := range s.blue {
		x, y := area.X+float64(i%(w/2)*2+1)*area.W/float64(w), area.Y+float64(i/(w/2)*2+1)*area.H/float64(h)
		at := p.frame.COffset(p.frame.Rect.Min.X+int(x), p.frame.Rect.Min.Y+int(y))
		s.blue[i], s.red[i] = p.frame.Cb[at], p.frame.Cr[at]
	}
	return s
}

// patches writes the shot as the backbone takes it, with the luma's mean at 0 and its deviation near 1,
// so that a dim picture is like a bright one. It returns the deviation in grey levels.
func (s *Shot) patches(dst []float32) (deviation float64) {
	const plane = vit.Patch * vit.Patch
	sum, squares := moments(s.luma)
	mean := sum / float64(len(s.luma))
	deviation = math.Sqrt(max(squares/float64(len(s.luma))-mean*mean, 0))
	gain, w := float32(1/(deviation+shotFloor)), s.columns*vit.Patch
	for y := range s.rows * vit.Patch {
		for x := range w {
			chroma := y/2*w/2 + x/2
			luma, cb, cr := s.luma[y*w+x]-float32(mean), float32(s.blue[chroma])-128, float32(s.red[chroma])-128
			to := dst[(y/vit.Patch*s.columns+x/vit.Patch)*vit.PatchValues+y%vit.Patch*vit.Patch+x%vit.Patch:]
			to[0], to[plane], to[2*plane] = gain*(luma+1.37*cr), gain*(luma-0.34*cb-0.7*cr), gain*(luma+1.73*cb) // BT.601
		}
	}
	return deviation
}
