package detect

import "math"

// In body sizes and seconds, so that they hold at any distance and frame rate.
const (
	boxError     = 0.035 // the error of a sure detection's centre
	acceleration = 0.3   // how much speed wanders in a second
	tumbling     = 5     // and how many times more for someone who is not upright
	walkingDepth = 0.4   // the speed up or down the picture that walking stays under
	firstSpeed   = 0.8   // how fast someone just seen may be going
	slowing      = 6     // the time in which an unseen person is taken to come to rest
	striding     = 0.1   // and longer by this for the width of someone upright
	resizing     = 0.07  // the time in which the box takes on a new shape
)

// motion is a constant-velocity Kalman filter on a box's centre. Both axes have the same
// noise, so they share one covariance.
type motion struct {
	box                      Box
	vx, vy                   float64 // pixels a second
	position, cross, varying float64 // the variance of position, its covariance with speed, and that of speed
}

func motionAt(box Box) motion {
	return motion{box: box, position: boxError * boxError, varying: firstSpeed * firstSpeed}
}

func (m *motion) predict(dt float64, seen bool, upright float64) {
	if !seen {
		keep := math.Exp(-dt / slowing)
		m.vx, m.vy = m.vx*keep, m.vy*keep
		if math.Abs(m.vy) > walkingDepth*m.box.Size() { // nobody goes on falling
			m.vy /= 2
		}
	}
	m.box.X, m.box.Y = m.box.X+m.vx*dt, m.box.Y+m.vy*dt
	wander := acceleration * (1 + tumbling*(1-upright)*(1-upright))
	q := wander * wander * dt
	m.position += dt*(2*m.cross+dt*m.varying) + q*dt*dt/3
	m.cross += dt*m.varying + q*dt/2
	m.varying += q
}

// correct takes in a detection, dt after the last frame. Trust is from 0 to 1, and so is
// upright: a walker's width swings with each stride, and is followed more slowly.
func (m *motion) correct(box Box, trust, dt, upright float64) {
	x, y := m.box.Centre()
	seenX, seenY := box.Centre()
	noise := boxError / trust
	total := m.position + noise*noise
	gain, speedGain := m.position/total, m.cross/total
	m.vx, m.vy = m.vx+speedGain*(seenX-x), m.vy+speedGain*(seenY-y)
	m.position, m.cross, m.varying = (1-gain)*m.position, (1-gain)*m.cross, m.varying-speedGain*m.cross
	w := m.box.toward(box, trust*dt/(dt+resizing+upright*striding)).W
	h := m.box.toward(box, trust*dt/(dt+resizing)).H
	m.box = BoxAround(x+gain*(seenX-x), y+gain*(seenY-y), w, h)
}

// rest tells the filter that nothing under the box moved.
func (m *motion) rest() {
	m.vx, m.vy, m.cross = 0, 0, 0
	m.position, m.varying = min(m.position, boxError*boxError), min(m.varying, acceleration*acceleration/4)
}

// doubt is how far, in pixels, the person may be from the box.
func (m *motion) doubt() float64 { return min(math.Sqrt(m.position), 0.5) * m.box.Size() }
