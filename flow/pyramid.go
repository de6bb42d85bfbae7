package flow

import "watchd/detect"

const (
	// side is the crop's width and height in pixels. A forearm is then about two wide.
	side = 48
	// levels of halving let the flow follow a runner at 7 fps.
	levels = 3
)

// pyramid is a crop and its halvings, one after the other.
type pyramid [side*side + side*side/4 + side*side/16]float32

// level returns the crop halved n times, and its side.
func (p *pyramid) level(n int) ([]float32, int) {
	start, size := 0, side
	for range n {
		start, size = start+size*size, size/2
	}
	return p[start:][:size*size], size
}

func (p *pyramid) set(pic *detect.Picture, area detect.Box) {
	pic.Crop(p[:side*side], side, side, area)
	for n := 1; n < levels; n++ {
		fine, _ := p.level(n - 1)
		coarse, size := p.level(n)
		for y := range size {
			above, below := fine[4*y*size:][:2*size], fine[(4*y+2)*size:][:2*size]
			for x := range size {
				coarse[y*size+x] = (above[2*x] + above[2*x+1] + below[2*x] + below[2*x+1]) / 4
			}
		}
	}
}
