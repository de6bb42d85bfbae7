package sight

import (
	"hash/crc32"
	"image"
	"slices"

	"watchd/detect"
)

const (
	// The picture is judged by a grid of cells, each the mean of cellSamples×cellSamples pixels.
	gridWidth, gridHeight, cellSamples = 64, 36, 4
	// blockSide is in cells. A block is large enough to average out the noise of a camera at full gain.
	blockSide = 4
	// edge is how far a cell must stand out from its neighbours, as a share of the mean luma, to be detail.
	// Noise, averaged over a cell, stays below it, and so does the shading of a cloth or a hand.
	edge = 0.05
	// personSide is the side, in cells, of the least gap between masks through which someone could be seen.
	personSide = 6
)

// grid holds the mean luma of each cell.
type grid [gridHeight][gridWidth]float32

// sample fills the grid, and returns a checksum of the pixels that it read.
func (g *grid) sample(img *image.YCbCr) (sum uint32) {
	const across, down = gridWidth * cellSamples, gridHeight * cellSamples
	*g = grid{}
	size := img.Rect.Size()
	samples := make([]byte, across)
	for y := range down {
		row := img.Y[(2*y+1)*size.Y/(2*down)*img.YStride:]
		for x := range samples {
			samples[x] = row[(2*x+1)*size.X/(2*across)]
			g[y/cellSamples][x/cellSamples] += float32(samples[x]) / (cellSamples * cellSamples)
		}
		sum = crc32.Update(sum, crc32.IEEETable, samples)
	}
	return sum
}

// levels returns the mean luma, and the range that the picture spans without its brightest and darkest
// twentieth, such as a clock or a pilot light.
func (g *grid) levels() (mean, contrast float32) {
	const across = gridWidth / blockSide
	var blocks [across * gridHeight / blockSide]float32
	for y := range g {
		for x, c := range g[y] {
			blocks[y/blockSide*across+x/blockSide] += c / (blockSide * blockSide)
			mean += c / (gridWidth * gridHeight)
		}
	}
	slices.Sort(blocks[:])
	const tail = len(blocks) / 20
	return mean, blocks[len(blocks)-1-tail] - blocks[tail]
}

// detail returns the share of cells that stand out from their neighbours.
func (g *grid) detail(mean float32) (share float32) {
	least := edge * max(mean, dim)
	for y := 1; y < gridHeight-1; y++ {
		for x := 1; x < gridWidth-1; x++ {
			across, down := g[y][x]-(g[y][x-1]+g[y][x+1])/2, g[y][x]-(g[y-1][x]+g[y+1][x])/2
			if max(across, -across, down, -down) > least {
				share += 1.0 / ((gridWidth - 2) * (gridHeight - 2))
			}
		}
	}
	return share
}

// differs reports whether any cell is more than some grey levels from another grid's.
func (g *grid) differs(other *grid, by float32) bool {
	for y := range g {
		for x, c := range g[y] {
			if max(c-other[y][x], other[y][x]-c) > by {
				return true
			}
		}
	}
	return false
}

// mask marks the cells that are hidden from analysis.
type mask [gridHeight][gridWidth]bool

func newMask(areas []detect.Polygon) (m mask) {
	for y := range m {
		for x := range m[y] {
			middle := detect.Point{(float64(x) + 0.5) / gridWidth, (float64(y) + 0.5) / gridHeight}
			m[y][x] = slices.ContainsFunc(areas, func(area detect.Polygon) bool { return area.Contains(middle) })
		}
	}
	return m
}

// hidesAll reports whether no gap is left that a person would fit in.
func (m *mask) hidesAll() bool {
	var free [gridHeight + 1][gridWidth + 1]int // the side of the largest free square that ends at each cell
	for y := range m {
		for x, hidden := range m[y] {
			if !hidden {
				free[y+1][x+1] = 1 + min(free[y][x], free[y][x+1], free[y+1][x])
			}
			if free[y+1][x+1] >= personSide {
				return false
			}
		}
	}
	return true
}
