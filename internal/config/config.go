// Package config reads watchd's YAML file, strictly.
//
// A new setting is a field with a yaml tag. A type that has rules of its own gives
// them in a check method, and every error then names the file, the line and the key.
// A field's other tags are:
//
//	doc     its description in the schema
//	want    what belongs there, in the words of an error
//	enum    the values that the schema offers
//	secret  it may name where its text is kept, instead of holding it
//	live    a top-level key that applies without a restart
//	restart a key within a live one that needs a restart all the same
package config

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.uber.org/zap/zapcore"
)

const (
	maxFileSize = 1 << 20 // bytes
	maxCameras  = 64
)

// Config is the whole configuration. Its paths are ready to open.
type Config struct {
	Listen     string        `yaml:"listen" doc:"The address and port of the page and the API (TCP), and of WebRTC (UDP)."`
	StateDir   string        `yaml:"state_dir" doc:"The folder for watchd's own data."`
	Model      string        `yaml:"model" live:"true" doc:"An action model from watchd train, in place of the one built in."`
	SecondLook string        `yaml:"second_look" doc:"The folder of the second look's model, if it is not where set-up put it, or off."`
	LogLevel   zapcore.Level `yaml:"log_level" want:"debug, info, warn or error" live:"true" enum:"debug info warn error" doc:"How much is logged."`
	Cameras    []Camera      `yaml:"cameras" live:"true" doc:"Each camera, under its name."`

	Name       string     `yaml:"name" live:"true" doc:"The box's name in alerts. The default is the host's."`
	TimeZone   string     `yaml:"time_zone" live:"true" doc:"The time zone of hours and alerts, such as Europe/London. The default is the system's."`
	PublicURL  string     `yaml:"public_url" live:"true" doc:"The page's address as a phone reaches it, for links in alerts."`
	Rooms      []Room     `yaml:"rooms" live:"true" doc:"Display names and residents, each under what its cameras give as their room."`
	Rules      []Rule     `yaml:"rules" live:"true" doc:"What raises an event, each rule under its name."`
	Receivers  []Receiver `yaml:"receivers" live:"true" doc:"Where alerts go, each receiver under its name."`
	Escalation Escalation `yaml:"escalation" live:"true" doc:"How a fall or another urgent event is chased."`
	Morning    Morning    `yaml:"morning" live:"true" doc:"A daily message about the night."`
	Heartbeat  Heartbeat  `yaml:"heartbeat" live:"true" doc:"An address that is fetched for as long as watchd works."`
	Events     Events     `yaml:"events" live:"true" doc:"What is kept of events, and for how long."`
	Recording  Recording  `yaml:"recording" live:"true" doc:"Where recordings are kept, and for how long."`

	TLS            TLS    `yaml:"tls" doc:"Encryption of the page and the API."`
	AllowedHosts   Names  `yaml:"allowed_hosts" want:"a list of names, such as [watchd.example.org]" live:"true" doc:"Names of this box that browsers sign in under, beside public_url's."`
	TrustedProxies Names  `yaml:"trusted_proxies" want:"a list of addresses, such as [127.0.0.1]" live:"true" doc:"Addresses or networks of reverse proxies, whose forwarded headers are believed."`
	WebRTC         WebRTC `yaml:"webrtc" live:"true" doc:"How browsers reach the video from another network."`

	Path string `yaml:"-"` // of the file, if it came from one
	// Secrets are the values that were fetched from outside the file.
	Secrets []string `yaml:"-"`
	// Missing are those that could not be, which only ParseLacking allows.
	Missing []MissingSecret `yaml:"-"`
	// Identity comes from the state folder.
	Identity Identity `yaml:"-"`
}

// Identity is what stays the same when the box and its cameras are renamed.
type Identity struct {
	// Box is the box's ID, and Node what Home Assistant knows it by.
	Box, Node string
	// Names holds each camera's name by its ID, and the last name of each that was removed.
	Names map[string]string
}

// Default returns the settings that hold where a file says nothing.
func Default() Config {
	return Config{Listen: "127.0.0.1:8470", StateDir: defaultStateDir(), Events: defaultEvents, Recording: defaultRecording}
}

// defaultStateDir is the folder that systemd gives the service, or else the user's own.
func defaultStateDir() string {
	if dir := os.Getenv("STATE_DIRECTORY"); dir != "" {
		return dir
	}
	if dir := os.Getenv("XDG_STATE_HOME"); dir != "" {
		return filepath.Join(dir, "watchd")
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, ".local", "state", "watchd")
	}
	return "/var/lib/watchd"
}

// Load reads the configuration in a file.
func Load(path string) (Config, error) {
	text, err := readUpTo(path, maxFileSize)
	if err != nil {
		return Config{}, fmt.Errorf("reading the configuration: %w", err)
	}
	return Parse(path, text)
}

// readUpTo returns one byte more than the limit of a file that is larger.
func readUpTo(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit+1))
}

// Parse reads text as the file at path, from whose folder relative paths start.
func Parse(path string, text []byte) (Config, error) { return ParseLacking(path, text, nil) }

// ParseLacking is Parse that does without the secrets which cannot be fetched, for the keys that
// mayLack allows. Their receiver is Unusable, and their camera, heartbeat or TURN server is left out.
func ParseLacking(path string, text []byte, mayLack func(key string) bool) (Config, error) {
	if len(text) > maxFileSize {
		return Config{}, fmt.Errorf("%s: a configuration may be at most %d MiB", path, maxFileSize>>20)
	}
	c := Default()
	c.Path = path
	if err := decodeFile(path, text, &c, mayLack); err != nil {
		return Config{}, err
	}
	c.Cameras = slices.DeleteFunc(c.Cameras, func(camera Camera) bool { return camera.Source == "" })
	c.StateDir, c.Model = beside(path, c.StateDir), beside(path, c.Model)
	c.Recording.Folder = beside(path, c.Recording.Folder)
	switch strings.ToLower(c.SecondLook) {
	case "off", "no", "false":
		c.SecondLook = "off"
	case "on", "yes", "true":
		c.SecondLook = ""
	default:
		c.SecondLook = beside(path, c.SecondLook)
	}
	c.TLS.Certificate, c.TLS.Key = beside(path, c.TLS.Certificate), beside(path, c.TLS.Key)
	for i, camera := range c.Cameras {
		c.Cameras[i].Detector, c.Cameras[i].Model = beside(path, camera.Detector), beside(path, camera.Model)
		c.Cameras[i].Source, c.Cameras[i].Substream = sourceBeside(path, camera.Source), sourceBeside(path, camera.Substream)
	}
	return c, nil
}

func beside(file, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}

func (c *Config) check() (key string, err error) {
	switch {
	case c.Cameras == nil: // an empty file, or one that was cut short
		return "cameras", errors.New(`name at least one camera, with its source, or write "cameras: {}" for none`)
	case len(c.Cameras) > maxCameras:
		return "cameras", fmt.Errorf("there are %d, and the limit is %d", len(c.Cameras), maxCameras)
	case c.StateDir == "":
		return "state_dir", errors.New("name a folder, or leave the key out")
	}
	if err := CheckListen(c.Listen); err != nil {
		return "listen", err
	}
	if key, err := c.checkSources(); err != nil {
		return key, err
	}
	if key, err := c.checkAccess(); err != nil {
		return key, err
	}
	return c.checkAlerts()
}

// CheckListen says what is wrong with an address to listen on, if anything.
func CheckListen(address string) error {
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf("%q is not an address and a port, such as 127.0.0.1:8470", address)
	}
	return nil
}
