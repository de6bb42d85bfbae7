package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	networkAddress = regexp.MustCompile(`(?i)^(rtsp|http)s?://`)
	webcamPath     = regexp.MustCompile(`^/dev/(video\d+|v4l/by-(id|path)/\w[^/]*)$`)
)

// CheckPageSource refuses a source that only the configuration file may name: anything but an address or a webcam.
func CheckPageSource(source string) error {
	if !networkAddress.MatchString(source) && !webcamPath.MatchString(source) {
		return errors.New("must be an address that begins with rtsp://, rtsps://, http:// or https://, or a webcam such as /dev/video0; only the configuration file can name a file")
	}
	return nil
}

// guardCamera keeps the page from naming a file, from having a saved password sent elsewhere, and from ending privacy mode.
func (d *Draft) guardCamera(name string, keys Keys) error {
	for _, key := range []string{"detector", "model"} {
		if keys[key] != nil {
			return refuse("%s names a file, which only the configuration file can do", key)
		}
	}
	old := d.before.camera(name)
	if old == nil {
		old = &Camera{}
	}
	_, newPassword := keys["password"]
	for _, key := range []string{"source", "substream"} {
		address, _ := keys[key].(string)
		if address == "" {
			continue
		}
		if err := CheckPageSource(address); err != nil {
			return refuse("%s %w", key, err)
		}
		if old.Password != "" && !newPassword && !slices.Contains([]string{hostOf(old.Source), hostOf(old.Substream)}, hostOf(address)) {
			return refuse("give the password again, since the saved one is not sent to a new address")
		}
	}
	d.keepPrivate(name)
	d.checks = append(d.checks, func(after *Config) error {
		if c := after.camera(name); c != nil && !c.Privacy && (old.Privacy || d.revealsPrivate(old, c)) {
			return refuse("this camera is in privacy mode, which only an edit of the configuration file can turn off")
		}
		return nil
	})
	return nil
}

// revealsPrivate reports whether a camera has been given a stream that is, or was, a private camera's.
func (d *Draft) revealsPrivate(old, c *Camera) bool {
	return slices.ContainsFunc(c.streams(), func(stream string) bool {
		shared := slices.ContainsFunc(d.before.Cameras, func(other Camera) bool { return other.Privacy && slices.Contains(other.streams(), stream) })
		return !slices.Contains(old.streams(), stream) && (shared || exists(beside(d.path, d.privateMark(stream))))
	})
}

// keepPrivate leaves a mark for each stream that a private camera gives up, so that the page cannot add it again without privacy.
func (d *Draft) keepPrivate(name string) {
	d.checks = append(d.checks, func(after *Config) error {
		old, now := d.before.camera(name), after.camera(name)
		if old == nil || !old.Privacy {
			return nil
		}
		for _, stream := range old.streams() {
			if mark := d.privateMark(stream); !exists(beside(d.path, mark)) && (now == nil || !slices.Contains(now.streams(), stream)) {
				if err := d.writeBeside(mark, "The page can add this stream of "+name+" again only in privacy mode, for as long as this file exists.\n"); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (d *Draft) privateMark(stream string) string {
	return filepath.Join(d.secretsFolder(), fmt.Sprintf("%.8x.private", sha256.Sum256([]byte(stream))))
}

// streams names the camera's streams, however it signs in to them and however a webcam is reached.
func (c *Camera) streams() (streams []string) {
	for _, source := range []string{c.Source, c.Substream} {
		if address, err := url.Parse(source); err == nil && address.Host != "" {
			host := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(address.Host), ":554"), ":80")
			source = host + strings.TrimSuffix(address.Path, "/") + "?" + address.Query().Get("channel")
		} else if device, err := filepath.EvalSymlinks(source); err == nil && source != "" {
			source = device
		}
		if source != "" {
			streams = append(streams, source)
		}
	}
	return streams
}

// hostOf returns an address's scheme, host and port, or all of one that cannot be parsed.
func hostOf(source string) string {
	address, err := url.Parse(source)
	if err != nil || strings.Contains(address.Path+address.RawQuery+address.Fragment, "@") {
		return source
	}
	return strings.ToLower(address.Scheme + "://" + address.Host)
}
