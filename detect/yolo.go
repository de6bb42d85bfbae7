package detect

import (
	"fmt"
	"math"

	"watchd/internal/native/onnx"
)

// A layout is how one family of YOLO networks takes a picture and gives boxes. In each, class 0 is the person.
type layout int

const (
	yoloX  layout = iota // BGR from 0 to 255; a row for each cell: offsets, log sizes, objectness, classes
	yoloV5               // RGB from 0 to 1; three rows for each cell: centre and size in pixels, objectness, classes
	yoloV8               // RGB from 0 to 1; a column for each cell: centre and size in pixels, classes
)

// yolo is a Detector in a user's ONNX file.
type yolo struct {
	net    *onnx.Net
	layout layout
	cells  [][3]float64 // column, row and stride of each
}

func openYOLO(path string) (*yolo, error) {
	net, err := onnx.Open(path)
	if err != nil {
		return nil, err
	}
	y := &yolo{net: net}
	for stride := 8; stride <= 32; stride *= 2 {
		for n := range (net.Width / stride) * (net.Height / stride) {
			y.cells = append(y.cells, [3]float64{float64(n % (net.Width / stride)), float64(n / (net.Width / stride)), float64(stride)})
		}
	}
	switch cells := len(y.cells); {
	case net.Rows == cells && net.Columns >= 6:
		y.layout = yoloX
	case net.Rows == 3*cells && net.Columns >= 6:
		y.layout = yoloV5
	case net.Columns == cells && net.Rows >= 5:
		y.layout = yoloV8
	default:
		net.Close()
		return nil, fmt.Errorf("%s: its output of %d × %d is not that of YOLOX, YOLOv5 or YOLOv8", path, net.Rows, net.Columns)
	}
	return y, nil
}

func (y *yolo) Detect(dst []Detection, pic *Picture) []Detection {
	frame := pic.Bounds()
	step := max(frame.W/float64(y.net.Width), frame.H/float64(y.net.Height))
	y.load(pic, step)
	out, err := y.net.Forward()
	if err != nil { // it ran on this size when it was opened, so only memory can have run out
		return dst
	}
	for i := range len(y.cells) * [...]int{yoloX: 1, yoloV5: 3, yoloV8: 1}[y.layout] {
		if box, score := y.read(out, i); score >= faintestScore {
			dst = append(dst, Detection{box.Scaled(step), score})
		}
	}
	return dst
}

// load fills the input with the frame at its top left, and the grey that YOLO is trained with around it.
func (y *yolo) load(pic *Picture, step float64) {
	const padding = 114
	w, h := min(int(pic.Bounds().W/step), y.net.Width), min(int(pic.Bounds().H/step), y.net.Height)
	size := y.net.Width * y.net.Height
	red, green, blue, scale := y.net.Input[:size], y.net.Input[size:2*size], y.net.Input[2*size:], float32(1.0/255)
	if y.layout == yoloX {
		red, blue, scale = blue, red, 1
	}
	pic.Crop(green, y.net.Width, y.net.Height, Box{W: float64(y.net.Width) * step, H: float64(y.net.Height) * step})
	for i, luma := range green {
		column, row := i%y.net.Width, i/y.net.Width
		r, g, b := float32(padding), float32(padding), float32(padding)
		if column < w && row < h {
			at := pic.frame.COffset(pic.frame.Rect.Min.X+int(float64(column)*step), pic.frame.Rect.Min.Y+int(float64(row)*step))
			cb, cr, luma := float32(pic.frame.Cb[at])-128, float32(pic.frame.Cr[at])-128, 1.164*(luma-16) // BT.601
			r, g, b = luma+1.596*cr, luma-0.392*cb-0.813*cr, luma+2.017*cb
		}
		red[i], green[i], blue[i] = scale*min(max(r, 0), 255), scale*min(max(g, 0), 255), scale*min(max(b, 0), 255)
	}
}

// read returns the ith box, in input pixels, and its score as a person.
func (y *yolo) read(out []float32, i int) (Box, float64) {
	value := func(n int) float64 {
		if y.layout == yoloV8 {
			return float64(out[n*y.net.Columns+i])
		}
		return float64(out[i*y.net.Columns+n])
	}
	switch y.layout {
	case yoloX:
		column, row, stride := y.cells[i][0], y.cells[i][1], y.cells[i][2]
		return BoxAround((column+value(0))*stride, (row+value(1))*stride, math.Exp(value(2))*stride, math.Exp(value(3))*stride), value(4) * value(5)
	case yoloV5:
		return BoxAround(value(0), value(1), value(2), value(3)), value(4) * value(5)
	default:
		return BoxAround(value(0), value(1), value(2), value(3)), value(4)
	}
}
