package config

import (
	"bytes"
	"fmt"

	"gopkg.in/yaml.v3"
)

const (
	// ServiceFile is the configuration that the systemd unit runs.
	ServiceFile     = "/etc/watchd/config.yaml"
	serviceStateDir = "/var/lib/watchd"
)

// StateDirOf returns the state folder of the daemon that runs a file. It reads no other key,
// since the daemon runs on through a bad edit, and has secrets that a command lacks.
func StateDirOf(path string) (string, error) {
	text, err := readUpTo(path, maxFileSize)
	if err != nil {
		return "", fmt.Errorf("reading the configuration: %w", err)
	}
	var file struct {
		StateDir string `yaml:"state_dir"`
	}
	if yaml.Unmarshal(text, &file) != nil {
		for line := range bytes.Lines(text) {
			if bytes.HasPrefix(line, []byte("state_dir:")) && yaml.Unmarshal(line, &file) != nil {
				return "", fmt.Errorf("%s: cannot read state_dir; name the folder with --state", path)
			}
		}
	}
	switch {
	case file.StateDir != "":
		return beside(path, file.StateDir), nil
	case path == ServiceFile:
		return serviceStateDir, nil
	}
	return defaultStateDir(), nil
}
