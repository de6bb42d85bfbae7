package config

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// endOf returns the number of the last line of a key's value, without the comments that follow it.
func endOf(lines []string, key *yaml.Node) int {
	end := key.Line
	for i := key.Line; i < len(lines); i++ {
		switch content := strings.TrimLeft(lines[i], " "); {
		case strings.TrimSpace(content) == "" || content[0] == '#':
		case len(lines[i])-len(content) == key.Column-1 && strings.HasPrefix(content, "- "): // a list need not be indented
			end = i + 1
		case len(lines[i])-len(content) < key.Column && content[0] != '}':
			return end
		default:
			end = i + 1
		}
	}
	return end
}

// blockFor makes a value a mapping in block style, where a comment on its first line belongs to the key.
func blockFor(key, value *yaml.Node) {
	key.LineComment = strings.TrimSpace(key.LineComment + " " + value.LineComment)
	*value = yaml.Node{Kind: yaml.MappingNode, Anchor: value.Anchor, Content: value.Content, HeadComment: value.HeadComment, FootComment: value.FootComment}
}

func setEntry(mapping *yaml.Node, key string, to yaml.Node) {
	name, value := lookUp(mapping, key)
	if name == nil {
		name, value = appendEntry(mapping, key)
	}
	setValue(name, value, to)
}

// setValue gathers the comments from within the old value above the key.
func setValue(name, value *yaml.Node, to yaml.Node) {
	to.Anchor, to.LineComment = value.Anchor, strings.TrimSpace(name.LineComment+" "+value.LineComment)
	name.LineComment, value.LineComment = "", ""
	gatherComments(name, value)
	*value = to
}

// removeEntry gathers the entry's comments above the mapping's own key.
func removeEntry(owner, mapping *yaml.Node, key string) {
	name, value := lookUp(mapping, key)
	if name != nil {
		gatherComments(owner, &yaml.Node{Content: []*yaml.Node{name, value}})
		mapping.Content = slices.DeleteFunc(mapping.Content, func(n *yaml.Node) bool { return n == name || n == value })
	}
}

func gatherComments(above, from *yaml.Node) {
	walk(from, func(n *yaml.Node) {
		for _, comment := range []string{n.HeadComment, n.LineComment, n.FootComment} {
			above.HeadComment = strings.TrimSpace(above.HeadComment + "\n" + comment)
		}
	})
}

func lookUp(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	if mapping != nil && mapping.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(mapping.Content, 2) {
			if pair[0].Value == name {
				return pair[0], pair[1]
			}
		}
	}
	return nil, nil
}

func appendEntry(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	key, value = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: name}, &yaml.Node{Kind: yaml.MappingNode}
	mapping.Content = append(mapping.Content, key, value)
	return key, value
}

func walk(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		walk(child, visit)
	}
}

func encode(n *yaml.Node, indent int) ([]byte, error) {
	walk(n, func(n *yaml.Node) {
		if n.Tag == "!!merge" { // yaml.v3 would spell the tag out
			n.Tag = ""
		}
	})
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(indent)
	err := errors.Join(encoder.Encode(n), encoder.Close())
	return text.Bytes(), err
}
