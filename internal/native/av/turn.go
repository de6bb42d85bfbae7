package av

import "image"

// turn is one of the eight ways to rotate and mirror a picture. The zero value leaves it alone.
type turn struct {
	transpose    bool // swap the axes first
	flipX, flipY bool // then mirror the result
}

// turnOf returns the turn nearest to a display matrix, which maps (x, y) to (ax+cy, bx+dy).
func turnOf(a, b, c, d int64) turn {
	if a*a >= b*b {
		return turn{flipX: a < 0, flipY: d < 0}
	}
	return turn{transpose: true, flipX: c < 0, flipY: b < 0}
}

// clockwise returns t followed by a quarter turn, which swaps the axes and then mirrors left and right.
func (t turn) clockwise() turn {
	return turn{transpose: !t.transpose, flipX: !t.flipY, flipY: t.flipX}
}

// apply returns src turned, in dst if that has the right size.
func (t turn) apply(dst, src *image.YCbCr) *image.YCbCr {
	size := src.Rect.Size()
	if t.transpose {
		size.X, size.Y = size.Y, size.X
	}
	dst = sized(dst, size)
	from := planes(src)
	for i, to := range planes(dst) {
		t.applyToPlane(to, from[i])
	}
	return dst
}

func (t turn) applyToPlane(dst, src plane) {
	origin, right, down := 0, 1, src.stride
	if t.transpose {
		right, down = down, right
	}
	if t.flipX {
		origin, right = origin+(dst.width-1)*right, -right
	}
	if t.flipY {
		origin, down = origin+(dst.height-1)*down, -down
	}
	// A transposed strip this wide keeps the source rows that it reads in the first-level cache.
	const strip = 64
	for left := 0; left < dst.width; left += strip {
		for y := range dst.height {
			row := dst.row(y)[left:min(left+strip, dst.width)]
			at := origin + y*down + left*right
			for x := range row {
				row[x] = src.pix[at]
				at += right
			}
		}
	}
}
