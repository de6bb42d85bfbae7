package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Section is a top-level key whose entries can be changed from the page.
type Section string

// The sections.
const (
	Cameras   Section = "cameras"
	Receivers Section = "receivers"
	Rooms     Section = "rooms"
	Rules     Section = "rules"
)

var sectionTypes = map[Section]reflect.Type{
	Cameras: reflect.TypeFor[Camera](), Receivers: reflect.TypeFor[Receiver](), Rooms: reflect.TypeFor[Room](), Rules: reflect.TypeFor[Rule](),
}

// Keys are an entry's settings, as JSON gives them. A nil or empty value removes its key.
type Keys map[string]any

// keysOf returns a section's keys in the manual's order, and which of them can hold a secret.
func keysOf(section Section) (keys []string, secret map[string]bool) {
	secret = map[string]bool{}
	for field := range sectionTypes[section].Fields() {
		if key := field.Tag.Get("yaml"); key != "-" {
			keys, secret[key] = append(keys, key), field.Tag.Get("secret") != ""
		}
	}
	return keys, secret
}

// Has reports whether a section has an entry of that name, in any letter case.
func (d *Draft) Has(section Section, name string) bool {
	return slices.ContainsFunc(d.entries(section), func(e entry) bool { return strings.EqualFold(e.key.Value, name) })
}

// Put adds an entry, or changes the given keys of one. A receiver is replaced whole,
// so that none of its secrets is sent to a new address.
func (d *Draft) Put(section Section, name string, keys Keys) error {
	if err := CheckName(name); err != nil {
		return refuse("%w", err)
	}
	known, secret := keysOf(section)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if !slices.Contains(known, key) {
			return refuse("%s", unknownKey(key, known))
		}
	}
	if section == Cameras {
		if err := d.guardCamera(name, keys); err != nil {
			return err
		}
	}
	path := []string{string(section), name}
	if !slices.ContainsFunc(d.entries(section), func(e entry) bool { return e.key.Value == name }) {
		if err := d.rewrite(path, func(_, _ *yaml.Node) error { return nil }); err != nil {
			return err
		}
	}
	for _, key := range known {
		value, given := keys[key]
		if !given && section != Receivers {
			continue
		}
		var err error
		if secret[key] {
			value, err = d.hide(section, name, key, value)
		}
		if err == nil {
			err = d.set(append(path, key), value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Remove takes an entry out, with the secrets that were saved for it.
func (d *Draft) Remove(section Section, name string) error {
	if !slices.ContainsFunc(d.entries(section), func(e entry) bool { return e.key.Value == name }) {
		return ErrAbsent
	}
	if section == Cameras {
		d.keepPrivate(name)
	}
	if err := d.rewrite([]string{string(section), name}, nil); err != nil {
		return err
	}
	if d.Has(section, name) {
		return d.sharedError()
	}
	return nil
}

// SetGeneral changes top-level keys, of those few that name no file and need no restart.
func (d *Draft) SetGeneral(keys Keys) error {
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if !slices.Contains([]string{"name", "public_url", "time_zone"}, key) {
			return refuse("only name, public_url and time_zone can be changed here, not %q", key)
		}
		if err := d.set([]string{key}, keys[key]); err != nil {
			return err
		}
	}
	return nil
}

func (d *Draft) set(path []string, value any) error {
	if value == nil || value == "" {
		// A key that an anchor merges in outlasts the removal of the entry's own.
		d.checks = append(d.checks, func(after *Config) error {
			if _, stays := after.Values()[strings.Join(path, ".")]; stays && d.find(path...) != nil {
				return d.sharedError()
			}
			return nil
		})
		return d.rewrite(path, nil)
	}
	var to yaml.Node
	if err := to.Encode(value); err != nil {
		return refuse("%s: %w", strings.Join(path, "."), err)
	}
	if to.Kind != yaml.ScalarNode {
		to.Style = yaml.FlowStyle
	}
	return d.rewrite(path, func(key, value *yaml.Node) error {
		setValue(key, value, to)
		return nil
	})
}

// entriesOf returns a mapping's entries with those that it merges in, and none for anything else.
func entriesOf(n *yaml.Node) []entry {
	if n == nil {
		return nil
	}
	entries, _ := new(decoder).mapping(n, place{}, "") // commit reports what is wrong with the text
	return entries
}

// find returns the value at a path of the text as it now stands, or nil.
func (d *Draft) find(path ...string) *yaml.Node {
	var document yaml.Node
	if yaml.Unmarshal(d.text, &document) != nil {
		return nil
	}
	n := document.Content[0]
	for _, name := range path {
		entries := entriesOf(n)
		i := slices.IndexFunc(entries, func(e entry) bool { return e.key.Value == name })
		if i < 0 {
			return nil
		}
		n = entries[i].value
	}
	return n
}

func (d *Draft) entries(section Section) []entry { return entriesOf(d.find(string(section))) }

// Entry is a camera, a room or a rule as the page sees it.
type Entry struct {
	Name string `json:"name"`
	// Keys has true for each that can hold a secret, and leaves out shapes.
	Keys Keys `json:"keys"`
}

// Settings are what the page shows of the file.
type Settings struct {
	Version   string  `json:"version"`
	TimeZone  string  `json:"time_zone"`
	PublicURL string  `json:"public_url"`
	Cameras   []Entry `json:"cameras"`
	Rooms     []Entry `json:"rooms"`
	Rules     []Entry `json:"rules"`
}

// Settings returns the file's settings, without any secret.
func (d *Draft) Settings() Settings {
	return Settings{d.Version(), d.before.TimeZone, d.before.PublicURL, d.shown(Cameras), d.shown(Rooms), d.shown(Rules)}
}

func (d *Draft) shown(section Section) []Entry {
	_, secret := keysOf(section)
	shown := []Entry{}
	for _, e := range d.entries(section) {
		keys := Keys{}
		for _, setting := range entriesOf(e.value) {
			var value any
			if key := setting.key.Value; secret[key] {
				keys[key] = true
			} else if setting.value.Kind != yaml.MappingNode && setting.value.Decode(&value) == nil {
				keys[key] = value
			}
		}
		shown = append(shown, Entry{e.key.Value, keys})
	}
	return shown
}
