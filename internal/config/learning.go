package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// CameraNames is written as one name, or as a list of them.
type CameraNames []string

// UnmarshalYAML takes names as they are typed.
func (n *CameraNames) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*n = CameraNames{node.Value}
		return nil
	}
	return node.Decode((*[]string)(n))
}

// Adapts reports whether the camera improves its model from unlabelled video.
func (c *Camera) Adapts() bool { return c.Adapt == nil || *c.Adapt }

// checkSources finds a camera that learns from itself, even by way of others, or from one that does not exist.
func (c *Config) checkSources() (key string, err error) {
	sources, names := map[string][]string{}, []string{}
	for _, camera := range c.Cameras {
		sources[camera.Name], names = camera.LearnFrom, append(names, camera.Name)
	}
	sound := map[string]bool{}
	var follow func(path []string) error
	follow = func(path []string) error {
		name := path[len(path)-1]
		for _, source := range sources[name] {
			key = "cameras." + name + ".learn_from"
			switch first := slices.Index(path, source); {
			case source == name:
				return errors.New("a camera cannot learn from itself; name another")
			case !slices.Contains(names, source):
				return fmt.Errorf("there is no camera named %q; there are %s", source, strings.Join(names, ", "))
			case first >= 0:
				return fmt.Errorf("these cameras learn from each other in a cycle: %s, %s; take one link out", strings.Join(path[first:], ", "), source)
			case !sound[source]:
				if err := follow(append(path, source)); err != nil {
					return err
				}
			}
		}
		sound[name] = true
		return nil
	}
	for _, name := range names {
		if err := follow([]string{name}); err != nil {
			return key, err
		}
	}
	return "", nil
}
