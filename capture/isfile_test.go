package capture_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"watchd/capture"
)

func TestOnlyThePathOfARecordingIsAFile(t *testing.T) {
	device := filepath.Join(t.TempDir(), "hall-webcam") // as a udev rule makes
	require.NoError(t, os.Symlink(os.DevNull, device))
	for source, want := range map[string]bool{
		"hall.mp4": true, "/videos/10:30.mp4": true,
		"": false, "/dev/video9": false, device: false, "rtsp://192.0.2.10/a": false, "ftp://192.0.2.10/a": false, "file:///videos/a.mp4": false,
	} {
		assert.Equal(t, want, capture.Source{URL: source}.IsFile(), source)
	}
}
