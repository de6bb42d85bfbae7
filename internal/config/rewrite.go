package config

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// blockEntry is an entry that has lines of its own, so that it can be replaced without touching the others.
type blockEntry struct {
	entry
	owner  *yaml.Node // the key of the mapping that holds it, or nil at the top
	column int
	isNew  bool
}

func isBlock(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode && n.Style&yaml.FlowStyle == 0 && len(n.Content) > 0 && n.Content[0].Line > 0
}

// rewrite changes the entry at a path, which it makes if need be. Without a change, it removes the entry.
// Only the lines of the innermost block entry on the path are written anew.
func (d *Draft) rewrite(path []string, change func(key, value *yaml.Node) error) error {
	var document yaml.Node
	if err := yaml.Unmarshal(d.text, &document); err != nil {
		return err
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return errors.New(`the file starts with an empty document; remove the first "---"`)
	}
	d.touched = append(d.touched, strings.Join(path, "."))
	var (
		block   blockEntry
		at      = entry{value: document.Content[0]}
		mapping *yaml.Node
	)
	for _, name := range path {
		owner := at.key
		if mapping = at.value; mapping.Kind == yaml.AliasNode {
			alias := *mapping
			*mapping = yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: "<<"}, &alias}}
		} else if len(mapping.Content) == 0 {
			blockFor(owner, mapping)
		}
		ownLines := isBlock(mapping)
		at.key, at.value = lookUp(mapping, name)
		isNew := at.key == nil
		if isNew && change == nil {
			return nil
		} else if isNew {
			at.key, at.value = appendEntry(mapping, name)
		}
		if ownLines {
			block = blockEntry{at, owner, mapping.Content[0].Column, isNew}
		}
	}
	switch {
	case change != nil:
		return d.replace(&document, block, func() error { return change(at.key, at.value) })
	case len(mapping.Content) == 2 && len(path) > 1: // a key with nothing under it would be taken for a file that was cut short
		defer func(kept int) { d.touched = d.touched[:kept] }(len(d.touched))
		return d.rewrite(path[:len(path)-1], func(key, value *yaml.Node) error { return fillSection(key, value, nil, nil) })
	case block.key == at.key:
		lines := d.lines()
		d.text = []byte(strings.Join(slices.Delete(lines, at.key.Line-1, endOf(lines, at.key)), ""))
		return nil
	}
	return d.replace(&document, block, func() error {
		mapping.Content = slices.DeleteFunc(mapping.Content, func(n *yaml.Node) bool { return n == at.key || n == at.value })
		return nil
	})
}

func (d *Draft) lines() []string {
	return slices.Collect(strings.Lines(strings.TrimSuffix(string(d.text), "\n") + "\n"))
}

// replace writes a block entry anew, after a change within it. A file that is all in braces has none, and is written whole.
func (d *Draft) replace(document *yaml.Node, block blockEntry, change func() error) (err error) {
	if block.key == nil {
		if err = change(); err == nil {
			d.text, err = encode(document, 2)
		}
		return err
	}
	lines := d.lines()
	var (
		from, until int
		fresh       []string
	)
	switch {
	case !block.isNew:
		from, until = block.key.Line-1, endOf(lines, block.key)
	case block.owner == nil:
		from, until, fresh = len(lines), len(lines), []string{"\n"}
	default:
		from = endOf(lines, block.owner)
		until = from
	}
	// Comments above and below the replaced lines stay where they are.
	block.key.HeadComment = ""
	replaced, pair := strings.Join(lines[from:until], ""), &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{block.key, block.value}}
	walk(pair, func(n *yaml.Node) {
		if first, _, _ := strings.Cut(n.FootComment, "\n"); !strings.Contains(replaced, first) {
			n.FootComment = ""
		}
	})
	if err := change(); err != nil {
		return err
	}
	text, err := encode(pair, max(2, block.column-cmp.Or(block.owner, block.key).Column))
	for line := range strings.Lines(string(text)) {
		if line != "\n" {
			line = strings.Repeat(" ", block.column-1) + line
		}
		fresh = append(fresh, line)
	}
	d.text = []byte(strings.Join(slices.Replace(lines, from, until, fresh...), ""))
	return err
}
