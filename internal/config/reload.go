package config

import "reflect"

// KeepFixed gives the keys that cannot change while watchd runs their values from the
// running configuration, and returns those that differed.
func (c *Config) KeepFixed(running *Config) (keys []string) {
	return keepFixed(reflect.ValueOf(c).Elem(), reflect.ValueOf(running).Elem(), "")
}

func keepFixed(section, running reflect.Value, prefix string) (keys []string) {
	for field, value := range section.Fields() {
		key, old := field.Tag.Get("yaml"), running.FieldByIndex(field.Index)
		fixed := field.Tag.Get("restart") != "" || prefix == "" && field.Tag.Get("live") == ""
		switch {
		case key == "-" || reflect.DeepEqual(value.Interface(), old.Interface()):
		case fixed:
			keys = append(keys, prefix+key)
			value.Set(old)
		case value.Kind() == reflect.Struct:
			keys = append(keys, keepFixed(value, old, prefix+key+".")...)
		}
	}
	return keys
}

// SameFeed reports whether a running camera can take the other's settings without a new start.
func (c Camera) SameFeed(other Camera) bool {
	c.Zones, c.Lines, c.Masks = other.Zones, other.Lines, other.Masks
	c.Model, c.Adapt, c.LearnFrom = other.Model, other.Adapt, other.LearnFrom
	c.Room = other.Room
	return reflect.DeepEqual(c, other)
}
