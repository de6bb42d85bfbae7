package gait

import (
	"slices"

	"watchd/detect"
	"watchd/watch"
)

const (
	// In seconds: how long someone must have sat, the slowest rise that is measured, and how long after it they stand tallest.
	satTime, longestRise, tallTime = 3, 12, 1.5
	// leastGrowth is how many times taller someone is on their feet, where the rise can be seen at all.
	leastGrowth = 1.15
	// margin is the share of the growth, at each end, that is lost in the box's jitter.
	margin = 0.15
)

// riser times a rise from a seat by the height of the box.
type riser struct {
	heights        []height // since they sat down, but no older than longestRise
	satAt, stoodAt float64
}

type height struct{ at, pixels float64 }

// see returns the seconds that a rise took, once, or else 0.
func (r *riser) see(p *watch.Person, now float64) float64 {
	switch {
	case p.State == detect.Seated && !p.AtEdge:
		if len(r.heights) == 0 {
			r.satAt = now
		}
		r.stoodAt = now
	case p.State != detect.OnFeet || p.AtEdge || len(r.heights) == 0 || r.stoodAt-r.satAt < satTime:
		r.heights = r.heights[:0]
		return 0
	}
	if r.heights = append(r.heights, height{now, p.Box.H}); now-r.heights[0].at > longestRise {
		r.heights = slices.Delete(r.heights, 0, 1)
	}
	if now-r.stoodAt < tallTime {
		return 0
	}
	took := riseIn(r.heights)
	r.heights = r.heights[:0]
	return took
}

func riseIn(heights []height) float64 {
	const ends = 5 // frames whose median is the seated height, and the standing one
	if len(heights) < 2*ends {
		return 0
	}
	pixels := make([]float64, len(heights))
	for i, h := range heights {
		pixels[i] = h.pixels
	}
	low, high := Median(pixels[:ends]), Median(pixels[len(pixels)-ends:])
	if high < leastGrowth*low {
		return 0
	}
	end := slices.IndexFunc(pixels, func(h float64) bool { return h >= high-margin*(high-low) })
	for start := end - 1; start >= 0; start-- {
		if pixels[start] <= low+margin*(high-low) {
			return (heights[end].at - heights[start].at) / (1 - 2*margin)
		}
	}
	return 0
}
