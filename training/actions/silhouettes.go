package main

import (
	"image"
	"slices"
)

// costume dresses a white silhouette and stands it in a room.
type costume struct {
	room  *image.YCbCr
	tones [3]float64 // head, top and legs
	weave float64
	out   image.YCbCr
}

func newCostume(room *image.YCbCr, d dice) *costume {
	return &costume{room: room, tones: [3]float64{d.in(30, 170), d.in(20, 230), d.in(20, 140)}, weave: d.in(0, 3)}
}

// dress returns the room with the figure in it, valid until the next call.
func (c *costume) dress(mask *image.YCbCr) *image.YCbCr {
	size := mask.Rect.Size()
	if c.out.Rect != mask.Rect {
		c.out = *image.NewYCbCr(mask.Rect, image.YCbCrSubsampleRatio420)
		c.out.Cb = slices.Repeat([]byte{128}, len(c.out.Cb))
		c.out.Cr = c.out.Cb
	}
	var figure image.Rectangle
	for n := range size.X * size.Y {
		if x, y := n%size.X, n/size.X; mask.Y[mask.YOffset(x, y)] > 128 {
			figure = figure.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	for n := range size.X * size.Y {
		x, y := n%size.X, n/size.X
		value := float64(c.room.Y[c.room.YOffset(x*c.room.Rect.Dx()/size.X, y*c.room.Rect.Dy()/size.Y)])
		if alpha := min(float64(mask.Y[mask.YOffset(x, y)]-16)/219, 1); image.Pt(x, y).In(figure) && mask.Y[mask.YOffset(x, y)] > 40 {
			down := y - figure.Min.Y
			cloth := c.tones[min((down*7/figure.Dy()+2)/3, 2)] + c.weave*float64((down*5+(x-figure.Min.X)*3)%8)
			value += alpha * (cloth - value)
		}
		c.out.Y[n] = byte(value)
	}
	return &c.out
}
