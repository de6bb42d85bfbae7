package detect

import (
	"image"
	"math"
	"runtime"
	"slices"
)

// These are fixed by the training in training/detector.
const (
	outputStride   = 8    // input pixels for each output cell
	nominalSize    = 54   // the longer side of a person, in input pixels, that the network knows best
	smallestSize   = 34   // the sizes that it answers for
	largestSize    = 76   //
	fullForeground = 40   // grey levels of difference that count as wholly foreground
	contrastFloor  = 12   // added to a crop's deviation before dividing by it
	faintestScore  = 0.06 // cells below this are not read
	inputAlign     = 16   // the input's sides are multiples of the coarsest stride
)

// viewMargin is the input pixels to leave about a person, so that the network sees where they end.
const viewMargin = 8

// view is a part of the frame to look for people in, at one scale.
type view struct {
	area     Box
	w, h     int // the size it is resampled to
	mirrored bool
}

// viewOf returns a view that covers at least a box, with step source pixels to each of its own.
func viewOf(box Box, step float64) view {
	side := func(extent float64) int { return inputAlign * max(int(math.Ceil(extent/step/inputAlign-1e-6)), 3) }
	w, h := side(box.W), side(box.H)
	x, y := box.Centre()
	return view{area: BoxAround(x, y, float64(w)*step, float64(h)*step), w: w, h: h}
}

// embedded is the detector that watchd trains and carries.
type embedded struct{}

// workspace is the memory that the embedded detector works in, about 1.5 MB.
type workspace struct {
	network network
	planes  []float32 // a view's luma, then its foreground
	cells   []detection
}

// spareWorkspaces are shared by all cameras, of which only one for each core can be at work.
var spareWorkspaces = make(chan *workspace, runtime.GOMAXPROCS(0))

func (embedded) detect(dst []detection, pic *Picture, back *background, views []view) []detection {
	var e *workspace
	select {
	case e = <-spareWorkspaces:
	default:
		e = &workspace{network: network{layers: layers(), fine: 4, coarse: 4}}
	}
	for _, v := range views {
		if e.load(pic, back, v) {
			dst = e.read(dst, e.network.forward(), v, pic.Bounds())
		}
	}
	select {
	case spareWorkspaces <- e:
	default:
	}
	return dst
}

// load fills the network's input, with zeros beyond the frame. It reports whether the view meets the frame.
func (e *workspace) load(pic *Picture, back *background, v view) bool {
	step := v.area.W / float64(v.w)
	at := func(offset float64) int { return int(math.Round(offset / step)) }
	frame := pic.Bounds()
	inside := image.Rect(at(-v.area.X), at(-v.area.Y), at(frame.W-v.area.X), at(frame.H-v.area.Y)).Intersect(image.Rect(0, 0, v.w, v.h))
	if inside.Empty() {
		return false
	}
	w, h := inside.Dx(), inside.Dy()
	area := Box{v.area.X + float64(inside.Min.X)*step, v.area.Y + float64(inside.Min.Y)*step, float64(w) * step, float64(h) * step}
	e.planes = slices.Grow(e.planes[:0], 2*w*h)[:2*w*h]
	luma, foreground := e.planes[:w*h], e.planes[w*h:]
	pic.crop(luma, w, h, area, v.mirrored)
	if share, _ := back.activity(area); share > 0 {
		pic.resample(foreground, w, h, &back.foreground, back.level, area, v.mirrored)
	} else {
		clear(foreground)
	}
	sum, squares := moments(luma)
	mean := sum / float64(w*h)
	deviation := math.Sqrt(max(squares/float64(w*h)-mean*mean, 0))

	in, left := &e.network.input, inside.Min.X
	if v.mirrored {
		left = v.w - inside.Max.X
	}
	if in.reshape(v.w, v.h, 2); w < v.w || h < v.h {
		clear(in.values)
	}
	for y := range h {
		dst := in.values[in.offset(left, inside.Min.Y+y):][:2*w]
		interleave(dst, luma[y*w:][:w], foreground[y*w:][:w], float32(mean), float32(1/(deviation+contrastFloor)))
	}
	return true
}

// read appends the people in the network's output.
func (e *workspace) read(dst []detection, out *tensor, v view, frame Box) []detection {
	const whole = 0.8 // the share of a person that must be in the view: the network is not trained on less
	step := v.area.W / float64(v.w)
	faintest := math.Log(faintestScore / (1 - faintestScore))
	e.cells = e.cells[:0]
	for y := range out.h {
		for x := range out.w {
			cell := out.at(x, y)
			if float64(cell[0]) < faintest {
				continue
			}
			cx, cy := (float64(x)+0.5+float64(cell[1]))*outputStride, (float64(y)+0.5+float64(cell[2]))*outputStride
			if v.mirrored {
				cx = float64(v.w) - cx
			}
			w, h := nominalSize*math.Exp(float64(cell[3])), nominalSize*math.Exp(float64(cell[4]))
			box := BoxAround(v.area.X+cx*step, v.area.Y+cy*step, w*step, h*step).Intersect(frame)
			if box.Intersect(v.area).Area() > whole*box.Area() {
				softmax(cell[5:][:Postures])
				e.cells = append(e.cells, detection{box: box, score: sigmoid(cell[0]), posture: [Postures]float32(cell[5:])})
			}
		}
	}
	return append(dst, merge(e.cells)...)
}

func sigmoid(x float32) float64 { return 1 / (1 + math.Exp(-float64(x))) }

func softmax(values []float32) {
	var sum float32
	top := slices.Max(values)
	for i, value := range values {
		values[i] = float32(math.Exp(float64(value - top)))
		sum += values[i]
	}
	for i := range values {
		values[i] /= sum
	}
}
