package config_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"watchd/internal/config"
)

func threeCameras(a, b, c string) []byte {
	return fmt.Appendf(nil, "cameras:\n  a: {source: a.mp4, %s}\n  b: {source: b.mp4, %s}\n  c: {source: c.mp4, %s}\n", a, b, c)
}

func TestCamerasAdaptByDefaultAndNameTheirSources(t *testing.T) {
	cfg, err := config.Parse("/etc/config.yaml", threeCameras("adapt: false, model: a.model", "learn_from: a", "learn_from: [a, b]"))
	if err != nil {
		t.Fatal(err)
	}
	a, b, c := cfg.Cameras[0], cfg.Cameras[1], cfg.Cameras[2]
	if a.Adapts() || !b.Adapts() || a.Model != "/etc/a.model" || !slices.Equal(b.LearnFrom, []string{"a"}) || !slices.Equal(c.LearnFrom, []string{"a", "b"}) {
		t.Errorf("%+v", cfg.Cameras)
	}
}

func TestImpossibleSourcesAreNamed(t *testing.T) {
	for want, text := range map[string][]byte{
		":3: cameras.b.learn_from: a camera cannot learn from itself": threeCameras("", "learn_from: [a, b]", ""),
		`no camera named "hall"; there are a, b, c`:                   threeCameras("learn_from: hall", "", ""),
		"in a cycle: a, b, c, a":                                      threeCameras("learn_from: b", "learn_from: c", "learn_from: a"),
		"must be a camera's name":                                     threeCameras("learn_from: {b: c}", "", ""),
		"must be true or false":                                       threeCameras("adapt: sometimes", "", ""),
	} {
		if _, err := config.Parse("config.yaml", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
