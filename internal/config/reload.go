package config

import "reflect"

// KeepFixed gives the keys that cannot change while watchd runs their values from the
// running configuration, and returns those that differed.
func (c *Config) KeepFixed(running *Config) (keys []string) {
	ours, theirs := reflect.ValueOf(c).Elem(), reflect.ValueOf(running).Elem()
	for field, value := range ours.Fields() {
		key, old := field.Tag.Get("yaml"), theirs.FieldByIndex(field.Index)
		if key != "-" && field.Tag.Get("live") == "" && !reflect.DeepEqual(value.Interface(), old.Interface()) {
			keys = append(keys, key)
			value.Set(old)
		}
	}
	return keys
}

// SameFeed reports whether a running camera can take the other's settings without a new start.
func (c Camera) SameFeed(other Camera) bool {
	c.Zones, c.Lines, c.Masks = other.Zones, other.Lines, other.Masks
	c.Model, c.Adapt, c.LearnFrom = other.Model, other.Adapt, other.LearnFrom
	return reflect.DeepEqual(c, other)
}
