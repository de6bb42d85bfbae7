package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"watchd/detect"
	"watchd/internal/datafile"
)

// ErrLayout marks a layout that is refused, as opposed to a file that cannot be changed.
var ErrLayout = errors.New("not saved")

// shape is a zone, a line or a mask.
type shape struct {
	name   string
	points detect.Polygon
	rest   bool
	alert  string
}

// sections returns the layout by its keys in the file.
func (l Layout) sections() map[string][]shape {
	s := map[string][]shape{}
	for _, z := range l.Zones {
		s["zones"] = append(s["zones"], shape{z.Name, z.Points, z.Rest, strings.ToLower(z.Alert)})
	}
	for _, line := range l.Lines {
		s["lines"] = append(s["lines"], shape{name: line.Name, points: line.Points, alert: strings.ToLower(line.Alert)})
	}
	for _, m := range l.Masks {
		s["masks"] = append(s["masks"], shape{name: m.Name, points: m.Points})
	}
	return s
}

// SaveLayout rewrites one camera's zones, lines and masks in a file, and keeps its comments and all else.
func SaveLayout(path, camera string, layout Layout) error {
	if path == "" {
		return errors.New("there is no file to save in; start watchd with --config")
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(target)
	if err != nil {
		return err
	}
	if text, err = withLayout(path, text, camera, layout); err != nil {
		return err
	}
	return datafile.Write(target, text)
}

func withLayout(path string, text []byte, camera string, layout Layout) ([]byte, error) {
	before, err := Parse(path, text)
	if err != nil {
		return nil, fmt.Errorf("mend the file first: %w", err)
	}
	if !utf8.Valid(text) {
		return nil, fmt.Errorf("%s is in UTF-16; save it as UTF-8 first", path)
	}
	i := slices.IndexFunc(before.Cameras, func(c Camera) bool { return c.Name == camera })
	if i < 0 {
		return nil, fmt.Errorf("%s no longer has a camera named %q", path, camera)
	}
	windows := bytes.Contains(text, []byte("\r\n"))
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	old, wanted := before.Cameras[i].Layout().sections(), layout.sections()
	for _, key := range []string{"zones", "lines", "masks"} {
		if reflect.DeepEqual(old[key], wanted[key]) {
			continue
		}
		if text, err = withSection(text, camera, key, old[key], wanted[key]); err != nil {
			return nil, fmt.Errorf("%w: %s: %w", ErrLayout, key, err)
		}
	}
	if windows {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}

	after, err := Parse(path, text)
	if err != nil {
		// The place that the error starts with is in a file that will not be written.
		_, reason, _ := strings.Cut(strings.TrimPrefix(err.Error(), path), ": ")
		return nil, fmt.Errorf("%w: %s", ErrLayout, reason)
	}
	if len(after.Cameras) == len(before.Cameras) && reflect.DeepEqual(after.Cameras[i].Layout().sections(), wanted) {
		b, a := &before.Cameras[i], &after.Cameras[i]
		if b.Zones, b.Lines, b.Masks = a.Zones, a.Lines, a.Masks; reflect.DeepEqual(before, after) {
			return text, nil
		}
	}
	return nil, fmt.Errorf("%s shares this camera's settings with others through an anchor; write them out, or edit the file by hand", path)
}

// withSection replaces only the section's own lines, unless the camera is written in braces or as an alias.
func withSection(text []byte, camera, key string, old, wanted []shape) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	_, cameras := lookUp(document.Content[0], "cameras")
	cameraKey, settings := lookUp(cameras, camera)
	if settings == nil {
		return nil, errors.New("the camera comes from an anchor; write it out, or edit the file by hand")
	}
	inBlock := settings.Kind == yaml.MappingNode && settings.Style&yaml.FlowStyle == 0
	if settings.Kind == yaml.AliasNode {
		alias := *settings
		*settings = yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: "<<"}, &alias}}
	}
	name, section := lookUp(settings, key)
	isNew := name == nil
	if isNew {
		name, section = appendEntry(settings, key)
	}
	if !inBlock {
		if err := fillSection(name, section, old, wanted); err != nil {
			return nil, err
		}
		return encode(&document, 2)
	}

	lines := strings.SplitAfter(strings.TrimSuffix(string(text), "\n")+"\n", "\n")
	var from, until int
	if isNew {
		from = endOf(lines, cameraKey)
		until = from
	} else {
		from, until = name.Line-1, endOf(lines, name)
	}
	// Comments above and below the replaced lines stay where they are.
	name.HeadComment = ""
	replaced := strings.Join(lines[from:until], "")
	walk(&yaml.Node{Content: []*yaml.Node{name, section}}, func(n *yaml.Node) {
		if first, _, _ := strings.Cut(n.FootComment, "\n"); !strings.Contains(replaced, first) {
			n.FootComment = ""
		}
	})
	if err := fillSection(name, section, old, wanted); err != nil {
		return nil, err
	}
	column := settings.Content[0].Column
	fresh, err := encode(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{name, section}}, max(2, column-cameraKey.Column))
	var indented []string
	for line := range strings.Lines(string(fresh)) {
		if line != "\n" {
			line = strings.Repeat(" ", column-1) + line
		}
		indented = append(indented, line)
	}
	return []byte(strings.Join(slices.Replace(lines, from, until, indented...), "")), err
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
		switch s.alert {
		case was.alert:
		case "":
			removeEntry(name, value, "alert")
		default:
			setEntry(value, "alert", yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s.alert})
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
