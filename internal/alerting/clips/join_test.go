package clips_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/internal/alerting/clips"
	"watchd/internal/native/av"
	"watchd/internal/recording"
	"watchd/internal/testing/testcam"
)

func TestClipsAreJoinedWithTheirSoundAndWhatTheyShareOnce(t *testing.T) {
	noon, folder := time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC), t.TempDir()
	clip := func(at time.Duration, frames, width int, sound bool) recording.Clip {
		packets := testcam.Generate(t, av.H264, frames, width, 32)
		if sound {
			packets[0].Sounds = testcam.Beeps(t, av.MuLaw, 2*time.Second)
		}
		path := filepath.Join(folder, fmt.Sprint(at, width, ".mp4"))
		_, err := clips.Clip(path, clips.Footage{Packets: packets})
		require.NoError(t, err)
		return recording.Clip{Path: path, Start: noon.Add(at)}
	}
	for _, lastWidth := range []int{96, 192} {
		var file bytes.Buffer
		asked := recording.Export{From: noon, Begin: func(start time.Time, _ string) io.Writer {
			require.Equal(t, noon, start)
			return &file
		}}
		require.NoError(t, recording.New(recording.Settings{}).Join(t.Context(), asked, []recording.Clip{
			clip(time.Hour, 50, lastWidth, true), clip(0, 50, 96, false), clip(time.Second, 50, 96, false),
			clip(1200*time.Millisecond, 10, 96, false), {Path: filepath.Join(folder, "gone.mp4")},
		}))
		path := filepath.Join(folder, "joined.mp4")
		require.NoError(t, os.WriteFile(path, file.Bytes(), 0o600))
		video, err := capture.Open(path)
		require.NoError(t, err)
		for _, count := range []int{25, 50, 50} {
			for n := range count {
				frame, err := video.Next()
				require.NoError(t, err)
				if lastWidth == 96 {
					require.Equal(t, n, testcam.Number(frame))
				}
			}
		}
		_, err = video.Next()
		video.Close()
		require.ErrorIs(t, err, io.EOF)
		pcm, err := exec.Command("ffmpeg", "-v", "error", "-i", path, "-f", "s16le", "-").Output()
		require.NoError(t, err)
		start, _ := testcam.Beep(pcm, recording.SoundRate)
		require.InDelta(t, 3*time.Second+testcam.BeepAt, start, float64(20*time.Millisecond))
	}
}
