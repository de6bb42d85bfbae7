package config_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"watchd/internal/config"
)

func validator(t *testing.T) func(text string) error {
	text, err := config.Schema()
	require.NoError(t, err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("schema.json", document))
	schema, err := compiler.Compile("schema.json")
	require.NoError(t, err)
	return func(text string) error {
		var value any
		require.NoError(t, yaml.Unmarshal([]byte(text), &value), text)
		return schema.Validate(value)
	}
}

func TestEveryKeyHasADescription(t *testing.T) {
	schema, err := config.Schema()
	require.NoError(t, err)
	require.NotContains(t, string(schema), `"description": ""`, "a field lacks its doc tag")
}

type keys struct {
	Properties map[string]keys
	Named      json.RawMessage `json:"additionalProperties"`
}

func (k keys) below() (names []string) {
	var named keys
	if json.Unmarshal(k.Named, &named) == nil {
		names = named.below()
	}
	for name, inner := range k.Properties {
		names = append(append(names, name), inner.below()...)
	}
	return names
}

func TestTheManualHasEveryKey(t *testing.T) {
	schema, err := config.Schema()
	require.NoError(t, err)
	var top keys
	require.NoError(t, json.Unmarshal(schema, &top))
	require.Greater(t, len(top.below()), 70)
	page, err := os.ReadFile("../../docs/configuration.md")
	require.NoError(t, err)
	for key, section := range top.Properties {
		place := regexp.MustCompile("(?m)^\\| [^|]*`" + key + "`.*").Find(page)
		require.NotEmpty(t, place, "no row has %s", key)
		if key == "cameras" {
			place = regexp.MustCompile("(?s)## A camera's keys.*?\n## ").Find(page)
		}
		for _, name := range section.below() {
			require.Contains(t, string(place), "`"+name+"`", key)
		}
	}
}

func TestTheSchemaAcceptsTheSampleAndTheManualsExamples(t *testing.T) {
	validate := validator(t)
	sample, err := os.ReadFile("../../config.yaml")
	require.NoError(t, err)
	require.NoError(t, validate(string(sample)))

	pages, _ := filepath.Glob("../../docs/*.md")
	examples := 0
	for _, page := range pages {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, m := range regexp.MustCompile("(?s)```yaml\n((?:cameras|rules|receivers|events|listen):.*?)```").FindAllStringSubmatch(string(text), -1) {
			if !regexp.MustCompile(`(?m)^cameras:`).MatchString(m[1]) {
				m[1] += "cameras: {}"
			}
			require.NoError(t, validate(m[1]), page)
			examples++
		}
	}
	require.Greater(t, examples, 5)
}

func TestTheSchemaRejectsWhatWatchdDoes(t *testing.T) {
	validate := validator(t)
	for text, cause := range map[string]string{
		"cameras: {hall: {sorce: a.mp4}}":                            "sorce",
		"cameras: {}\nlisen: x":                                      "lisen",
		"cameras: {hall: {source: a.mp4, password: {evn: X}}}":       "evn",
		"cameras: {hall: {source: a.mp4, privacy: maybe}}":           "privacy",
		"cameras: {}\nrules: {a: {when: tumble}}":                    "when",
		"cameras: {}\nevents: {keep: 30}":                            "keep",
		"cameras: {a: {source: a.mp4, masks: {m: {points: [[1]]}}}}": "points",
	} {
		require.ErrorContains(t, validate(text), cause)
		_, err := config.Parse("c.yaml", []byte(text))
		require.Error(t, err, text)
	}
}
