package config

import (
	"encoding/json"
	"reflect"
)

// Values returns each key that is set, by its path such as cameras.hall.source, as text to compare. Secrets are among them.
func (c *Config) Values() map[string]string {
	values := map[string]string{}
	flatten(reflect.ValueOf(*c), "", values)
	return values
}

func flatten(section reflect.Value, prefix string, into map[string]string) {
	for field, value := range section.Fields() {
		switch key := field.Tag.Get("yaml"); {
		case key == "-" || value.IsZero():
		case value.Kind() == reflect.Struct:
			flatten(value, prefix+key+".", into)
		case isNamedList(value.Type()):
			for _, item := range value.Seq2() {
				flatten(item, prefix+key+"."+item.Field(0).String()+".", into) // each has its name first
			}
		default:
			text, _ := json.Marshal(value.Interface()) // plain values
			into[prefix+key] = string(text)
		}
	}
}
