package av_test

import (
	"hash/crc32"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/native/av"
	"watchd/internal/testing/testcam"
)

// checksums returns that of each frame's luma, by its time.
func checksums(t *testing.T, clip []av.Packet, wanted func(time.Duration) bool) map[time.Duration]uint32 {
	t.Helper()
	d, sums := av.Decoder{Wanted: wanted}, map[time.Duration]uint32{}
	defer d.Close()
	var kept av.Frame
	for i := range len(clip) + 1 {
		if i == len(clip) {
			d.Drain()
		} else {
			require.NoError(t, d.Send(clip[i]))
		}
		for frame, _ := d.Receive(); frame != nil; frame, _ = d.Receive() {
			require.False(t, frame.Damaged)
			frame.CopyTo(&kept)
			sums[frame.Time] = crc32.ChecksumIEEE(kept.Image.Y)
		}
	}
	return sums
}

func TestUnwantedFramesAreLeftOutWithoutChangingTheRest(t *testing.T) {
	path := filepath.Join(t.TempDir(), "b.mp4")
	out, err := exec.Command("ffmpeg", "-f", "lavfi", "-i", "testsrc=size=160x96:duration=1", "-pix_fmt", "yuv420p", "-x264-params", "bframes=3:b-adapt=0", path).CombinedOutput()
	require.NoError(t, err, "%s", out)
	wanted := func(at time.Duration) bool { return at/testcam.Step%3 == 0 }
	for name, c := range map[string]struct {
		clip   []av.Packet
		frames int
	}{
		"MJPEG":    {testcam.Generate(t, av.MJPEG, 25, 160, 96), 9},
		"P-frames": {testcam.Generate(t, av.H264, 25, 160, 96), 25},
		"B-frames": {testcam.Load(t, path), 17},
	} {
		all, some := checksums(t, c.clip, nil), checksums(t, c.clip, wanted)
		require.Len(t, some, c.frames, name)
		for at, sum := range all {
			if got, given := some[at]; given || wanted(at) {
				require.Equal(t, sum, got, "%s at %v", name, at)
			}
		}
	}
}
