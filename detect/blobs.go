package detect

import (
	"image"
	"slices"
)

const (
	blobCell    = 6  // foreground pixels that make a cell part of a blob
	leastBlob   = 10 // foreground pixels in a blob worth a look
	leastMotion = 3  // of which this many must have just moved
)

// blobFinder groups moving foreground that no track accounts for.
type blobFinder struct {
	visited []bool
	queue   []image.Point
	blobs   []Box
}

// find returns the blobs, which are valid until the next call.
func (f *blobFinder) find(b *background) []Box {
	f.visited = zeroed(f.visited, len(b.cells))
	f.blobs = f.blobs[:0]
	for y := range b.rows {
		for x := range b.columns {
			if f.queue = f.queue[:0]; !f.visit(b, x, y) {
				continue
			}
			if blob, ok := f.grow(b); ok {
				f.blobs = append(f.blobs, b.box(blob))
			}
		}
	}
	return f.blobs
}

// visit queues a cell if it belongs to a blob and has not been queued before.
func (f *blobFinder) visit(b *background, x, y int) bool {
	if x < 0 || y < 0 || x >= b.columns || y >= b.rows || b.cells[y*b.columns+x] == 0 || f.visited[y*b.columns+x] {
		return false
	}
	if foreground, _, held := b.cell(x, y); held || foreground < blobCell {
		return false
	}
	f.visited[y*b.columns+x] = true
	f.queue = append(f.queue, image.Pt(x, y))
	return true
}

// grow floods out from the queued cell.
func (f *blobFinder) grow(b *background) (blob image.Rectangle, ok bool) {
	area, motion := 0, 0
	for i := 0; i < len(f.queue); i++ {
		at := f.queue[i]
		foreground, moved, _ := b.cell(at.X, at.Y)
		area, motion, blob = area+foreground, motion+moved, blob.Union(cellRect(at.X, at.Y))
		for n := range 9 {
			f.visit(b, at.X+n%3-1, at.Y+n/3-1)
		}
	}
	// On average the foreground ends in the middle of the outer cells.
	return blob.Inset(cellSide / 4).Intersect(b.foreground.Rect), area >= leastBlob && motion >= leastMotion
}

// zeroed returns n zeros, in the memory of old if it has room.
func zeroed[T any](old []T, n int) []T {
	old = slices.Grow(old[:0], n)[:n]
	clear(old)
	return old
}
