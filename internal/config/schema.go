package config

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"

	"gopkg.in/yaml.v3"
)

type object = map[string]any

// Schema returns a JSON Schema of the file, for editors. It knows each key and its form;
// only Parse holds keys to each other.
func Schema() ([]byte, error) {
	schema := schemaOf(reflect.TypeFor[Config](), "")
	maps.Copy(schema, object{
		"$schema": "http://json-schema.org/draft-07/schema#", "title": "watchd configuration", "required": []string{"cameras"},
	})
	return json.MarshalIndent(schema, "", "  ")
}

// anyText is what a text key takes, since 0123 and true are read as they are typed.
func anyText() object { return object{"type": []string{"string", "number", "boolean"}} }

func schemaOf(t reflect.Type, tag reflect.StructTag) object {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	section := []string{"object", "null"}
	switch kind := t.Kind(); {
	case tag.Get("enum") != "" && kind == reflect.Int:
		return object{"enum": json.RawMessage("[" + strings.ReplaceAll(tag.Get("enum"), " ", ",") + "]")}
	case tag.Get("enum") != "":
		return object{"enum": strings.Fields(tag.Get("enum"))}
	case t == reflect.TypeFor[Duration]() || t == reflect.TypeFor[Bytes]():
		return object{"anyOf": []object{{"type": "string"}, {"const": 0}}}
	case kind == reflect.Struct:
		return object{"type": section, "properties": propertiesOf(t), "additionalProperties": false}
	case isNamedList(t) || kind == reflect.Map:
		return object{"type": section, "additionalProperties": schemaOf(t.Elem(), tag)}
	case reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]()): // the other such types are lists that may be written as one item
		return object{"anyOf": []object{anyText(), {"type": "array", "items": anyText()}}}
	case kind == reflect.Slice:
		return object{"type": "array", "items": schemaOf(t.Elem(), "")}
	case kind == reflect.Array:
		return object{"type": "array", "items": schemaOf(t.Elem(), ""), "minItems": t.Len(), "maxItems": t.Len()}
	case kind == reflect.Bool:
		return object{"type": "boolean"}
	case kind == reflect.Float64:
		return object{"type": "number"}
	case kind != reflect.String:
		return object{"type": "integer"}
	case tag.Get("secret") != "":
		return object{"anyOf": []object{anyText(), referenceSchema()}}
	}
	return anyText()
}

func propertiesOf(t reflect.Type) object {
	properties := object{}
	for field := range t.Fields() {
		if key := field.Tag.Get("yaml"); key != "-" {
			property, doc := schemaOf(field.Type, field.Tag), field.Tag.Get("doc")
			if want := field.Tag.Get("want"); doc != "" && strings.Contains(want, "such as") {
				doc += " Write " + want + "."
			}
			property["description"], properties[key] = doc, property
		}
	}
	return properties
}

func referenceSchema() object {
	properties := object{}
	for key, keeper := range keepers {
		properties[key] = object{"type": "string", "description": keeper.doc}
	}
	return object{"type": "object", "properties": properties, "additionalProperties": false, "minProperties": 1, "maxProperties": 1}
}
