package detect

import (
	"image"
	"math"
	"slices"
)

const (
	mostPixels  = 140_000 // the background is kept at the first halving no larger than this
	rowAlign    = 32      // rows are padded to whole vectors
	cellSide    = 8       // foreground and movement are counted in square cells of this many pixels
	leastNoise  = 5       // grey levels that never count as a change
	mostNoise   = 40      // grey levels of noise that a pixel may learn, as under waving leaves
	clearChange = 8       // grey levels beyond the noise at which a pixel is counted in its cell
	noiseEvery  = 4       // frames between steps of the noise, so that it follows slower than the mean

	exposureStep = 0.04 // a change of overall brightness, as a share, that is corrected at once
	changedScene = 0.45 // the share of the view outside people that must differ for the background to be relearnt
)

// background learns what the view looks like without people, and what differs from it.
type background struct {
	level      int        // halvings of the frame
	foreground image.Gray // grey levels by which each pixel differs, beyond its noise

	current, previous, held, mean, noise []byte      // with the foreground's stride
	earlier                              *image.Gray // the mean to start from

	cells         []uint64
	columns, rows int
	frames        int
	row           subtraction
	ratios        []float32
	counts        []int
}

// update takes the next frame. The background is not learnt under people, and where it is
// unknown only what moves is foreground.
// It reports whether the scene changed so much that it began again.
func (b *background) update(pic *Picture, people, unknown []Box) (relearnt bool) {
	if pic.repeated && b.cells != nil {
		for i, counts := range b.cells {
			b.cells[i] = uint64(uint32(counts)) // nothing moved
		}
		b.hold(people)
		return false
	}
	level := 0
	for size := pic.frame.Rect.Size(); size.X*size.Y > mostPixels && min(size.X, size.Y) >= 2; size = size.Div(2) {
		level++
	}
	small := pic.level(level)
	fresh := level != b.level || small.Rect != b.foreground.Rect
	earlier := b.earlier
	if fresh {
		b.allocate(level, small.Rect)
	}
	b.current, b.previous = b.previous, b.current
	for y := range small.Rect.Dy() {
		copy(b.current[y*b.foreground.Stride:], small.Pix[y*small.Stride:][:small.Rect.Dx()])
	}
	if earlier != nil && earlier.Rect == small.Rect && len(earlier.Pix) == len(b.mean) {
		copy(b.mean, earlier.Pix)
		copy(b.previous, earlier.Pix)
		fresh = false
	}
	b.hold(people)
	if !fresh {
		b.followExposure()
		b.subtract()
		b.overwrite(unknown)
		if b.changedShare() < changedScene {
			return false
		}
	}
	copy(b.mean, b.current)
	copy(b.previous, b.current)
	b.subtract()
	return true
}

func (b *background) allocate(level int, rect image.Rectangle) {
	stride := (rect.Dx() + rowAlign - 1) / rowAlign * rowAlign
	*b = background{level: level, columns: stride / cellSide, rows: (rect.Dy() + cellSide - 1) / cellSide}
	b.foreground = image.Gray{Stride: stride, Rect: rect}
	for _, plane := range []*[]byte{&b.foreground.Pix, &b.current, &b.previous, &b.held, &b.mean, &b.noise} {
		*plane = make([]byte, stride*rect.Dy())
	}
	b.cells = make([]uint64, b.columns*b.rows)
}

// pixels returns the background's pixels under a box.
func (b *background) pixels(box Box) image.Rectangle {
	scale := 1 / float64(int(1)<<b.level)
	at := func(v float64) int { return int(math.Round(v * scale)) }
	return image.Rect(at(box.X), at(box.Y), at(box.X+box.W), at(box.Y+box.H)).Intersect(b.foreground.Rect)
}

// box is the inverse of pixels.
func (b *background) box(r image.Rectangle) Box {
	return Box{float64(r.Min.X << b.level), float64(r.Min.Y << b.level), float64(r.Dx() << b.level), float64(r.Dy() << b.level)}
}

