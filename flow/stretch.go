package flow

// Stretch moves the boxes that a ring remembers into a picture that is x times as wide and y times
// as high. The window stays. No flow is measured between pictures of different sizes.
func (r *Ring) Stretch(x, y float64) {
	r.seen = false
	for _, p := range r.parts {
		if b, ok := p.(*body); ok {
			for i, box := range b.past {
				b.past[i] = box.Stretched(x, y)
			}
			b.tallest *= y
		}
	}
}
