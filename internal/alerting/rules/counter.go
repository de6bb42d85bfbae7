package rules

import (
	"maps"
	"slices"

	"watchd/internal/config"
	"watchd/internal/routine/days"
)

// counter counts who crosses each line, whether or not a rule is about it.
type counter struct {
	lines []config.Line
	holds map[*person][]hold // by line
}

func (c *counter) setLines(lines []config.Line) {
	if !slices.EqualFunc(c.lines, lines, func(a, b config.Line) bool { return slices.Equal(a.Points, b.Points) }) {
		c.holds = map[*person][]hold{}
	}
	c.lines = lines
}

func (c *counter) count(crossings []days.Crossing, people []*person) []days.Crossing {
	if len(c.lines) == 0 {
		return crossings
	}
	maps.DeleteFunc(c.holds, func(p *person, _ []hold) bool { return !slices.Contains(people, p) })
	for _, p := range people {
		if c.holds[p] == nil {
			c.holds[p] = make([]hold, len(c.lines))
		}
		for i, line := range c.lines {
			if h := &c.holds[p][i]; p.present && h.cross(&check{Rule: &config.Rule{}, area: line.Points}, p) != "" {
				crossings = append(crossings, days.Crossing{Line: line.Name, In: h.side*line.Inward() > 0})
			}
		}
	}
	return crossings
}
