package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// checker is a section with rules of its own. An error is about the key that comes
// with it, which may be a path such as rules.night.zones, or about the whole section if that is empty.
type checker interface {
	check() (key string, err error)
}

// named is a section whose list is written as a mapping from names. The file's order is kept.
type named interface{ setName(string) }

func isNamedList(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && reflect.PointerTo(t.Elem()).Implements(reflect.TypeFor[named]())
}

// maxEntries bounds the work that aliases can multiply.
const maxEntries = 100_000

// decoder fills structs from YAML nodes. Its errors never quote a value, which may be a password.
type decoder struct {
	file    string
	entries int
	places  map[string]place // by path
	secrets []string
	mayLack func(key string) bool // nil if every secret is needed
	missing []MissingSecret
}

// place is where a value stands in the file.
type place struct {
	line   int
	path   string // such as cameras.hall.source
	want   string // the field's want tag: what belongs here, in words
	secret bool
}

func (p place) under(key *yaml.Node) place {
	return place{line: key.Line, path: strings.TrimPrefix(p.path+"."+key.Value, ".")}
}

func (d *decoder) errorf(at place, format string, args ...any) error {
	if at.path != "" {
		at.path += ": "
	}
	return fmt.Errorf("%s:%d: %s%w", d.file, at.line, at.path, fmt.Errorf(format, args...))
}

func decodeFile(file string, text []byte, into *Config, mayLack func(key string) bool) error {
	root := &yaml.Node{Kind: yaml.MappingNode}
	d := decoder{file: file, places: map[string]place{}, mayLack: mayLack}
	for documents, found := yaml.NewDecoder(bytes.NewReader(text)), false; ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF):
			err := d.value(root, reflect.ValueOf(into).Elem(), place{line: max(root.Line, 1)})
			into.Secrets, into.Missing = d.secrets, d.missing
			return err
		case err != nil:
			return syntaxError(file, text, err)
		case isNull(document.Content[0]):
		case found:
			return d.errorf(place{line: document.Line}, `a second document starts here; remove the "---"`)
		default:
			root, found = document.Content[0], true
		}
	}
}

