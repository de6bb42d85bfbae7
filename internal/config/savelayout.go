package config

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"watchd/detect"
)

// shape is a zone, a line or a mask.
type shape struct {
	name   string
	points detect.Polygon
	rest   bool
	alert  string
	in     string
}

// sections returns the layout by its keys in the file.
func (l Layout) sections() map[string][]shape {
	s := map[string][]shape{}
	for _, z := range l.Zones {
		s["zones"] = append(s["zones"], shape{z.Name, z.Points, z.Rest, strings.ToLower(z.Alert), ""})
	}
	for _, line := range l.Lines {
		s["lines"] = append(s["lines"], shape{name: line.Name, points: line.Points, alert: strings.ToLower(line.Alert), in: strings.ToLower(line.In)})
	}
	for _, m := range l.Masks {
		s["masks"] = append(s["masks"], shape{name: m.Name, points: m.Points})
	}
	return s
}

// Version stands for the layout's contents.
func (l Layout) Version() string {
	text, _ := json.Marshal(l) // plain values
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

// SetLayout rewrites a camera's zones, lines and masks. A list that is nil stays as it is.
// With a version, it refuses to replace any other layout than the one that has it.
func (d *Draft) SetLayout(camera string, layout Layout, version string) error {
	c := d.before.camera(camera)
	if c == nil {
		return fmt.Errorf("%s no longer has a camera named %q", d.path, camera)
	}
	if version != "" && version != c.Layout().Version() {
		return ErrStale
	}
	old, wanted := c.Layout().sections(), layout.sections()
	given := map[string]bool{"zones": layout.Zones != nil, "lines": layout.Lines != nil, "masks": layout.Masks != nil}
	for _, key := range []string{"zones", "lines", "masks"} {
		if !given[key] || reflect.DeepEqual(old[key], wanted[key]) {
			continue
		}
		fill := func(name, section *yaml.Node) error { return fillSection(name, section, old[key], wanted[key]) }
		if err := d.rewrite([]string{"cameras", camera, key}, fill); err != nil {
			return fmt.Errorf("%w: %s: %w", ErrRefused, key, err)
		}
		d.checks = append(d.checks, func(after *Config) error {
			if c := after.camera(camera); c == nil || !reflect.DeepEqual(c.Layout().sections()[key], wanted[key]) {
				return d.sharedError()
			}
			return nil
		})
	}
	return nil
}

// fillSection makes a mapping hold the wanted shapes. Those that stay keep their nodes, and so their comments.
func fillSection(key, section *yaml.Node, old, wanted []shape) error {
	previous := *section
	blockFor(key, section)
	section.Content = nil
	for _, s := range wanted {
		if err := CheckName(s.name); err != nil {
			return fmt.Errorf("%q: %w", s.name, err)
		}
		if slices.ContainsFunc(section.Content, func(n *yaml.Node) bool { return strings.EqualFold(n.Value, s.name) }) {
			return fmt.Errorf("two are named %q", s.name)
		}
		var was shape
		name, value := lookUp(&previous, s.name)
		if i := slices.IndexFunc(old, func(o shape) bool { return o.name == s.name }); i >= 0 && name != nil && value.Kind == yaml.MappingNode {
			was, section.Content = old[i], append(section.Content, name, value)
		} else {
			name, value = appendEntry(section, s.name)
		}
		if !slices.Equal(was.points, s.points) {
			blockFor(name, value)
			setEntry(value, "points", pointsNode(s.points))
		}
		if was.rest != s.rest {
			setEntry(value, "rest", yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatBool(s.rest)})
		}
		for _, word := range [...]struct{ key, was, is string }{{"alert", was.alert, s.alert}, {"in", was.in, s.in}} {
			switch word.is {
			case word.was:
			case "":
				removeEntry(name, value, word.key)
			default:
				setEntry(value, word.key, yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: word.is})
			}
		}
	}
	if len(wanted) == 0 {
		section.Style, section.LineComment, key.LineComment = yaml.FlowStyle, key.LineComment, ""
	}
	return nil
}

func pointsNode(points detect.Polygon) yaml.Node {
	list := yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, p := range points {
		pair := &yaml.Node{Kind: yaml.SequenceNode}
		for _, v := range p {
			pair.Content = append(pair.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatFloat(v, 'f', -1, 64)})
		}
		list.Content = append(list.Content, pair)
	}
	return list
}
