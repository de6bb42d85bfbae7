package scene

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"watchd/detect"
)

// The lengths in this file are those of an adult of modelHeight, scaled to each figure.
const (
	modelHeight = 1.75
	thighLength = 0.43
	shinLength  = 0.42
	seatDepth   = 0.1 // from the hip joints down to what they sit or lie on
)

// A body is a figure's build and clothes.
type body struct {
	height                         float64
	girth                          float64 // 1 is average
	skin, hair, top, bottom, shoes colour
	longHair, shortSleeves, shorts bool
	skirt                          bool
	stripes                        float64 // contrast of the bands on the top, from 0 to 1
}

func (b *body) scale() float64 { return b.height / modelHeight }

// A skeleton is a posed body, in the room's coordinates. Limbs are left, then right.
type skeleton struct {
	pelvis, waist, chest, head   axes
	hip, knee, ankle, toe        [2]r3.Vec
	shoulder, elbow, wrist, hand [2]r3.Vec
}

// skeleton poses the body about a pelvis.
func (b *body) skeleton(p pose, pelvis r3.Vec, heading float64) skeleton {
	k := b.scale()
	var s skeleton
	s.pelvis = facing(pelvis, heading).pitch(p[tilt]).yaw(p[spin])
	s.waist = s.pelvis.pitch(p[lean]*0.8).roll(p[sway]*0.6).move(0, 0.19*k, 0)
	s.chest = s.waist.pitch(p[lean]*0.27).roll(p[sway]*0.5).yaw(p[twist]).move(0, 0.31*k, 0)
	s.head = s.chest.move(0, 0.08*k, 0).pitch(p[nod]).yaw(p[look]).move(0, 0.125*k, 0.015*k)
	for i, side := range [2]float64{-1, 1} {
		hip := s.pelvis.move(side*0.085*k*b.girth, 0, 0).pitch(-p[hipL+i]).roll(side * p[spreadL+i])
		knee := hip.move(0, -thighLength*k, 0).pitch(p[kneeL+i])
		ankle := knee.move(0, -shinLength*k, 0).pitch(p[ankleL+i]).yaw(side * 8)
		s.hip[i], s.knee[i], s.ankle[i], s.toe[i] = hip.at, knee.at, ankle.at, ankle.point(0, -0.04*k, 0.16*k)

		shoulder := s.chest.move(side*k*(0.08+0.09*b.girth), -0.035*k, 0).
			pitch(-p[shoulderL+i]).roll(side * p[raiseL+i]).yaw(side * p[rotateL+i])
		elbow := shoulder.move(0, -0.29*k, 0).pitch(-p[elbowL+i])
		s.shoulder[i], s.elbow[i] = shoulder.at, elbow.at
		s.wrist[i], s.hand[i] = elbow.point(0, -0.26*k, 0), elbow.point(0, -0.37*k, 0.01*k)
	}
	return s
}

// feet returns where the ankles are, on the floor, relative to the pelvis.
func (b *body) feet(p pose, heading float64) r3.Vec {
	s := b.skeleton(p, r3.Vec{}, heading)
	middle := between(s.ankle[0], s.ankle[1], 0.5)
	return vec(middle.X, 0, middle.Z)
}

// settle lowers a posed body until it rests on the floor or on its seat. The legs carry it unless
// it lies; then the trunk does, and the limbs give way to the surface.
func (b *body) settle(at stance) skeleton {
	k, p := b.scale(), at.pose
	s := b.skeleton(p, r3.Vec{}, at.heading)
	lying := smooth((p[tilt] - 62) / 26)
	onLegs := 0.0
	for i := range 2 {
		onLegs = max(onLegs, 0.06*k-s.knee[i].Y, 0.075*k-s.ankle[i].Y, 0.035*k-s.toe[i].Y)
	}
	onTrunk := k * b.girth * (seatDepth + 0.06*math.Abs(s.pelvis.x.Y))
	height := max(onLegs*(1-lying), p[seat]+onTrunk) + p[lift]
	s = b.skeleton(p, vec(at.place.X, height, at.place.Z), at.heading)

	surface := p[seat] * lying
	for _, pair := range [...]*[2]r3.Vec{&s.knee, &s.ankle, &s.toe, &s.shoulder, &s.elbow, &s.wrist, &s.hand} {
		for i := range pair {
			pair[i].Y = max(pair[i].Y, surface+0.035*k)
		}
	}
	s.chest.at.Y = max(s.chest.at.Y, surface+0.11*k)
	s.head.at.Y = max(s.head.at.Y, surface+0.1*k)
	return s
}

