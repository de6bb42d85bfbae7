package flow

import (
	"math"
	"time"
)

// grid is the side of the flow field, which has one cell for each 2×2 pixels.
const (
	grid  = side / 2
	cells = grid * grid
)

const (
	// stiffness, in grey levels squared, is the texture at which a cell trusts its own
	// pixels as much as the coarser level's answer.
	stiffness = 20
	// noise is the change in one Step, in grey levels, at which a cell counts as half moving.
	noise = 5
)

// cell is what a frame pair shows at one place in the crop.
type cell struct {
	u, v       float32 // flow rightward and downward, in body sizes a second
	speed      float32 // its magnitude
	moving     float32 // from 0 where the picture did not change, to 1
	xx, xy, yy float32 // the gradient's structure tensor, in grey levels squared
}

// field holds the cells row by row.
type field [cells]cell

// equations are the normal equations of one cell's flow.
type equations struct{ xx, xy, yy, bx, by float32 }

// solver finds dense flow by pyramidal Lucas-Kanade.
type solver struct {
	own, blended [cells]equations
}

// solve finds the flow from one crop to the next, which came some time later.
func (s *solver) solve(f *field, from, to *pyramid, elapsed time.Duration) {
	scale, steps := float32(margin/side/elapsed.Seconds()), float32(elapsed)/float32(Step)
	for n := levels - 1; n >= 0; n-- {
		a, size := from.level(n)
		b, _ := to.level(n)
		across := size / 2
		if n == levels-1 {
			clear(f[:across*across])
			s.linearise(f, a, b, size) // the coarsest level has the furthest to go, and is cheap
			s.update(f, across)
		} else {
			enlarge(f, across)
		}
		s.linearise(f, a, b, size)
		s.update(f, across)
	}
	for y := range grid {
		a, b := from[2*y*side:][:2*side], to[2*y*side:][:2*side]
		for x := range grid {
			d0, d1, d2, d3 := a[2*x]-b[2*x], a[2*x+1]-b[2*x+1], a[side+2*x]-b[side+2*x], a[side+2*x+1]-b[side+2*x+1]
			change := (d0*d0 + d1*d1 + d2*d2 + d3*d3) / (4 * steps * steps)
			c, e := &f[y*grid+x], &s.own[y*grid+x]
			c.u, c.v, c.speed = c.u*scale, c.v*scale, sqrt(c.u*c.u+c.v*c.v)*scale
			c.moving, c.xx, c.xy, c.yy = change/(change+noise*noise), e.xx, e.xy, e.yy
		}
	}
}

// enlarge doubles the flow in place, to cells×across.
func enlarge(f *field, across int) {
	for y := across - 1; y >= 0; y-- {
		for x := across - 1; x >= 0; x-- {
			coarse := &f[y/2*(across/2)+x/2]
			f[y*across+x].u, f[y*across+x].v = 2*coarse.u, 2*coarse.v
		}
	}
}

// linearise writes each cell's equations about its present flow. They are in terms of the
// whole flow and not its correction, so that neighbours which disagree can be added.
func (s *solver) linearise(f *field, a, b []float32, size int) {
	across := size / 2
	for cy := range across {
		y := 2 * cy
		up, top, low, down := a[max(y-1, 0)*size:][:size], a[y*size:][:size], a[(y+1)*size:][:size], a[min(y+2, size-1)*size:][:size]
		for cx := range across {
			x := 2 * cx
			c := &f[cy*across+cx]
			ix, fx := locate(float32(x)+c.u, size)
			iy, fy := locate(float32(y)+c.v, size)
			u, v := float32(ix-x)+fx, float32(iy-y)+fy

			patch := b[iy*size+ix:]
			r0, r1, r2 := (*[3]float32)(patch), (*[3]float32)(patch[size:]), (*[3]float32)(patch[2*size:])
			l0, l1, l2 := lerp(r0[0], r0[1], fx), lerp(r1[0], r1[1], fx), lerp(r2[0], r2[1], fx)
			m0, m1, m2 := lerp(r0[1], r0[2], fx), lerp(r1[1], r1[2], fx), lerp(r2[1], r2[2], fx)

			left, right := max(x-1, 0), min(x+2, size-1)
			p00, p01, p10, p11 := top[x], top[x+1], low[x], low[x+1]
			// The sums stay in variables of their own, as Go keeps a struct of five fields in memory.
			var xx, xy, yy, bx, by float32
			add := func(gx, gy, residual float32) {
				xx, xy, yy, bx, by = xx+gx*gx, xy+gx*gy, yy+gy*gy, bx+gx*residual, by+gy*residual
			}
			add(p01-top[left], p10-up[x], p00-lerp(l0, l1, fy))
			add(top[right]-p00, p11-up[x+1], p01-lerp(m0, m1, fy))
			add(p11-low[left], down[x]-p00, p10-lerp(l1, l2, fy))
			add(low[right]-p10, down[x+1]-p01, p11-lerp(m1, m2, fy))
			// The differences above span two pixels, and there are four of them.
			e := &s.own[cy*across+cx]
			e.xx, e.xy, e.yy = xx/16, xy/16, yy/16
			e.bx, e.by = bx/8+e.xx*u+e.xy*v, by/8+e.xy*u+e.yy*v
		}
	}
}

// locate splits a cell's position into a pixel and a fraction, keeping the cell inside the crop.
func locate(at float32, size int) (int, float32) {
	if !(at > 0) {
		return 0, 0
	}
	if at >= float32(size-2) {
		return size - 3, 1
	}
	return int(at), at - float32(int(at))
}

// update solves each cell's equations together with its neighbours', weighted 1 2 1 each way.
func (s *solver) update(f *field, across int) {
	for y := range across {
		own, blended := s.own[y*across:][:across], s.blended[y*across:][:across]
		for x := range own {
			blended[x].blend(&own[max(x-1, 0)], &own[x], &own[min(x+1, across-1)])
		}
	}
	for y := range across {
		above, row, below := s.blended[max(y-1, 0)*across:][:across], s.blended[y*across:][:across], s.blended[min(y+1, across-1)*across:][:across]
		for x := range row {
			var e equations
			e.blend(&above[x], &row[x], &below[x])
			c := &f[y*across+x]
			xx, yy, bx, by := e.xx+stiffness, e.yy+stiffness, e.bx+stiffness*c.u, e.by+stiffness*c.v
			inverse := 1 / (xx*yy - e.xy*e.xy)
			c.u, c.v = (yy*bx-e.xy*by)*inverse, (xx*by-e.xy*bx)*inverse
		}
	}
}

func (e *equations) blend(a, b, c *equations) {
	e.xx = a.xx + 2*b.xx + c.xx
	e.xy = a.xy + 2*b.xy + c.xy
	e.yy = a.yy + 2*b.yy + c.yy
	e.bx = a.bx + 2*b.bx + c.bx
	e.by = a.by + 2*b.by + c.by
}

func lerp(a, b, share float32) float32 { return a + (b-a)*share }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
