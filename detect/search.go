package detect

import "math"

const (
	smallestPerson = 36  // source pixels; smaller people are not looked for
	tileSide       = 160 // input pixels; a sweep's tiles overlap by most of a person
	tileStep       = tileSide - 0.75*largestSize
	firstSweep     = 400_000 // input pixels swept on the first frame, largest people first
	sweepRate      = 1_000   // and on each frame after it
	blobRate       = 9_000   // input pixels that each frame adds to the allowance for blobs
	blobBurst      = 60_000  // the most that allowance holds
)

// blobScales are the sizes of a person, relative to a blob, that are tried in turn:
// it may be one whole person, the moving part of one, or a group.
var blobScales = [...]float64{1, 1.7, 1, 0.6, 1, 2.6, 0.35}

// search chooses where to look for people who are not tracked yet, within a fixed allowance of work.
type search struct {
	blobs                         blobFinder
	turn                          int // counts looks at blobs, to vary their scale and place
	blobAllowance, sweepAllowance int
	tiles                         []view
	tile                          int // the next to sweep
	frame                         Box
}

// views appends this frame's views.
func (s *search) views(dst []view, frame Box, back *background) []view {
	if frame != s.frame {
		*s = search{frame: frame, tiles: tilesOf(frame), sweepAllowance: firstSweep, blobAllowance: blobBurst}
	}
	s.sweepAllowance += sweepRate
	for range s.tiles {
		v := &s.tiles[s.tile]
		if s.sweepAllowance < v.w*v.h {
			break
		}
		s.sweepAllowance -= v.w * v.h
		dst = append(dst, *v)
		v.mirrored = !v.mirrored
		s.tile = (s.tile + 1) % len(s.tiles)
	}
	s.sweepAllowance = min(s.sweepAllowance, tileSide*tileSide)

	s.blobAllowance = min(s.blobAllowance+blobRate, blobBurst)
	blobs := s.blobs.find(back)
	for range blobs {
		if s.blobAllowance <= 0 {
			break
		}
		s.turn++
		v := s.blobView(blobs[s.turn%len(blobs)], s.turn/len(blobs))
		s.blobAllowance -= v.w * v.h
		dst = append(dst, v)
	}
	return dst
}

// blobView returns the view for the nth look at a blob.
func (s *search) blobView(blob Box, n int) view {
	size := min(blob.Size()*blobScales[n%len(blobScales)], s.frame.Size()*0.8)
	step := max(size, smallestPerson*1.2) / nominalSize
	area := blob.Grown(viewMargin*step + max(nominalSize*step-blob.Size(), 0)/2)
	if size > blob.Size() {
		x, y := blob.Centre()
		area = BoxAround(x, y, 80*step, 96*step)
	}
	// Of a blob too large for one tile, take a different part each time.
	w, h := min(area.W, tileSide*step), min(area.H, tileSide*step)
	return viewOf(Box{area.X + (area.W-w)*scatter(n, 0), area.Y + (area.H-h)*scatter(n, 1), w, h}, step)
}

// scatter spreads successive numbers evenly over the unit square, one axis at a time.
func scatter(n, axis int) float64 {
	_, fraction := math.Modf(float64(n) * [2]float64{0.7548776662, 0.5698402910}[axis])
	return fraction
}

// tilesOf covers a frame at each scale, from people who fill it down to the smallest.
func tilesOf(frame Box) (tiles []view) {
	const scaleStep, margin = 1.6, 6
	for step := min(frame.W, frame.H) / (nominalSize + 6); ; step /= scaleStep {
		area := frame.Grown(margin * step)
		across := max(math.Ceil((area.W/step-tileSide)/tileStep), 0) + 1
		down := max(math.Ceil((area.H/step-tileSide)/tileStep), 0) + 1
		overlap := (tileSide - tileStep) * step
		w, h := (area.W-overlap)/across, (area.H-overlap)/down
		for n := range int(across * down) {
			x, y := float64(n%int(across)), float64(n/int(across))
			tiles = append(tiles, viewOf(Box{area.X + x*w, area.Y + y*h, w + overlap, h + overlap}, step))
		}
		if step*smallestSize <= smallestPerson*1.2 {
			return tiles
		}
	}
}
