package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"gopkg.in/yaml.v3"
)

const maxSecretSize = 16 << 10 // bytes

// keepers are the places where a secret can be kept. The file names one as a mapping, such as
// {env: NAME}, which no password can be mistaken for.
var keepers = map[string]struct {
	doc   string
	fetch func(configFile, name string) (string, error)
}{
	"env": {"The name of an environment variable.", func(_, name string) (string, error) {
		if value, set := os.LookupEnv(name); set {
			return value, nil
		}
		return "", fmt.Errorf("the environment variable %s is not set", name)
	}},
	"file": {"The path of a file that holds only the value.", func(configFile, path string) (string, error) {
		return readSecret(beside(configFile, path))
	}},
	"credential": {"The name of a systemd credential.", func(_, name string) (string, error) {
		folder := os.Getenv("CREDENTIALS_DIRECTORY")
		if folder == "" {
			return "", fmt.Errorf("systemd has given no credentials; add LoadCredential=%s:FILE to the unit, or set CREDENTIALS_DIRECTORY", name)
		}
		return readSecret(filepath.Join(folder, name))
	}},
}

// readSecret leaves out what editors add: a byte order mark, and the end of the line.
func readSecret(path string) (string, error) {
	// A pipe would hold up a reload for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a plain file", path)
	}
	text, err := readUpTo(path, maxSecretSize)
	if len(text) > maxSecretSize {
		return "", fmt.Errorf("%s is larger than %d KiB, which is the limit for a secret", path, maxSecretSize>>10)
	}
	value := strings.TrimRight(strings.TrimPrefix(string(text), "\ufeff"), "\r\n")
	if strings.ContainsAny(value, "\x00\r\n") {
		return "", fmt.Errorf("%s must hold only the value, as one line of UTF-8", path)
	}
	return value, err
}

// MissingSecret is one that could not be fetched, and that the configuration does without.
type MissingSecret struct {
	// Key is its path, such as receivers.phone.token.
	Key, Cause string
}

// needsSecrets is a section that can be taken out of use, when it lacks one.
type needsSecrets interface{ doWithout(cause string) }

func (r *Receiver) doWithout(cause string) { r.Unusable = cause }
func (c *Camera) doWithout(string)         { c.Source = "" }
func (h *Heartbeat) doWithout(string)      { *h = Heartbeat{} }
func (w *WebRTC) doWithout(string) {
	w.TURN, w.TURNUsername, w.TURNPassword, w.TURNSecret = nil, "", "", ""
}

func (d *decoder) secret(n *yaml.Node, v reflect.Value, at place) error {
	keeper, known := keepers[n.Content[0].Value]
	name := resolve(n.Content[1])
	if !known || len(n.Content) != 2 || name.Kind != yaml.ScalarNode || name.Value == "" {
		return d.errorf(at, "must be text, or one of {env: NAME}, {file: PATH} and {credential: NAME}; %s", quoteHint)
	}
	value, err := keeper.fetch(d.file, name.Value)
	if err == nil && value == "" {
		err = errors.New(name.Value + " is empty")
	}
	if err != nil {
		if err = d.errorf(at, "%w", err); d.mayLack == nil || !d.mayLack(at.path) {
			return err
		}
		d.missing = append(d.missing, MissingSecret{at.path, err.Error()})
		v.SetString("?") // so that a receiver still has its kind
		return nil
	}
	v.SetString(value)
	d.secrets = append(d.secrets, value)
	return nil
}

// secretMap fills a map whose values may each be a secret.
func (d *decoder) secretMap(n *yaml.Node, v reflect.Value, at place) error {
	entries, err := d.mapping(n, at, at.want)
	if err != nil {
		return err
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, e := range entries {
		value, here := reflect.New(v.Type().Elem()).Elem(), at.under(e.key)
		if here.secret = true; !isNull(e.value) {
			if err := d.value(e.value, value, here); err != nil {
				return err
			}
		}
		v.SetMapIndex(reflect.ValueOf(e.key.Value), value)
	}
	return nil
}
