package capture

import "fmt"

// MostAspect is the widest or tallest shape that a View may give a picture. Panoramic cameras stay under it.
const MostAspect = 5

// viewer gives packets a format that carries a View, so that it holds for whoever decodes them.
type viewer struct {
	view         View
	from, viewed *Format
}

func newViewer(view View) (viewer, error) {
	if shaped := view.Aspect == 0 || within(view.Aspect, MostAspect); !shaped || view.Rotate%90 != 0 {
		return viewer{}, fmt.Errorf("a view turns by quarters, and has an aspect from 1:%d to %[1]d:1", MostAspect)
	}
	return viewer{view: view}, nil
}

func (v *viewer) apply(p *Packet) {
	if p.Format != v.from {
		v.from, v.viewed = p.Format, p.Format.Viewed(v.view)
	}
	p.Format = v.viewed
}