// misplacedLine finds a line that does not fit its block. yaml.v3 names only where the block began,
// which may be pages earlier, so this looks for the shortest start of the file that fails in the same way.
func misplacedLine(file string, text []byte, err error) error {
	lines := slices.Collect(bytes.Lines(text))
	i := sort.Search(len(lines)-1, func(i int) bool {
		failure := yaml.Unmarshal(bytes.Join(lines[:i+1], nil), new(yaml.Node))
		return failure != nil && failure.Error() == err.Error()
	})
	for above := i - 1; above >= 0; above-- {
		content, _, _ := bytes.Cut(lines[above], []byte("#"))
		if content = bytes.TrimSpace(content); bytes.HasSuffix(content, []byte("{}")) {
			return fmt.Errorf("%s:%d: delete the {} on line %d, which says that nothing follows", file, i+1, above+1)
		} else if len(content) > 0 {
			break
		}
	}
	return fmt.Errorf("%s:%d: this does not fit in here; indent it as far as its neighbours, and %s", file, i+1, quoteHint)
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func (d *decoder) value(n *yaml.Node, v reflect.Value, at place) error {
	n = resolve(n)
	switch {
	case v.Kind() == reflect.Struct:
		return d.section(n, v, at)
	case isNamedList(v.Type()):
		return d.namedList(n, v, at)
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Struct:
		return d.list(n, v, at)
	case isNull(n) || !strings.HasPrefix(n.ShortTag(), "!!"):
		return d.errorf(at, "has no value; %s", quoteHint)
	case v.Kind() == reflect.String && n.Kind == yaml.ScalarNode:
		v.SetString(n.Value) // as typed: 0123 and "no" are text here
	case v.Kind() == reflect.String && at.secret && n.Kind == yaml.MappingNode && len(n.Content) > 0:
		return d.secret(n, v, at)
	case v.Kind() == reflect.Map && at.secret && n.Kind == yaml.MappingNode:
		return d.secretMap(n, v, at)
	case v.Kind() == reflect.String:
		return d.errorf(at, "must be text; %s", quoteHint)
	case n.Decode(v.Addr().Interface()) != nil:
		return d.errorf(at, "must be %s%s", cmp.Or(at.want, v.Type().String()), unquoteHint(n, v.Type()))
	}
	return nil
}

// unquoteHint explains why a value that looks right, such as "90", is refused.
func unquoteHint(n *yaml.Node, t reflect.Type) string {
	if bare := (yaml.Node{Kind: yaml.ScalarNode, Value: n.Value}); !isNull(&bare) && bare.Decode(reflect.New(t).Interface()) == nil {
		return ", without quotes"
	}
	return ""
}

func (d *decoder) section(n *yaml.Node, v reflect.Value, at place) error {
	var keys []string
	fields := map[string]reflect.StructField{}
	for field := range v.Type().Fields() {
		if key := field.Tag.Get("yaml"); key != "-" {
			keys, fields[key] = append(keys, key), field
		}
	}
	entries, err := d.mapping(n, at, fmt.Sprintf(`keys such as "%s: …"`, keys[0]))
	if err != nil {
		return err
	}
	lacked := len(d.missing)
	for i, e := range entries {
		field, known := fields[e.key.Value]
		if !known && i > 0 && fields[entries[i-1].key.Value].Tag.Get("secret") != "" && e.continues(entries[i-1]) {
			return d.errorf(at.under(entries[i-1].key), "a comma ends it; put text with a comma in 'single quotes'")
		} else if !known {
			return d.errorf(place{line: e.key.Line, path: at.path}, "%s", unknownKey(e.key.Value, keys))
		}
		here := at.under(e.key)
		d.places[here.path] = here
		here.want, here.secret = field.Tag.Get("want"), field.Tag.Get("secret") != ""
		if err := d.value(e.value, v.FieldByIndex(field.Index), here); err != nil {
			return err
		}
	}
	if section, ok := v.Addr().Interface().(needsSecrets); ok && len(d.missing) > lacked {
		section.doWithout(d.missing[lacked].Cause)
		return nil
	}
	if section, ok := v.Addr().Interface().(checker); ok {
		if key, err := section.check(); err != nil {
			return d.errorf(cmp.Or(d.places[at.under(&yaml.Node{Value: key}).path], at), "%w", err)
		}
	}
	return nil
}

func (d *decoder) namedList(n *yaml.Node, v reflect.Value, at place) error {
	entries, err := d.mapping(n, at, `names such as "hall:", each with its keys indented below it`)
	if err != nil {
		return err
	}
	if !isNull(n) {
		v.Set(reflect.MakeSlice(v.Type(), len(entries), len(entries)))
	}
	for i, e := range entries {
		if err := CheckName(e.key.Value); err != nil {
			return d.errorf(place{line: e.key.Line, path: at.path}, "%w", err)
		}
		v.Index(i).Addr().Interface().(named).setName(e.key.Value)
		if err := d.value(e.value, v.Index(i), at.under(e.key)); err != nil {
			return err
		}
	}
	return nil
}

// list reads sections that have no names. Errors count them from 1.
func (d *decoder) list(n *yaml.Node, v reflect.Value, at place) error {
	if n.Kind != yaml.SequenceNode {
		return d.errorf(at, `expected a list, with "- " before each item`)
	}
	v.Set(reflect.MakeSlice(v.Type(), len(n.Content), len(n.Content)))
	for i, item := range n.Content {
		if err := d.value(item, v.Index(i), at.under(&yaml.Node{Line: item.Line, Value: strconv.Itoa(i + 1)})); err != nil {
			return err
		}
	}
	return nil
}

type entry struct{ key, value *yaml.Node }

// continues reports whether this looks like the rest of the text before it, which a comma in braces has cut off.
func (e entry) continues(before entry) bool {
	v := before.value
	return v.Kind == yaml.ScalarNode && v.Style == 0 && v.Line == e.key.Line &&
		(isNull(e.value) || e.key.Column == v.Column+utf8.RuneCountInString(v.Value)+1)
}

// mapping returns a node's entries, with those that "<<" merges in. Keys may not repeat, even in another case.
func (d *decoder) mapping(n *yaml.Node, at place, want string) ([]entry, error) {
	if isNull(n) {
		return nil, nil
	}
	if n.Kind != yaml.MappingNode {
		return nil, d.errorf(at, "expected %s", want)
	}
	var entries []entry
	var merges []*yaml.Node
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := resolve(pair[0]), resolve(pair[1])
		if d.entries++; d.entries > maxEntries {
			return nil, d.errorf(place{line: at.line}, "aliases expand to more than %d keys", maxEntries)
		}
		switch folded := strings.ToLower(key.Value); {
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merges = append(merges, value.Content...)
		case key.ShortTag() == "!!merge":
			merges = append(merges, value)
		case lines[folded] != 0:
			return nil, d.errorf(place{line: key.Line, path: at.path}, "this key is already on line %d", lines[folded])
		default:
			entries, lines[folded] = append(entries, entry{key, value}), key.Line
		}
	}
	for _, merge := range merges {
		merged, err := d.mapping(resolve(merge), at, want)
		if err != nil {
			return nil, err
		}
		for _, e := range merged {
			if folded := strings.ToLower(e.key.Value); lines[folded] == 0 {
				entries, lines[folded] = append(entries, e), e.key.Line
			}
		}
	}
	return entries, nil
}
