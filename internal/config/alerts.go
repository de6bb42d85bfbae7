package config

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // small boxes and containers often lack the zone files
)

const (
	maxRules     = 256
	maxReceivers = 32
	maxClipSide  = time.Minute // before or after the event; the video waits in memory
)

// Heartbeat is an address that is fetched for as long as watchd works.
type Heartbeat struct {
	URL   string    `yaml:"url" secret:"true" doc:"The address to fetch."`
	Every *Duration `yaml:"every" want:"a time with its unit, such as 1m" doc:"How often it is fetched."`
}

func (h *Heartbeat) check() (key string, err error) {
	if err := checkAddress(h.URL, "https", "http"); err != nil {
		return "url", fmt.Errorf("the url %w", err)
	}
	return "every", atLeastASecond(h.Every)
}

// Events says what is kept of events, and for how long.
type Events struct {
	Keep        *Duration `yaml:"keep" want:"a time with its unit, such as 30d" doc:"How long events are kept."`
	KeepRecords *Duration `yaml:"keep_records" want:"a time with its unit, such as 730d" doc:"How long days, incidents, confirmed falls and the log of who did what are kept."`
	MaxSize     Bytes     `yaml:"max_size" want:"a size with its unit, such as 5GB" doc:"The most room for clips and snapshots."`
	MinFree     Bytes     `yaml:"min_free" want:"a size with its unit, such as 500MB" doc:"The room that they leave on the disk."`
	ClipBefore  *Duration `yaml:"clip_before" want:"a time with its unit, such as 8s" doc:"How long before its event a clip starts."`
	ClipAfter   *Duration `yaml:"clip_after" want:"a time with its unit, such as 4s" doc:"How long after its event a clip ends."`
}

var defaultEvents = Events{MaxSize: 5e9, MinFree: 250e6}

// Age returns how long events are kept.
func (e Events) Age() time.Duration { return e.Keep.Or(30 * 24 * time.Hour) }

// RecordsAge returns how long incidents and confirmed falls are kept.
func (e Events) RecordsAge() time.Duration { return e.KeepRecords.Or(730 * 24 * time.Hour) }

// Clip returns how much video a clip has on either side of its event.
func (e Events) Clip() (before, after time.Duration) {
	return e.ClipBefore.Or(8 * time.Second), e.ClipAfter.Or(4 * time.Second)
}

func (e *Events) check() (key string, err error) {
	switch {
	case e.ClipBefore.Or(0) > maxClipSide:
		return "clip_before", errors.New("may be at most 1m")
	case e.ClipAfter.Or(0) > maxClipSide:
		return "clip_after", errors.New("may be at most 1m")
	case atLeastASecond(e.KeepRecords) != nil:
		return "keep_records", atLeastASecond(e.KeepRecords)
	case e.MaxSize == 0:
		return "max_size", errors.New("must be more than 0")
	}
	return "keep", atLeastASecond(e.Keep)
}

func atLeastASecond(d *Duration) error {
	if d.Or(time.Second) < time.Second {
		return errors.New("must be at least 1s")
	}
	return nil
}

// BoxName returns the name that tells this box from others: by default, the host's.
func (c *Config) BoxName() string {
	if c.Name != "" {
		return c.Name
	}
	host, _ := os.Hostname() // empty if unknown
	if host, _, _ = strings.Cut(host, "."); CheckName(host) != nil {
		return "watchd"
	}
	return host
}

// Location returns the time zone of hours and of the times in alerts: by default, the system's.
func (c *Config) Location() *time.Location {
	if location, err := time.LoadLocation(c.TimeZone); err == nil && c.TimeZone != "" {
		return location
	}
	return time.Local
}

func (c *Config) receiverNames() (names []string) {
	for _, r := range c.Receivers {
		names = append(names, r.Name)
	}
	return names
}

// Told returns the receivers that first hear of a rule's events: those that it names,
// or else all but those kept for escalation.
func (c *Config) Told(rule string) []string {
	if i := slices.IndexFunc(c.Rules, func(r Rule) bool { return r.Name == rule }); i >= 0 && c.Rules[i].Notify != nil {
		return slices.Compact(slices.Sorted(slices.Values(c.Rules[i].Notify)))
	}
	later := c.Escalation.Receivers()
	return slices.DeleteFunc(c.receiverNames(), func(name string) bool { return slices.Contains(later, name) })
}

// checkAlerts holds the sections about alerts to each other.
func (c *Config) checkAlerts() (key string, err error) {
	_, zoneErr := time.LoadLocation(c.TimeZone)
	switch {
	case c.Name != "" && CheckName(c.Name) != nil:
		return "name", CheckName(c.Name)
	case zoneErr != nil:
		return "time_zone", fmt.Errorf("%q is not a time zone, such as Europe/London or America/New_York", c.TimeZone)
	case c.PublicURL != "" && checkAddress(c.PublicURL, "https", "http") != nil:
		return "public_url", errors.New("must be the page's address as a phone reaches it, such as https://watchd.example.org")
	case len(c.Rules) > maxRules:
		return "rules", fmt.Errorf("there are %d, and the limit is %d", len(c.Rules), maxRules)
	case len(c.Receivers) > maxReceivers:
		return "receivers", fmt.Errorf("there are %d, and the limit is %d", len(c.Receivers), maxReceivers)
	}
	for _, camera := range c.Cameras {
		if max(len(camera.Zones), len(camera.Lines), len(camera.Masks)) > maxShapes {
			return "cameras", fmt.Errorf("%s may have at most %d zones, and as many lines and masks", camera.Name, maxShapes)
		}
	}
	for _, r := range c.Rules {
		if key, err := c.checkRule(&r); err != nil {
			return "rules." + r.Name + "." + key, err
		}
	}
	if key, err := c.checkMorning(); err != nil {
		return key, err
	}
	return c.checkEscalation()
}
