package main

import (
	"image"
	"math"

	"watchd/capture"
	"watchd/detect"
	"watchd/internal/native/av"
)

// lens shows a clip as another camera would: nearer or further, mirrored, darker, noisier, in
// infrared, compressed, or with something in the way.
type lens struct {
	dice
	area     detect.Box // of the source
	mirrored bool
	colour   bool
	tones    [256]byte
	grain    []int8
	cover    image.Rectangle
	compress bool

	picture detect.Picture
	plane   []float32
	out     *image.YCbCr
	encoder av.H264Encoder
	decoder capture.Decoder
}

func newLens(size image.Point, d dice) *lens {
	l := &lens{dice: d, mirrored: d.chance(0.5), colour: d.chance(0.6), compress: d.chance(0.25)}
	w, h := float64(size.X), float64(size.Y)
	l.area = detect.Box{W: w, H: h}
	if d.chance(0.5) { // zooming in cuts people off at the edges
		l.area.W, l.area.H = w*d.in(0.72, 1), h*d.in(0.72, 1)
		l.area.X, l.area.Y = d.in(0, w-l.area.W), d.in(0, h-l.area.H)
	}
	scale := d.in(0.6, 1) * min(320/w, 1.5)
	out := image.Rect(0, 0, int(l.area.W*scale*d.in(0.88, 1.14))&^1, int(l.area.H*scale)&^1)
	l.out, l.plane = image.NewYCbCr(out, image.YCbCrSubsampleRatio420), make([]float32, out.Dx()*out.Dy())
	gamma, gain := math.Exp(d.in(-0.5, 0.5)), d.in(0.55, 1.1)
	for value := range l.tones {
		l.tones[value] = byte(min(16+219*gain*math.Pow(float64(value)/255, gamma), 235))
	}
	noise := d.in(0, 1.8) * d.in(0, 1.8)
	for range 2 * len(l.plane) {
		l.grain = append(l.grain, int8(math.Round(min(max(noise*d.NormFloat64(), -15), 15))))
	}
	if d.chance(0.15) {
		at := image.Pt(d.IntN(out.Dx()), int(d.in(0.5, 0.9)*float64(out.Dy())))
		l.cover = image.Rectangle{at, at.Add(image.Pt(int(d.in(0.08, 0.25)*float64(out.Dx())), out.Dy()))}.Intersect(out)
	}
	return l
}

func (l *lens) close() {
	l.encoder.Close()
	l.decoder.Close()
}

// show returns the frame as this camera sees it, valid until the next call.
func (l *lens) show(frame *capture.Frame) (*capture.Frame, error) {
	w, h := l.out.Rect.Dx(), l.out.Rect.Dy()
	l.picture.Set(frame.Image)
	l.picture.Crop(l.plane, w, h, l.area)
	grain := l.grain[l.IntN(len(l.plane)):]
	for y := range h {
		for x := range w {
			from := x
			if l.mirrored {
				from = w - 1 - x
			}
			value := l.tones[int(l.plane[y*w+from])]
			if image.Pt(x, y).In(l.cover) {
				value = l.tones[60+y%32+x%64]
			}
			l.out.Y[y*w+x] = value + byte(grain[y*w+x])
			if (x|y)&1 == 0 {
				to := l.out.COffset(x, y)
				l.out.Cb[to], l.out.Cr[to] = 128, 128
				if l.colour {
					at := frame.Image.COffset(int(l.area.X+l.area.W*float64(from)/float64(w)), int(l.area.Y+l.area.H*float64(y)/float64(h)))
					l.out.Cb[to], l.out.Cr[to] = frame.Image.Cb[at], frame.Image.Cr[at]
				}
			}
		}
	}
	shown := &capture.Frame{Image: l.out, Number: frame.Number, Time: frame.Time}
	if !l.compress {
		return shown, nil
	}
	packet, err := l.encoder.Encode(shown, false)
	if err != nil {
		return nil, err
	}
	if err := l.decoder.Send(packet); err != nil {
		return nil, err
	}
	return l.decoder.Receive()
}
