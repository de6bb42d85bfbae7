package scene

import (
	"image/color"
	"math"
)

// A colour is luma from 0 to 255, and chroma about 0, so that light scales all three alike.
type colour struct{ y, cb, cr float64 }

// rgb takes 0xRRGGBB.
func rgb(hex uint32) colour {
	y, cb, cr := color.RGBToYCbCr(uint8(hex>>16), uint8(hex>>8), uint8(hex))
	return colour{float64(y), float64(cb) - 128, float64(cr) - 128}
}

func (c colour) lit(light float64) colour { return colour{c.y * light, c.cb * light, c.cr * light} }

func (c colour) plus(o colour) colour { return colour{c.y + o.y, c.cb + o.cb, c.cr + o.cr} }

// bytes returns the colour in video's limited range.
func (c colour) bytes() (y, cb, cr uint8) {
	const luma, chroma = 219.0 / 255, 224.0 / 255
	return uint8(clamp(16.5+luma*c.y, 16, 235)), uint8(clamp(128.5+chroma*c.cb, 16, 240)), uint8(clamp(128.5+chroma*c.cr, 16, 240))
}

// colour returns a colour with luma in a range and chroma up to a strength.
func (d dice) colour(dark, light, strength float64) colour {
	y := d.in(dark, light)
	sin, cos := math.Sincos(d.in(0, 2*math.Pi))
	chroma := min(strength*d.Float64(), y/2, (255-y)/2)
	return colour{y, chroma * sin, chroma * cos}
}

func (d dice) wood() colour {
	return rgb(oneOf[uint32](d, 0xb08a5c, 0x7a5536, 0xcdb48c, 0x4d3626)).lit(d.in(0.85, 1.1))
}

type pattern int

const (
	plain pattern = iota
	planks
	tiles
	checks
	bands
	mottled
	books // last, because it suits only shelves
)

// A paint is a colour, varied by a pattern.
type paint struct {
	colour   colour
	pattern  pattern
	size     float64 // of one repeat, in metres
	contrast float64
}

func (d dice) paint(c colour) paint {
	return paint{c, pattern(d.IntN(int(books))), d.in(0.1, 0.6), d.in(0.03, 0.35)}
}

// at returns the colour at a place on a surface.
func (p paint) at(u, v float64) colour {
	if p.pattern == plain {
		return p.colour
	}
	u, v = u/p.size, v/p.size
	col, row := math.Floor(u), math.Floor(v)
	var shade float64
	switch p.pattern {
	case planks:
		shade = scatter(math.Floor(u/7+scatter(row, 0)), row) - seam(v-row)
	case tiles:
		shade = 0.3*scatter(col, row) - max(seam(u-col), seam(v-row))
	case checks:
		shade = float64(int(col+row)&1)*2 - 1
	case bands:
		shade = float64(int(col)&1) - 0.5
	case books:
		col = math.Floor(u * 7)
		if v-row > 0.75+0.15*scatter(row, col) {
			return p.colour.lit(0.35)
		}
		return p.colour.plus(colour{170 * scatter(col, row), 70 * scatter(col+99, row), 90 * scatter(col, row+99)}.lit(p.contrast))
	default:
		across := smooth(u - col)
		shade = mix(mix(scatter(col, row), scatter(col+1, row), across), mix(scatter(col, row+1), scatter(col+1, row+1), across), smooth(v-row))
	}
	return p.colour.lit(1 + p.contrast*shade)
}

func seam(within float64) float64 { return 1.5 * clamp(1-within/0.08, 0, 1) }

// scatter hashes two whole numbers to a value from -1 to 1.
func scatter(a, b float64) float64 {
	h := uint32(int32(a))*0x9e3779b1 ^ uint32(int32(b))*0x85ebca77
	h = (h ^ h>>15) * 0x2c1b3c6d
	return float64(int32(h^h>>13)) / (1 << 31)
}
