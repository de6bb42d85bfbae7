// Package privacy draws the picture that stands in for a camera's in privacy mode.
// It is given boxes, postures, coarse outlines and the room's map, and never the camera's picture.
package privacy

import (
	"image"
	"maps"
	"math"
	"slices"

	"watchd/detect"
)

const (
	// longerSide is in pixels. Outlines have no detail that more would show.
	longerSide = 640
	cells      = detect.OutlineCells

	// The picture has one tint, and these shades of it, in video range.
	groundLuma, bodyLuma, edgeLuma = 32, 108, 222
	tintCb, tintCr                 = 135, 122

	// fresh is the newest outline's weight. The rest is the earlier ones', which steadies the edge.
	// Below edgeAt+edgeWidth, all that moves would be drawn as edge.
	fresh = 0.8
)

// Person is all that is drawn of someone.
type Person struct {
	detect.Track
	Outline detect.Outline
}

// Painter draws one camera's pictures, in order. The zero value is ready.
type Painter struct {
	picture *image.YCbCr
	ground  []byte
	room    *detect.Room // whose furniture is drawn on the ground
	figures map[int]*figure
}

// figure is what the painter remembers of a track.
type figure struct {
	cover  [cells][cells]float32
	traced bool // from the foreground, and not a plain shape
}

// Paint returns a picture of the people in a frame of some size, and how many of its pixels
// go to one of the frame's. The next call overwrites the picture.
func (p *Painter) Paint(frame image.Point, room *detect.Room, people []Person) (picture *image.YCbCr, scale float64) {
	scale = longerSide / float64(max(frame.X, frame.Y))
	even := func(side int) int { return 2 * max(1, int(math.Round(float64(side)*scale/2))) }
	if bounds := image.Rect(0, 0, even(frame.X), even(frame.Y)); p.picture == nil || p.picture.Rect != bounds {
		p.allocate(bounds)
	}
	if room != p.room {
		p.furnish(room)
	}
	copy(p.picture.Y, p.ground)
	maps.DeleteFunc(p.figures, func(id int, _ *figure) bool {
		return !slices.ContainsFunc(people, func(person Person) bool { return person.ID == id })
	})
	for i := range people {
		person := &people[i]
		if person.Box.Area() <= 0 {
			continue
		}
		f, weight := p.figures[person.ID], float32(fresh)
		if f == nil {
			f, weight = &figure{}, 1
			p.figures[person.ID] = f
		}
		f.follow(person, weight)
		p.draw(f, detect.OutlineArea(person.Box.Scaled(scale)))
	}
	return p.picture, scale
}

func (p *Painter) allocate(bounds image.Rectangle) {
	p.picture, p.figures = image.NewYCbCr(bounds, image.YCbCrSubsampleRatio420), map[int]*figure{}
	p.furnish(nil)
	for i := range p.picture.Cb {
		p.picture.Cb[i], p.picture.Cr[i] = tintCb, tintCr
	}
}

// follow blends in a person's newest outline, blurred so that its cells do not show.
func (f *figure) follow(person *Person, weight float32) {
	outline := person.Outline
	if f.traced = showsABody(&outline, person.Box, f.traced); !f.traced {
		outline = plainShape(person.Track)
	}
	blur := [3]float32{0.25, 0.5, 0.25}
	for y := 1; y < cells-1; y++ {
		for x := 1; x < cells-1; x++ {
			var cover float32
			for i := range 9 {
				if outline[y-1+i/3][x-1+i%3] {
					cover += blur[i/3] * blur[i%3]
				}
			}
			f.cover[y][x] += weight * (cover - f.cover[y][x])
		}
	}
}

func (p *Painter) draw(f *figure, area detect.Box) {
	r := image.Rect(int(area.X), int(area.Y), int(area.X+area.W), int(area.Y+area.H)).Intersect(p.picture.Rect)
	// between returns the cell before a pixel, and how far the pixel is towards the next.
	between := func(pixel int, origin float64) (cell int, share float32) {
		at := min(max((float64(pixel)+0.5-origin)*cells/area.W-0.5, 0), cells-1.001)
		return int(at), float32(at - math.Floor(at))
	}
	for y := r.Min.Y; y < r.Max.Y; y++ {
		above, down := between(y, area.Y)
		var row [cells]float32
		for i := range row {
			row[i] = f.cover[above][i] + down*(f.cover[above+1][i]-f.cover[above][i])
		}
		luma := p.picture.Y[y*p.picture.YStride:]
		for x := r.Min.X; x < r.Max.X; x++ {
			left, right := between(x, area.X)
			if cover := row[left] + right*(row[left+1]-row[left]); cover > edgeAt-edgeWidth {
				luma[x] = shade(cover, luma[x])
			}
		}
	}
}

// The edge is where the blurred outline has this cover, and fades over this much to either side.
const edgeAt, edgeWidth = 0.55, 0.2

func shade(cover float32, under byte) byte {
	beside, distance := float32(bodyLuma), cover-edgeAt
	if distance < 0 {
		beside, distance = float32(under), -distance
	}
	edge := min(max(2*(1-distance/edgeWidth), 0), 1)
	return byte(beside + edge*(edgeLuma-beside))
}