func (b *background) hold(people []Box) {
	clear(b.held)
	for _, person := range people {
		r := b.pixels(person)
		if r.Empty() {
			continue
		}
		first := b.held[b.foreground.PixOffset(r.Min.X, r.Min.Y):][:r.Dx()]
		for x := range first {
			first[x] = 255
		}
		for y := r.Min.Y + 1; y < r.Max.Y; y++ {
			copy(b.held[b.foreground.PixOffset(r.Min.X, y):], first)
		}
	}
}

// followExposure scales the whole background by the median change in brightness, so that
// a person lying still stays foreground when the camera adjusts itself.
func (b *background) followExposure() {
	const samples, darkest = 14, 16
	size := b.foreground.Rect.Size()
	b.ratios = b.ratios[:0]
	for n := range samples * samples {
		i := b.foreground.PixOffset((2*(n%samples)+1)*size.X/(2*samples), (2*(n/samples)+1)*size.Y/(2*samples))
		if b.held[i] == 0 && b.mean[i] > darkest {
			b.ratios = append(b.ratios, float32(b.current[i])/float32(b.mean[i]))
		}
	}
	if len(b.ratios) < samples*samples/4 {
		return
	}
	slices.Sort(b.ratios)
	gain := b.ratios[len(b.ratios)/2]
	if math.Abs(float64(gain-1)) < exposureStep {
		return
	}
	var scaled [256]byte
	for value := range scaled {
		scaled[value] = byte(min(float32(value)*gain+0.5, 255))
	}
	for i := range b.mean {
		b.mean[i], b.previous[i] = scaled[b.mean[i]], scaled[b.previous[i]]
	}
}

func (b *background) subtract() {
	clear(b.cells)
	b.row.noiseStep = 0
	if b.frames++; b.frames%noiseEvery == 0 {
		b.row.noiseStep = 1
	}
	for y := range b.foreground.Rect.Dy() {
		from, to := y*b.foreground.Stride, (y+1)*b.foreground.Stride
		r := &b.row
		r.current, r.previous, r.held = b.current[from:to], b.previous[from:to], b.held[from:to]
		r.mean, r.noise, r.foreground = b.mean[from:to], b.noise[from:to], b.foreground.Pix[from:to]
		r.cells = b.cells[y/cellSide*b.columns:][:b.columns]
		subtract(r)
	}
}

// cell returns how many of a cell's pixels are foreground, how many moved, and whether a person covers its middle.
func (b *background) cell(x, y int) (foreground, moved int, held bool) {
	counts := b.cells[y*b.columns+x]
	middle := b.foreground.PixOffset(x*cellSide+cellSide/2, min(y*cellSide+cellSide/2, b.foreground.Rect.Dy()-1))
	return int(uint32(counts)), int(counts >> 32), b.held[middle] != 0
}

func (b *background) changedShare() float64 {
	changed, free := 0, 1
	for y := range b.rows {
		for x := range (b.foreground.Rect.Dx() + cellSide - 1) / cellSide {
			if foreground, _, held := b.cell(x, y); !held {
				free++
				if foreground > cellSide*cellSide/4 {
					changed++
				}
			}
		}
	}
	return float64(changed) / float64(max(free, len(b.cells)/2))
}

// overwrite makes the background the same as the picture, in the cells under some boxes where nothing moved.
func (b *background) overwrite(boxes []Box) {
	for _, box := range boxes {
		r := b.pixels(box)
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X / cellSide; x*cellSide < r.Max.X; x++ {
				if counts := b.cells[y/cellSide*b.columns+x]; counts > 0 && counts>>32 == 0 {
					first := b.foreground.PixOffset(x*cellSide, y)
					copy(b.mean[first:][:cellSide], b.current[first:])
				}
			}
		}
	}
}
