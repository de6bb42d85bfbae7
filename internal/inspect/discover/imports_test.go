package discover_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/internal/inspect/discover"
)

const frigate = `
go2rtc:
  streams:
    hall: ["rtsp://u:p@192.0.2.10/main#backchannel=0", "ffmpeg:hall#audio=opus"]
cameras:
  hall:
    ffmpeg:
      inputs:
        - {path: "rtsp://192.0.2.10/small", roles: [detect]}
        - {path: "rtsp://127.0.0.1:8554/hall?video", roles: [record]}
  porch: {ffmpeg: {inputs: [{path: "rtsp://192.0.2.11/a", roles: [detect, record]}]}}
  shed: {enabled: false, ffmpeg: {inputs: [{path: "rtsp://192.0.2.12/a"}]}}
`

func TestFrigateAndGo2rtcCamerasAreImported(t *testing.T) {
	want := []discover.Camera{
		{Name: "hall", Source: "rtsp://u:p@192.0.2.10/main", Substream: "rtsp://192.0.2.10/small"},
		{Name: "porch", Source: "rtsp://192.0.2.11/a"},
	}
	for _, text := range []string{frigate, "streams:\n  hall: rtsp://u:p@192.0.2.10/main\n  hall_sub: [rtsp://192.0.2.10/small]\n  porch: ffmpeg:rtsp://192.0.2.11/a#video=h264\n"} {
		cameras, err := discover.Import(text)
		require.NoError(t, err)
		require.Equal(t, want, cameras)
	}
	for _, text := range []string{"", "cameras: canary", "streams: [canary"} {
		_, err := discover.Import(text)
		require.Error(t, err)
		require.NotContains(t, err.Error(), "canary")
	}
}

func FuzzImport(f *testing.F) {
	f.Add(frigate)
	f.Fuzz(func(t *testing.T, text string) {
		cameras, err := discover.Import(text)
		require.Equal(t, err != nil, len(cameras) == 0)
	})
}
