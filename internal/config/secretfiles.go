package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"watchd/internal/datafile"
)

// openAddress matches a camera's address that has no room for a password: no user, query or key=value.
var openAddress = regexp.MustCompile(`^[^@?=]*$`)

// secretsFolder holds the secrets that the page has saved, beside the file: config.secrets for config.yaml.
func (d *Draft) secretsFolder() string {
	return strings.TrimSuffix(filepath.Base(d.path), filepath.Ext(d.path)) + ".secrets"
}

// hide returns what the file says in place of a secret. It takes only text, since a reference would let
// the page have any file or variable sent to an address of its choice.
func (d *Draft) hide(section Section, name, key string, value any) (any, error) {
	if headers, isMap := value.(map[string]any); isMap && key == "headers" {
		hidden := map[string]any{}
		for _, header := range slices.Sorted(maps.Keys(headers)) {
			var err error
			if hidden[header], err = d.hide(section, name, "header", headers[header]); err != nil {
				return nil, err
			}
		}
		return hidden, nil
	}
	text, isText := value.(string)
	switch {
	case value != nil && !isText || strings.ContainsAny(text, "\x00\r\n"):
		return nil, refuse("%s must be one line of text; only the configuration file can say where a secret is kept", key)
	case text == "" || key == "username" || (key == "source" || key == "substream") && openAddress.MatchString(text):
		return text, nil
	}
	// A secret never replaces another, which is still in use if the edit fails.
	base := filepath.Join(d.secretsFolder(), fmt.Sprintf("%.40s.%s", strings.ReplaceAll(name, " ", "-"), key))
	file := base
	for n := 2; exists(beside(d.path, file)); n++ {
		file = fmt.Sprint(base, ".", n)
	}
	if err := d.writeBeside(file, text+"\n"); err != nil {
		return nil, fmt.Errorf("saving %s.%s.%s: %w", section, name, key, err)
	}
	return map[string]string{"file": file}, nil
}

// writeBeside makes a file in the folder of secrets, which goes again if the edit fails.
func (d *Draft) writeBeside(file, text string) error {
	if err := os.MkdirAll(beside(d.path, d.secretsFolder()), 0o700); err != nil {
		return err
	}
	d.written = append(d.written, beside(d.path, file))
	return datafile.WritePrivate(beside(d.path, file), []byte(text))
}

// unusedSecrets returns the saved secrets that the file named before the edit, and no longer does.
func (d *Draft) unusedSecrets() (paths []string) {
	files, _ := os.ReadDir(beside(d.path, d.secretsFolder())) // there may be none
	for _, file := range files {
		path := filepath.Join(d.secretsFolder(), file.Name())
		// YAML doubles an apostrophe within single quotes.
		named := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(path, "")), "'", "''?") + `([^.\w]|$)`)
		if named.Match(d.original) && !named.Match(d.text) {
			paths = append(paths, beside(d.path, path))
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func removeFiles(paths []string) {
	for _, path := range paths {
		_ = os.Remove(path) // one that stays is unused, and as private as before
	}
}
