package privacy

import (
	"math"
	"slices"

	"watchd/detect"
)

// furnitureLuma is fainter than any body.
const furnitureLuma = 78

// furnish draws the outlines of a room's furniture on the ground, so that a clip shows what someone fell from.
func (p *Painter) furnish(room *detect.Room) {
	p.room, p.ground = room, slices.Repeat([]byte{groundLuma}, len(p.picture.Y))
	for _, piece := range room.Pieces() {
		if piece.Surface == detect.Floor {
			continue
		}
		for i, from := range piece.Outline {
			p.drawLine(from, piece.Outline[(i+1)%len(piece.Outline)])
		}
	}
}

// drawLine is two pixels wide.
func (p *Painter) drawLine(from, to detect.Point) {
	w, h := float64(p.picture.Rect.Dx()-2), float64(p.picture.Rect.Dy()-2)
	steps := math.Ceil(math.Hypot((to[0]-from[0])*w, (to[1]-from[1])*h)) + 1
	for share := 0.0; share <= 1; share += 1 / steps {
		at := p.picture.YOffset(int((from[0]+share*(to[0]-from[0]))*w), int((from[1]+share*(to[1]-from[1]))*h))
		for _, offset := range [...]int{0, 1, p.picture.YStride, p.picture.YStride + 1} {
			p.ground[at+offset] = furnitureLuma
		}
	}
}
