package flow

const (
	momentChannels = 12
	// summaryChannels describe one energy.
	summaryChannels = zoneChannels + momentChannels
	// motionChannels are the summaries of this row, of the last seconds, and their peaks; then the levels.
	motionChannels = 3*summaryChannels + levelChannels

	// briskSpeed, in body sizes a second, is where a cell's weight is half of its most. A fast
	// hand then does not drown a slow body, nor a wrong match a right one.
	briskSpeed = 0.25
	// stillSpeed is the mean weight over the crop under which shares fade to 0 and do not amplify noise.
	stillSpeed = 0.005
)

// motion says where in the crop things move and which way, now and over the last seconds.
// A window is too short to hold most actions whole; these channels carry what came before.
type motion struct {
	recent energy
	peaks  [summaryChannels]float32
}

func (m *motion) describe(dst []float32, s *sighting) {
	now := measureEnergy(&s.field)
	for i := range now.zones {
		remember(m.recent.zones[i][:], now.zones[i][:], meanRate, s.rows)
	}
	remember(m.recent.moments[:], now.moments[:], meanRate, s.rows)

	present, recent := dst[:summaryChannels], dst[summaryChannels:][:summaryChannels]
	now.writeAmounts(present)
	m.recent.writeShares(recent)
	for j, v := range present {
		m.peaks[j] = fade(m.peaks[j], positive(v))
	}
	copy(dst[2*summaryChannels:], m.peaks[:])
	writeLevels(dst[3*summaryChannels:], recent)
}

// energy holds plain sums over the cells, so that the energies of several rows can be averaged.
type energy struct {
	zones   zoneSums // upward, downward, sideways, and any way
	moments [12]float32
}

func measureEnergy(f *field) (e energy) {
	var wx, wy, wxx, wyy, su, sv, wu, wv, xu, yv, yu, xv float32
	for row, y := range offset {
		for column, x := range offset {
			c, zone := &f[row*grid+column], &e.zones[zoneOf[row*grid+column]]
			k := c.moving / (1 + c.moving*c.speed/briskSpeed)
			u, v, w := k*c.u, k*c.v, k*c.speed
			zone[0] += positive(-v)
			zone[1] += positive(v)
			zone[2] += abs(u)
			zone[3] += w
			wx, wy, wxx, wyy = wx+w*x, wy+w*y, wxx+w*x*x, wyy+w*y*y
			su, sv, wu, wv = su+u, sv+v, wu+w*abs(c.u), wv+w*abs(c.v)
			xu, yv, yu, xv = xu+x*u, yv+y*v, yu+y*u, xv+x*v
		}
	}
	e.zones.pool()
	e.moments = [...]float32{wx, wy, wxx, wyy, su, sv, wu, wv, xu, yv, yu, xv}
	return e
}

func (e *energy) total() float32 { return e.zones.whole()[3] + stillSpeed*cells }

// writeAmounts gives each zone's flow in three directions, and its share of all the flow.
func (e *energy) writeAmounts(dst []float32) {
	for i, z := range e.zones {
		dst[4*i], dst[4*i+1], dst[4*i+2], dst[4*i+3] = sqrt(z[0]/cells), sqrt(z[1]/cells), sqrt(z[2]/cells), sqrt(z[3]/e.total())
	}
	e.writeMoments(dst[zoneChannels:])
}

// writeShares gives each zone's share of all the flow in three directions, and its amount.
func (e *energy) writeShares(dst []float32) {
	total := e.total()
	for i, z := range e.zones {
		dst[4*i], dst[4*i+1], dst[4*i+2], dst[4*i+3] = sqrt(z[0]/total), sqrt(z[1]/total), sqrt(z[2]/total), sqrt(sqrt(z[3]/cells))
	}
	e.writeMoments(dst[zoneChannels:])
}

func (e *energy) writeMoments(dst []float32) {
	m, total := e.moments, e.total()
	for i := range m {
		m[i] /= total
	}
	x, y, u, v := m[0], m[1], m[4], m[5]
	*(*[momentChannels]float32)(dst) = [...]float32{
		abs(x), y, // where the motion is,
		sqrt(positive(m[2] - x*x)), sqrt(positive(m[3] - y*y)), // how wide and tall,
		abs(u), v, // how much of it goes one way,
		sqrt(m[6]), sqrt(m[7]), // how fast,
		m[8] - x*u, m[9] - y*v, // how it stretches,
		abs(m[10] - y*u), abs(m[11] - x*v), // and how it turns
	}
}
