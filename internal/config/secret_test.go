package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/detect"
	"watchd/internal/config"
)

func TestSecretsComeFromOutsideAndAreNeverSaved(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("CREDENTIALS_DIRECTORY", dir)
	t.Setenv("HALL", "rtsp://admin:hunter2@192.0.2.10/stream")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "typed"), []byte("\ufeff hunter3 \r\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "key"), []byte("hunter4"), 0o600))
	path := filepath.Join(dir, "c.yaml")
	require.NoError(t, os.WriteFile(path, []byte(`cameras:
  hall:
    source: {env: HALL}
  yard: {source: "rtsp://192.0.2.11/", username: a, password: {file: typed}}
receivers:
  hook:
    webhook: https://example.org/
    token:
      credential: key
    headers: {X-Key: {file: key}, X-Room: 7}
`), 0o600))
	layout := config.Layout{Masks: []config.Mask{{Name: "tv", Points: detect.Polygon{{0, 0}, {1, 0}, {1, 1}}}}}
	require.NoError(t, config.Save(path, func(d *config.Draft) error { return d.SetLayout("hall", layout, "") }))
	require.NoError(t, config.Save(path, func(d *config.Draft) error { return d.SetLayout("yard", layout, "") }))
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NotContains(t, string(text), "hunter")

	cfg, err := config.Load(path)
	require.NoError(t, err)
	require.Equal(t, os.Getenv("HALL"), cfg.Cameras[0].Source)
	require.Equal(t, " hunter3 ", cfg.Cameras[1].Password)
	require.Equal(t, "hunter4", cfg.Receivers[0].Token)
	require.Equal(t, map[string]string{"X-Key": "hunter4", "X-Room": "7"}, cfg.Receivers[0].Headers)
	require.Subset(t, cfg.Secrets, []string{os.Getenv("HALL"), " hunter3 ", "hunter4"})
}

func withPassword(written string) (config.Config, error) {
	return config.Parse("c.yaml", []byte("cameras:\n  hall:\n    source: rtsp://192.0.2.10/\n    username: a\n    password: "+written))
}

func TestAPasswordThatLooksLikeAReferenceStaysText(t *testing.T) {
	for _, written := range []string{"$HOME", "${HOME}", "a{env:HOME}", "'{env: HOME}'", "env:HOME", "file:///etc/hostname"} {
		cfg, err := withPassword(written)
		require.NoError(t, err)
		require.Equal(t, strings.Trim(written, "'"), cfg.Cameras[0].Password)
	}
}

func TestASecretFileThatHoldsMoreThanTheValueIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secret")
	for _, text := range []string{"# the hall\nhunter2\n", "\xff\xfeh\x00i\x00"} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := withPassword("{file: " + path + "}")
		require.EqualError(t, err, "c.yaml:5: cameras.hall.password: "+path+" must hold only the value, as one line of UTF-8")
	}
}

func TestAMissingSecretIsNamed(t *testing.T) {
	t.Setenv("CREDENTIALS_DIRECTORY", "")
	t.Setenv("BLANK", "")
	large := filepath.Join(t.TempDir(), "large")
	require.NoError(t, os.WriteFile(large, make([]byte, 20<<10), 0o600))
	for written, cause := range map[string]string{
		"{env: WATCHD_UNSET}":   "the environment variable WATCHD_UNSET is not set",
		"{env: BLANK}":          "BLANK is empty",
		"{file: absent}":        "open absent: no such file",
		"{file: .}":             ". is not a plain file",
		"{file: " + large + "}": large + " is larger than 16 KiB",
		"{credential: hall}":    "systemd has given no credentials; add LoadCredential=hall:FILE",
		"{hunter: 2}":           "must be text, or one of {env: NAME}",
		"{env: A, file: b}":     "must be text, or one of {env: NAME}",
		"{env:HUNTER}":          "must be text, or one of {env: NAME}",
	} {
		_, err := withPassword(written)
		require.ErrorContains(t, err, "c.yaml:5: cameras.hall.password: "+cause)
		require.NotContains(t, strings.ToLower(err.Error()), "hunter")
	}
}
