package scene

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

const degree = math.Pi / 180

// axes is a place and an orientation: x to the right, y up and z forward.
type axes struct{ at, x, y, z r3.Vec }

func vec(x, y, z float64) r3.Vec { return r3.Vec{X: x, Y: y, Z: z} }

// facing returns level axes at a place.
func facing(at r3.Vec, heading float64) axes {
	return axes{at, vec(1, 0, 0), vec(0, 1, 0), vec(0, 0, 1)}.yaw(heading)
}

// along returns the point that lies a multiple of step away from a start.
func along(start, step r3.Vec, times float64) r3.Vec { return r3.Add(start, r3.Scale(times, step)) }

func between(a, b r3.Vec, share float64) r3.Vec { return along(a, r3.Sub(b, a), share) }

// point turns local coordinates into a place in the room.
func (a axes) point(x, y, z float64) r3.Vec {
	return along(along(along(a.at, a.x, x), a.y, y), a.z, z)
}

// direction expresses a direction of the room in local coordinates.
func (a axes) direction(v r3.Vec) r3.Vec {
	return vec(r3.Dot(v, a.x), r3.Dot(v, a.y), r3.Dot(v, a.z))
}

// local is the inverse of point.
func (a axes) local(p r3.Vec) r3.Vec { return a.direction(r3.Sub(p, a.at)) }

func (a axes) move(x, y, z float64) axes { a.at = a.point(x, y, z); return a }

// yaw turns forward toward the right.
func (a axes) yaw(angle float64) axes { a.z, a.x = turn(a.z, a.x, angle); return a }

// pitch turns up toward forward.
func (a axes) pitch(angle float64) axes { a.y, a.z = turn(a.y, a.z, angle); return a }

// roll turns right toward up.
func (a axes) roll(angle float64) axes { a.x, a.y = turn(a.x, a.y, angle); return a }

func turn(u, v r3.Vec, angle float64) (r3.Vec, r3.Vec) {
	sin, cos := math.Sincos(angle * degree)
	return along(r3.Scale(cos, u), v, sin), along(r3.Scale(cos, v), u, -sin)
}

// bearing returns the heading that leads from one place to another.
func bearing(from, to r3.Vec) float64 { return math.Atan2(to.X-from.X, to.Z-from.Z) / degree }

// floorDistance ignores height.
func floorDistance(a, b r3.Vec) float64 { return math.Hypot(a.X-b.X, a.Z-b.Z) }

func clamp(v, low, high float64) float64 {
	if v < low {
		return low
	}
	if v > high {
		return high
	}
	return v
}

func mix(a, b, share float64) float64 { return a + (b-a)*share }
