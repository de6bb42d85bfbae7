package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"watchd/detect"
)

const (
	maxShapes = 32 // of each kind, on one camera
	maxPoints = 64
)

// Layout is what is drawn on one camera's picture.
type Layout struct {
	Zones []Zone `json:"zones"`
	Lines []Line `json:"lines"`
	Masks []Mask `json:"masks"`
}

// Zone is an area that rules can name.
type Zone struct {
	Name   string         `yaml:"-" json:"name"`
	Points detect.Polygon `yaml:"points" json:"points" want:"a list of corners, such as [[0.1, 0.5], [0.6, 0.5], [0.6, 0.9]]" doc:"The corners, in fractions of the picture's width and height."`
	Rest   bool           `yaml:"rest" json:"rest" want:"true or false" doc:"A bed or a sofa, where lying down is no fall."`
	Alert  string         `yaml:"alert" json:"alert,omitempty" enum:"enter leave loiter" doc:"What the zone raises without a rule."`
}

// Line is something to cross.
type Line struct {
	Name   string         `yaml:"-" json:"name"`
	Points detect.Polygon `yaml:"points" json:"points" want:"two ends, such as [[0.5, 0.2], [0.5, 1]]" doc:"The two ends, in fractions of the picture's width and height."`
	Alert  string         `yaml:"alert" json:"alert,omitempty" enum:"cross" doc:"What the line raises without a rule."`
	In     string         `yaml:"in" json:"in,omitempty" enum:"left right up down" doc:"The way across that counts as in, as seen in the picture. The default is towards the picture's centre."`
}

// Mask is an area that analysis does not see.
type Mask struct {
	Name   string         `yaml:"-" json:"name"`
	Points detect.Polygon `yaml:"points" json:"points" want:"a list of corners, such as [[0.1, 0.5], [0.6, 0.5], [0.6, 0.9]]" doc:"The corners, in fractions of the picture's width and height."`
}

func (z *Zone) setName(name string) { z.Name = name }
func (l *Line) setName(name string) { l.Name = name }
func (m *Mask) setName(name string) { m.Name = name }

func (m *Mask) check() (key string, err error) { return "points", checkArea(m.Points) }

func (z *Zone) check() (key string, err error) {
	if z.Alert = strings.ToLower(z.Alert); !slices.Contains([]string{"", Enter, Leave, Loiter}, z.Alert) {
		return "alert", errors.New("must be enter, leave or loiter; leave the key out for none")
	}
	return "points", checkArea(z.Points)
}

func (l *Line) check() (key string, err error) {
	if l.Alert = strings.ToLower(l.Alert); l.Alert != "" && l.Alert != Cross {
		return "alert", errors.New("must be cross; for one direction, write a rule")
	}
	if len(l.Points) != 2 || l.Points[0] == l.Points[1] {
		return "points", errors.New("a line has two different points")
	}
	if l.In = strings.ToLower(l.In); l.In != "" && math.Abs(Segment(l.Points).Normal().Dot(Directions[l.In])) < slantNeeded {
		return "in", errors.New("must be left, right, up or down, as seen in the picture, and lead across the line")
	}
	return "points", checkPoints(l.Points)
}

func checkArea(corners detect.Polygon) error {
	if len(corners) < 3 || len(corners) > maxPoints {
		return fmt.Errorf("an area has from 3 to %d points, not %d", maxPoints, len(corners))
	}
	if corners.Flat() {
		return errors.New("the points lie on one line, so nothing is inside")
	}
	return checkPoints(corners)
}

func checkPoints(points []detect.Point) error {
	for _, p := range points {
		if inside := p[0] >= 0 && p[0] <= 1 && p[1] >= 0 && p[1] <= 1; !inside {
			return fmt.Errorf("[%g, %g] is outside the picture; points are fractions of its width and height, from 0 to 1", p[0], p[1])
		}
	}
	return nil
}

// Layout returns the camera's zones, lines and masks. No list is nil.
func (c *Camera) Layout() Layout {
	return Layout{append([]Zone{}, c.Zones...), append([]Line{}, c.Lines...), append([]Mask{}, c.Masks...)}
}

// Hidden returns the areas of the masks.
func (l Layout) Hidden() (areas []detect.Polygon) {
	for _, m := range l.Masks {
		areas = append(areas, m.Points)
	}
	return areas
}

func (c *Camera) hasZone(name string) bool {
	return slices.ContainsFunc(c.Zones, func(z Zone) bool { return z.Name == name })
}

// Rest returns the outlines of the zones in which to lie is to rest.
func (l Layout) Rest() (zones []detect.Polygon) {
	for _, z := range l.Zones {
		if z.Rest {
			zones = append(zones, z.Points)
		}
	}
	return zones
}
