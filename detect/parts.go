package detect

import "slices"

// When two boxes are on one body.
const (
	mostlyWithin = 0.9  // the share of a box within another that keeps it from becoming a second person,
	wellWithin   = 0.8  // and that lets two tracks be joined
	upperArea    = 0.65 // an upper part has less than this share of the whole's area,
	upperReach   = 0.85 // and ends above this share of its height
	joinTime     = 0.6  // seconds for which a track must seem a part
	heirArea     = 0.2  // the share of the whole's area from which a part's older ID lives on
)

// doubles reports whether a box is mostly a part of someone who is seen on this frame, other than self.
func (t *Tracker) doubles(box Box, self *person) bool {
	for i := range t.people {
		p := &t.people[i]
		if p != self && p.doubted == 0 && (p.ID != 0 || self == nil) && box.Within(p.motion.box) > mostlyWithin {
			return true
		}
	}
	return false
}

// joinParts makes one of two tracks that have sat on one body for a while.
func (t *Tracker) joinParts(dt float64) {
	for i := range t.people {
		part := &t.people[i]
		j := slices.IndexFunc(t.people, func(whole person) bool { return part.partOf(&whole) })
		if j < 0 {
			part.contained = 0
		} else if part.matched || part.is(Lying) {
			if part.contained += dt; part.contained > joinTime {
				if whole := &t.people[j]; part.Box.Area() > heirArea*whole.Box.Area() {
					whole.ID = min(whole.ID, part.ID)
				}
				part.dismiss()
			}
		}
	}
}

// partOf reports whether a track seems to be on the same body as a larger one: on its upper part, or lying where it lies.
func (p *person) partOf(whole *person) bool {
	a, b := p.motion.box, whole.motion.box
	if !p.shown || !whole.shown || a.Area() >= b.Area() || a.Within(b) < wellWithin {
		return false
	}
	upper := whole.doubted == 0 && a.Area() < upperArea*b.Area() && a.Y+a.H < b.Y+upperReach*b.H
	return upper || p.is(Lying) && whole.is(Lying)
}

// findCover notes how much of each person is behind another: one whose feet are lower in the picture.
func (t *Tracker) findCover() {
	for i := range t.people {
		p := &t.people[i]
		p.Covered = 0
		for j := range t.people {
			other, box := &t.people[j], t.people[j].motion.box
			if j != i && other.shown && other.doubted == 0 && (p.doubted > 0 || box.Y+box.H > p.motion.box.Y+p.motion.box.H) {
				p.Covered = max(p.Covered, p.motion.box.Within(box))
			}
		}
	}
}
