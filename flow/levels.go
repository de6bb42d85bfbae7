package flow

const (
	levelSteps    = 4
	levelChannels = levelSteps * (zones - smallZones + len(momentScales))
)

// scale places a quantity's steps, over the range that real movement gives it.
type scale struct{ lowest, step float32 }

var (
	amountScale  = scale{0.1, 0.11}
	momentScales = [...]scale{{0, 0.04}, {-0.2, 0.12}, {0.04, 0.04}, {0.05, 0.06}, {0, 0.25}, {-0.6, 0.4}, {0.2, 0.2}}
)

// writeLevels says how near the main quantities of a summary are to each of a few steps.
// A learner is linear: without these, it could not single out a middling amount of motion.
func writeLevels(dst, summary []float32) {
	for zone := smallZones; zone < zones; zone++ {
		dst = amountScale.write(dst, summary[4*zone+3])
	}
	for i, s := range momentScales {
		dst = s.write(dst, summary[zoneChannels+i])
	}
}

// write returns the rest of dst.
func (s scale) write(dst []float32, value float32) []float32 {
	for k := range levelSteps {
		distance := (value-s.lowest)/s.step - float32(k)
		bell := 1 / (1 + distance*distance/2)
		dst[k] = bell * bell
	}
	return dst[levelSteps:]
}