// posture names a pose as an onlooker would.
func (b *body) posture(p pose, s *skeleton) detect.Posture {
	slope := math.Acos(clamp(r3.Unit(r3.Sub(s.chest.at, s.pelvis.at)).Y, -1, 1)) / degree
	clearance := (s.pelvis.at.Y - p[seat]) / b.scale()
	switch {
	case slope > 58 && p[tilt] > 45:
		return detect.Lying
	case clearance < 0.2:
		return detect.Sitting
	case slope > 35 || s.pelvis.at.Y < 0.7*b.scale():
		return detect.Bent
	}
	return detect.Upright
}

// A part is a tapered capsule, which may be flattened.
type part struct {
	from, to   r3.Vec
	start, end float64 // radii
	colour     colour
	thinAxis   r3.Vec
	thinning   float64 // width over thickness, less one
	stripes    float64
}

// flesh appends the parts that cover a skeleton.
func (b *body) flesh(parts []part, s *skeleton) []part {
	k := b.scale()
	g := k * b.girth
	add := func(from, to r3.Vec, start, end float64, c colour) {
		parts = append(parts, part{from: from, to: to, start: start, end: end, colour: c})
	}
	trunk := func(from, to r3.Vec, start, end float64, c colour, front r3.Vec, stripes float64) {
		parts = append(parts, part{from, to, start, end, c, front, 0.45, stripes})
	}
	trunk(s.pelvis.point(0, 0.03*k, 0), between(s.pelvis.at, s.waist.at, 0.4), 0.165*g, 0.15*g, b.bottom, s.waist.z, 0)
	trunk(s.waist.point(0, -0.03*k, 0), s.chest.point(0, -0.115*k, 0), 0.16*g*(0.6+0.4*b.girth), 0.17*g, b.top, s.chest.z, b.stripes)
	add(s.chest.at, s.head.point(0, -0.04*k, -0.015*k), 0.052*k, 0.046*k, b.skin)
	add(s.head.point(0, 0.015*k, 0), s.head.point(0, -0.05*k, 0.025*k), 0.082*k, 0.06*k, b.skin)
	nape := -0.015
	if b.longHair {
		nape = -0.13
	}
	add(s.head.point(0, 0.034*k, -0.012*k), s.head.point(0, nape*k, -0.04*k), 0.087*k, 0.068*k, b.hair)
	if b.skirt {
		hem := between(s.knee[0], s.knee[1], 0.5)
		trunk(s.pelvis.at, between(s.pelvis.at, hem, 0.6), 0.165*g, 0.2*g, b.bottom, s.pelvis.z, 0)
	}
	forearm, shin := b.top, b.bottom
	if b.shortSleeves {
		forearm = b.skin
	}
	if b.shorts || b.skirt {
		shin = b.skin
	}
	for i := range 2 {
		add(s.hip[i], s.knee[i], 0.09*g, 0.06*g, b.bottom)
		add(s.knee[i], s.ankle[i], 0.058*g, 0.042*g, shin)
		add(between(s.ankle[i], s.toe[i], -0.08), s.toe[i], 0.052*k, 0.036*k, b.shoes)
		add(s.chest.at, s.shoulder[i], 0.06*g, 0.054*g, b.top)
		add(s.shoulder[i], s.elbow[i], 0.054*g, 0.043*g, b.top)
		add(s.elbow[i], s.wrist[i], 0.041*g, 0.03*g, forearm)
		add(between(s.wrist[i], s.hand[i], 0.3), s.hand[i], 0.032*k, 0.026*k, b.skin)
	}
	return parts
}

// stateOf says what carries a posed body.
func stateOf(posture detect.Posture, onFurniture bool, s *skeleton) detect.State {
	const kneeling = 0.14 // metres from the floor to a knee that rests on it
	switch {
	case onFurniture && posture == detect.Lying:
		return detect.Resting
	case onFurniture:
		return detect.Seated
	case posture == detect.Lying, posture == detect.Sitting, min(s.knee[0].Y, s.knee[1].Y) < kneeling:
		return detect.OnFloor
	}
	return detect.OnFeet
}
