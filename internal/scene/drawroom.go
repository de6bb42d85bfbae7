package scene

import (
	"image"
	"math"

	"watchd/detect"

	"gonum.org/v1/gonum/spatial/r3"
)

// floorLevel is the height in metres up to which a surface counts as floor, and takes shadows.
const floorLevel = 0.02

// drawRoom casts a ray from each pixel to the nearest block.
func (v *View) drawRoom() {
	area, width := v.lens.area, v.frame.YStride
	v.room = image.NewYCbCr(area, image.YCbCrSubsampleRatio420)
	v.roomDepth = make([]float32, len(v.depth))
	nearest := make([]*block, len(v.depth))
	for i := range v.scene.blocks {
		b := &v.scene.blocks[i]
		// The block's own axes, as the camera sees them.
		seen := axes{v.lens.local(b.centre.at), v.lens.direction(b.centre.x), v.lens.direction(b.centre.y), v.lens.direction(b.centre.z)}
		eye, covered := seen.local(r3.Vec{}), v.lens.cover(b.centre, b.half)
		for y := covered.Min.Y; y < covered.Max.Y; y++ {
			for x := covered.Min.X; x < covered.Max.X; x++ {
				at := y*width + x
				if depth, ok := b.hit(eye, seen.direction(v.lens.ray(x, y))); ok && (nearest[at] == nil || depth < v.roomDepth[at]) {
					nearest[at], v.roomDepth[at] = b, depth
				}
			}
		}
	}
	v.surfaces = make([]detect.Surface, len(nearest))
	colours := make([]colour, len(nearest))
	for at, b := range nearest {
		if b != nil {
			place := v.roomPoint(at%width, at/width)
			if colours[at], v.surfaces[at] = v.scene.shade(b, place), b.surface; place.Y < floorLevel {
				v.surfaces[at] = detect.Floor
			}
		}
	}
	// A slight blur stands in for the optics, and hides the steps along edges.
	for at, c := range colours {
		x, y := at%width, at/width
		if image.Pt(x, y).In(area.Inset(1)) {
			c = c.lit(4).plus(colours[at-1]).plus(colours[at+1]).plus(colours[at-width]).plus(colours[at+width]).lit(1.0 / 8)
		}
		chroma := v.room.COffset(x, y)
		v.room.Y[at], v.room.Cb[chroma], v.room.Cr[chroma] = c.bytes()
	}
}

// roomPoint returns the place in the empty room that a pixel shows.
func (v *View) roomPoint(x, y int) r3.Vec {
	p := r3.Scale(float64(v.roomDepth[y*v.frame.YStride+x]), v.lens.ray(x, y))
	return v.lens.point(p.X, p.Y, p.Z)
}

// hit returns the depth at which a ray, in the block's coordinates, enters it.
func (b *block) hit(eye, ray r3.Vec) (float32, bool) {
	enter, leave := math.Inf(-1), math.Inf(1)
	for _, slab := range [3][3]float64{{eye.X, ray.X, b.half.X}, {eye.Y, ray.Y, b.half.Y}, {eye.Z, ray.Z, b.half.Z}} {
		per := 1 / slab[1]
		middle, reach := -slab[0]*per, math.Abs(slab[2]*per)
		if middle-reach > enter {
			enter = middle - reach
		}
		if middle+reach < leave {
			leave = middle + reach
		}
	}
	return float32(enter), enter > nearPlane && enter < leave
}

// shade returns the colour of a place on a block.
func (s *Scene) shade(b *block, place r3.Vec) colour {
	p := b.centre.local(place)
	gap := vec(b.half.X-math.Abs(p.X), b.half.Y-math.Abs(p.Y), b.half.Z-math.Abs(p.Z))
	light := b.centre.direction(s.light)
	u, v, lit := p.X, p.Y, light.Z*math.Copysign(1, p.Z)
	if gap.Y < gap.X && gap.Y < gap.Z {
		v, lit = p.Z, light.Y*math.Copysign(1, p.Y)
	} else if gap.X < gap.Z {
		u, lit = p.Z, light.X*math.Copysign(1, p.X)
	}
	// Light pools about the middle of the room.
	brightness := (0.82 + 0.2*lit) * (0.8 + 0.25/(1+0.04*(place.X*place.X+place.Z*place.Z)))
	if place.Y < floorLevel {
		brightness *= 1 - s.shadows*1.6*s.shelter(place)
	}
	return b.paint.at(u, v).lit(brightness)
}

// shelter is how much a place on the floor is under or beside furniture, from 0 to 1.
func (s *Scene) shelter(place r3.Vec) float64 {
	const reach = 0.25
	nearest := reach
	for i := range s.blocks {
		b := &s.blocks[i]
		if height := b.centre.at.Y; height < floorLevel || height > 1 || b.half.X+b.half.Z < 0.1 {
			continue
		}
		dx, dz := place.X-b.centre.at.X, place.Z-b.centre.at.Z
		across := math.Abs(dx*b.centre.x.X+dz*b.centre.x.Z) - b.half.X
		deep := math.Abs(dx*b.centre.z.X+dz*b.centre.z.Z) - b.half.Z
		if across < nearest && deep < nearest {
			nearest = max(across, deep)
		}
	}
	return smooth((reach - nearest) / (1.5 * reach))
}
