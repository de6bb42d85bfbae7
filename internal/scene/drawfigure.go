package scene

import (
	"cmp"
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// drawShadow darkens the floor where the trunk and legs block the main light.
func (v *View) drawShadow(s *skeleton) {
	light := v.scene.light
	drop := func(p r3.Vec) r3.Vec { return along(p, light, -p.Y/light.Y) }
	v.drawStreak(drop(s.pelvis.at), drop(s.head.at), 0.27)
	for i := range 2 {
		v.drawStreak(drop(s.ankle[i]), drop(s.hip[i]), 0.15)
	}
}

// drawStreak draws a soft shadow about a line on the floor.
func (v *View) drawStreak(from, to r3.Vec, radius float64) {
	middle, half := facing(between(from, to, 0.5), bearing(from, to)), floorDistance(from, to)/2
	covered := v.lens.cover(middle, vec(radius, 0, half+radius))
	for y := covered.Min.Y; y < covered.Max.Y; y++ {
		// A row of pixels meets the floor at one depth, along a straight line.
		ray := v.lens.ray(covered.Min.X, y)
		depth := -v.lens.at.Y / (ray.Y*v.lens.y.Y + v.lens.z.Y)
		first := middle.local(v.lens.point(ray.X*depth, ray.Y*depth, depth))
		step := r3.Scale(depth/v.lens.focal, middle.direction(v.lens.x))
		for x := covered.Min.X; x < covered.Max.X; x++ {
			p, at := along(first, step, float64(x-covered.Min.X)), y*v.frame.YStride+x
			beyond := p.Z - clamp(p.Z, -half, half)
			if within := 1 - (p.X*p.X+beyond*beyond)/(radius*radius); within > 0 && float64(v.roomDepth[at]) > 0.98*depth {
				v.frame.Y[at] = min(v.frame.Y[at], uint8(float64(v.room.Y[at])*(1-v.scene.shadows*within)))
			}
		}
	}
}

// drawParts draws a figure, and returns the pixels that it may have touched.
func (v *View) drawParts(parts []part, id uint8) image.Rectangle {
	for i := range parts {
		p := &parts[i]
		p.from, p.to, p.thinAxis = v.lens.local(p.from), v.lens.local(p.to), v.lens.direction(p.thinAxis)
	}
	// Far parts go first, so that soft edges blend with what is really behind them.
	slices.SortFunc(parts, func(a, b part) int { return cmp.Compare(b.from.Z+b.to.Z, a.from.Z+a.to.Z) })
	var area image.Rectangle
	for i := range parts {
		area = area.Union(v.drawPart(&parts[i], id))
	}
	return area
}

func (v *View) drawPart(p *part, id uint8) image.Rectangle {
	radius, near := max(p.start, p.end), min(p.from.Z, p.to.Z)
	if near-radius < nearPlane {
		return image.Rectangle{}
	}
	x0, y0 := v.lens.project(p.from)
	x1, y1 := v.lens.project(p.to)
	// Off the axis, a sphere's outline is stretched.
	reach := 1 + v.lens.focal*radius/(near-radius)*max(r3.Norm(p.from)/p.from.Z, r3.Norm(p.to)/p.to.Z)
	area := image.Rect(int(min(x0, x1)-reach), int(min(y0, y1)-reach), int(max(x0, x1)+reach)+1, int(max(y0, y1)+reach)+1).Intersect(v.lens.area)
	c := newCapsule(p, 1/v.lens.focal)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		// Only the stretch of the axis within reach of this row matters.
		a, b := x0, x1
		if rise := y1 - y0; math.Abs(rise) > 1 {
			a = mix(x0, x1, clamp((float64(y)-reach-y0)/rise, 0, 1))
			b = mix(x0, x1, clamp((float64(y)+reach-y0)/rise, 0, 1))
		}
		for x, end := max(int(min(a, b)-reach), area.Min.X), min(int(max(a, b)+reach)+1, area.Max.X); x < end; x++ {
			v.drawPixel(&c, x, y, id)
		}
	}
	return area
}

// A capsule is a part made ready for rays, in a space stretched to make it round.
type capsule struct {
	*part
	origin, axis r3.Vec
	length       float64
	pixel        float64 // a pixel's width at depth 1
}

func (p *part) stretch(v r3.Vec) r3.Vec {
	return along(v, p.thinAxis, p.thinning*r3.Dot(v, p.thinAxis))
}

func newCapsule(p *part, pixel float64) capsule {
	span := p.stretch(r3.Sub(p.to, p.from))
	length := r3.Norm(span) + 1e-9
	return capsule{p, p.stretch(p.from), r3.Scale(1/length, span), length, pixel}
}

// drawPixel treats the capsule as the sphere, among those along its axis, that the ray meets first.
func (v *View) drawPixel(c *capsule, x, y int, id uint8) {
	ray := c.stretch(v.lens.ray(x, y))
	per := 1 / math.Sqrt(r3.Norm2(ray))
	ray = r3.Scale(per, ray)
	cos, ahead := r3.Dot(ray, c.axis), r3.Dot(ray, c.origin)
	sin2 := 1.0001 - cos*cos
	closest := (cos*ahead - r3.Dot(c.axis, c.origin)) / sin2
	sphere := func(position float64) (centre r3.Vec, radius, distance, miss2 float64) {
		position = clamp(position, 0, c.length)
		centre, distance = along(c.origin, c.axis, position), ahead+position*cos
		return centre, mix(c.start, c.end, position/c.length), distance, r3.Norm2(centre) - distance*distance
	}
	centre, radius, _, miss2 := sphere(closest)
	soft := c.pixel * centre.Z
	if edge := radius + soft/2; miss2 > edge*edge {
		return
	}
	cover := clamp(0.5+(radius-math.Sqrt(math.Abs(miss2)))/soft, 0, 1)
	position := closest - cos*math.Sqrt(clamp(radius*radius-miss2, 0, 1)/sin2)
	centre, radius, distance, miss2 := sphere(position)
	distance -= math.Sqrt(clamp(radius*radius-miss2, 0, 1))
	at, depth := y*v.frame.YStride+x, float32(distance*per)
	if depth > v.depth[at] {
		return
	}
	normal := r3.Scale(1/radius, along(r3.Scale(-1, centre), ray, distance))
	light := 0.68 + 0.3*r3.Dot(normal, v.light) - 0.2*r3.Dot(normal, ray)
	// Creases give cloth a texture that moves with it.
	crease := position*17 + 1.3*normal.X
	light += 0.16 * (math.Abs(crease-math.Floor(crease)-0.5) - 0.25)
	if int(position*22+100)&1 == 0 {
		light *= 1 - c.stripes
	}
	luma, cb, cr := c.colour.lit(light).bytes()
	blend := func(under *uint8, over uint8) { *under = uint8(mix(float64(*under), float64(over), cover) + 0.5) }
	blend(&v.frame.Y[at], luma)
	if x&y&1 == 1 {
		chroma := y/2*v.frame.CStride + x/2
		blend(&v.frame.Cb[chroma], cb)
		blend(&v.frame.Cr[chroma], cr)
	}
	if cover >= 0.5 {
		v.depth[at], v.owner[at] = depth, id
	}
}
