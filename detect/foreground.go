package detect

import (
	"image"
)

// activity returns the shares of a box that are foreground and that moved since the last frame.
func (b *background) activity(box Box) (foreground, moved float64) {
	r := b.pixels(box)
	if r.Empty() {
		return 0, 0
	}
	for y := r.Min.Y / cellSide; y*cellSide < r.Max.Y; y++ {
		for x := r.Min.X / cellSide; x*cellSide < r.Max.X; x++ {
			inside := cellRect(x, y).Intersect(r)
			f, m, _ := b.cell(x, y)
			weight := float64(inside.Dx()*inside.Dy()) / float64(cellSide*cellSide*r.Dx()*r.Dy())
			foreground, moved = foreground+weight*float64(f), moved+weight*float64(m)
		}
	}
	return foreground, moved
}

func cellRect(x, y int) image.Rectangle {
	return image.Rect(x*cellSide, y*cellSide, (x+1)*cellSide, (y+1)*cellSide)
}

// extent returns the box about the foreground in an area, less stray pixels at its sides.
func (b *background) extent(area Box) Box {
	r := b.pixels(area)
	b.counts = zeroed(b.counts, r.Dx()+r.Dy())
	columns, rows := b.counts[:r.Dx()], b.counts[r.Dx():]
	for y := range rows {
		for x, value := range b.foreground.Pix[b.foreground.PixOffset(r.Min.X, r.Min.Y+y):][:r.Dx()] {
			if value > 2*clearChange {
				columns[x]++
				rows[y]++
			}
		}
	}
	left, right := bulk(columns)
	top, bottom := bulk(rows)
	return b.box(image.Rect(left, top, right, bottom).Add(r.Min))
}

// bulk returns the range of counts without a fortieth of their sum at either end.
func bulk(counts []int) (from, to int) {
	total, sum := 0, 0
	for _, n := range counts {
		total += n
	}
	for i, n := range counts {
		if sum < total-total/40 {
			to = i + 1
		}
		if sum += n; sum <= total/40 {
			from = i + 1
		}
	}
	return min(from, to), to
}
