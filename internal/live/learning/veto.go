package learning

import (
	"math"
	"slices"

	"watchd/flow"
	"watchd/recognize"
	"watchd/watch"
)

const (
	// A fall repeats one that was marked wrong from a likeness of sameMovement, if it ends within
	// samePlace, in body sizes. Other falls in the same place, by the same person, reached 0.52.
	sameMovement, samePlace = 0.6, 0.3
	// smoothRows of each window are added up, so that a repeat may be out of step by half a row.
	smoothRows = 2
)

// A fall marked wrong does not change the model. With so few true falls to hold it in
// place, an update that stopped one false alert would cost true ones that nobody could check.
// The camera instead remembers that very movement, and lets only its repeats pass in silence.

func (l *lesson) isFalseFall() bool { return l.Kind == kindWrong && l.Action == watch.Fall }

// veto takes the falls that repeat a false one out of a result. Down and up always stay.
func (c *Camera) veto(r *watch.Result) {
	r.Events = slices.DeleteFunc(r.Events, func(e watch.Event) bool {
		repeats := e.Action == watch.Fall && slices.ContainsFunc(c.all.current(), func(l *lesson) bool {
			return l.Camera == c.id && l.isFalseFall() && l.Box.Distance(e.Box) <= samePlace &&
				likeness(c.base.Load(), l.Takes[0].windows(), c.trails.of(e.Track)) >= sameMovement
		})
		if repeats {
			c.log.Info("no alert for a fall that repeats one marked wrong")
		}
		return repeats
	})
}

// likeness returns the highest correlation between a movement and any part of a trail.
func likeness(m *recognize.Model, movement, trail []flow.Window) float64 {
	best := 0.0
	a, b := standardised(m, movement, len(movement[0][0])), standardised(m, trail, len(movement[0][0]))
	// A repeat may raise its alert a little sooner, with the movement's end still to come.
	for start := 0; start+max(len(a)*3/4, fallWindows/2) <= len(b) && len(a) >= fallWindows/2; start++ {
		n := min(len(a), len(b)-start)
		best = max(best, correlation(a[:n], b[start:][:n]))
	}
	return best
}

// standardised keeps only the paper's channels. The rest are made to be alike in all falls.
func standardised(m *recognize.Model, windows []flow.Window, channels int) (out rows) {
	channels = min(channels, len(m.Mean), flow.PaperChannels)
	for _, w := range windows {
		mean := make([]float32, channels)
		for _, row := range w[flow.T-smoothRows:] {
			for j, v := range row[:channels] {
				mean[j] += min(max((v-m.Mean[j])*m.Scale[j], -4), 4)
			}
		}
		out = append(out, mean)
	}
	return out
}

// correlation takes each channel's mean away, which leaves how the person moved, and not who or where.
func correlation(a, b rows) float64 {
	var ab, aa, bb float64
	n := float64(len(a))
	for j := range a[0] {
		var sa, sb float64
		for t := range a {
			x, y := float64(a[t][j]), float64(b[t][j])
			sa, sb, ab, aa, bb = sa+x, sb+y, ab+x*y, aa+x*x, bb+y*y
		}
		ab, aa, bb = ab-sa*sb/n, aa-sa*sa/n, bb-sb*sb/n
	}
	return ab / math.Sqrt(aa*bb+1e-9)
}
