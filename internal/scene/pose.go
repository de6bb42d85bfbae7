package scene

import "math"

// A pose holds every joint angle, and a few heights.
//
// The pelvis stays level while a figure is on its feet, knees or seat. To lie down it tilts
// toward the heading, and spin says which side goes down: 0 the front, 180 the back.
type pose [joints]float64

const (
	tilt  = iota
	spin  // about the body's long axis
	lean  // trunk forward
	sway  // trunk sideways
	twist // shoulders against hips
	nod   // head forward
	look  // head sideways
	lift  // metres of air under the feet
	seat  // height in metres of the furniture that carries the pelvis

	// Each limb joint has two entries: left, then right.
	hipL, hipR           = 9, 10  // thigh forward
	spreadL, spreadR     = 11, 12 // thigh outward
	kneeL, kneeR         = 13, 14
	ankleL, ankleR       = 15, 16 // toes down
	shoulderL, shoulderR = 17, 18 // arm forward
	raiseL, raiseR       = 19, 20 // arm outward
	rotateL, rotateR     = 21, 22 // forearm outward
	elbowL, elbowR       = 23, 24
	joints               = 25
)

// both sets a limb joint on both sides.
func (p pose) both(left int, angle float64) pose {
	p[left], p[left+1] = angle, angle
	return p
}

func (p pose) with(joint int, value float64) pose { p[joint] = value; return p }

// legs sets both legs, with the feet flat.
func (p pose) legs(hip, knee float64) pose {
	return p.both(hipL, hip).both(kneeL, knee).both(ankleL, hip-knee)
}

func (p pose) arms(shoulder, raise, rotate, elbow float64) pose {
	return p.arm(0, shoulder, raise, rotate, elbow).arm(1, shoulder, raise, rotate, elbow)
}

func (p pose) arm(side int, shoulder, raise, rotate, elbow float64) pose {
	p[shoulderL+side], p[raiseL+side], p[rotateL+side], p[elbowL+side] = shoulder, raise, rotate, elbow
	return p
}

func (p pose) toward(q pose, share float64) pose {
	for i := range p {
		p[i] = mix(p[i], q[i], share)
	}
	return p
}

// fidget adds the small, slow movements of someone at rest.
func (p pose) fidget(t, amount float64) pose {
	for i, joint := range [...]int{lean, sway, twist, nod, look, look, look, elbowL, elbowR, elbowR, raiseL, shoulderR} {
		p[joint] += amount * math.Sin(t*(0.6+0.13*float64(i))+float64(i*i))
	}
	return p
}

// An easing maps the share of a move's time to the share of its way.
type easing func(float64) float64

func smooth(u float64) float64 { u = clamp(u, 0, 1); return u * u * (3 - 2*u) }

func steady(u float64) float64 { return u }

// dropping starts from rest and speeds up, as under gravity.
func dropping(u float64) float64 { return u * u }

// toppling is dropping for a body that already moves.
func toppling(u float64) float64 { return u * (0.45 + 0.55*u) }

func braking(u float64) float64 { return u * (2 - u) }

// cycle is a sine wave of period 1.
func cycle(turns float64) float64 { return math.Sin(2 * math.Pi * turns) }
