package bed

import (
	"math"
	"slices"

	"watchd/detect"
)

const (
	// Shares of a box that are bed: enough for someone who rests there to be in one, and for someone who sits there.
	someBed, mostlyBed = 0.25, 0.5
	// leastBed is the share of the picture from which the map has a bed.
	leastBed = 0.04
	// feetOff is how much less of the bottom of a box is bed once the legs hang over the edge.
	feetOff = 0.18
	// shifted is how far aside, in body sizes, someone has moved who sits on an edge behind which their legs are hidden.
	shifted = 0.35
)

// bottom returns the lowest fifth of a box.
func bottom(b detect.Box) detect.Box {
	return detect.Box{X: b.X, Y: b.Y + 0.8*b.H, W: b.W, H: 0.2 * b.H}
}

// onEdge tells sitting on the edge from sitting up in bed, as to read or drink.
func (m *Monitor) onEdge(b *Bed, p *person) bool {
	if p.lies {
		return false
	}
	x, _ := p.box.Centre()
	layX, _ := b.Place.Centre()
	return m.share(bottom(p.box)) < m.share(bottom(b.Place))-feetOff || math.Abs(x-layX) > shifted*max(b.Place.W, p.box.W, p.box.H/m.aspect)
}

// share returns how much of a box shows a bed, by a rest zone or else by the map.
func (m *Monitor) share(box detect.Box) float64 {
	const side = 4 // points are tried on a grid
	inside := 0
	for i := 0; i < side*side && len(m.Zones) > 0; i++ {
		at := detect.Point{box.X + box.W*(float64(i%side)+0.5)/side, box.Y + box.H*(float64(i/side)+0.5)/side}
		if slices.ContainsFunc(m.Zones, func(z detect.Polygon) bool { return z.Contains(at) }) {
			inside++
		}
	}
	return max(float64(inside)/(side*side), m.room.Share(box, detect.Bed))
}

// isBed reports whether someone who rests in a box is in a bed, and not on a sofa. Without a map nothing tells them apart.
func (m *Monitor) isBed(box detect.Box) bool {
	return m.room == nil || m.share(box) >= someBed && m.room.Share(box, detect.Sofa) <= max(m.room.Share(box, detect.Bed), someBed)
}

func (m *Monitor) hasBed() bool {
	return m.room.Share(detect.Box{W: 1, H: 1}, detect.Bed) >= leastBed || m.room == nil && len(m.Zones) > 0
}
