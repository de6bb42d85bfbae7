package clips_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/internal/alerting/clips"
	"watchd/internal/native/av"
	"watchd/internal/testing/testcam"
	"watchd/stream"
)

// develop makes a clip, checks that it is H.264 at the camera's pace, and returns its file and which pictures it shows.
func develop(t *testing.T, f clips.Footage) (path string, pictures []int) {
	path = filepath.Join(t.TempDir(), "clip.mp4")
	_, err := clips.Clip(path, f)
	require.NoError(t, err)
	require.Equal(t, av.H264, testcam.Load(t, path)[0].Format.Codec)
	video, err := capture.Open(path)
	require.NoError(t, err)
	defer video.Close()
	for {
		frame, err := video.Next()
		if errors.Is(err, io.EOF) {
			return path, pictures
		}
		require.NoError(t, err)
		require.InDelta(t, time.Duration(len(pictures))*testcam.Step, frame.Time, float64(time.Millisecond))
		pictures = append(pictures, testcam.Number(frame))
	}
}

func span(from, until int) (numbers []int) {
	for n := from; n < until; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

func copied(t *testing.T, path string, p capture.Packet) bool {
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	return bytes.Contains(file, p.Data[len(p.Data)-16:])
}

func TestAClipStartsAtAKeyFrameBeforeItsEvent(t *testing.T) {
	for _, codec := range []av.Codec{av.H264, av.MJPEG} {
		packets, r := testcam.Generate(t, codec, 60, 160, 96), clips.NewRecorder(15*testcam.Step)
		var take *clips.Take
		for i, p := range packets {
			r.Add(p)
			r.See(clips.Sighting{Time: p.Time, Labels: []stream.Label{{ID: i}}})
			if i == 35 {
				take = r.Begin(nil)
			}
		}
		path, pictures := develop(t, take.Footage())
		require.Equal(t, span(20, 60), pictures)
		require.Equal(t, codec == av.H264, copied(t, path, packets[30]))
		boxes, err := take.Footage().Boxes(packets[20].Time, take.At)
		require.NoError(t, err)
		require.Contains(t, string(boxes), `{"event_t":0.6,"frames":[{"t":0,"width":0,"height":0,"tracks":[{"id":20,`)
	}
}

func TestBFramesAreCopiedAndOtherFormatsEncoded(t *testing.T) {
	source, _ := develop(t, clips.Footage{Packets: testcam.Generate(t, av.H264, 20, 160, 96)})
	for options, copies := range map[[4]string]bool{
		{"-c:v", "libx264", "-x264-params", "bframes=3:b-adapt=0"}: true,
		{"-c:v", "libx264", "-pix_fmt", "yuv444p"}:                 false,
		{"-c:v", "libx265", "-preset", "ultrafast"}:                false,
	} {
		other := filepath.Join(t.TempDir(), "other.mp4")
		out, err := exec.Command("ffmpeg", slices.Concat([]string{"-v", "error", "-i", source}, options[:], []string{other})...).CombinedOutput()
		require.NoError(t, err, string(out))
		footage := clips.Footage{Packets: testcam.Load(t, other)}
		path, pictures := develop(t, footage)
		require.Equal(t, span(0, 20), pictures, options)
		require.Equal(t, copies, copied(t, path, footage.Packets[0]), options)
	}
}

func TestAClipOutlastsAChangeOfResolution(t *testing.T) {
	packets := append(testcam.Generate(t, av.H264, 10, 160, 96), testcam.Generate(t, av.H264, 20, 160, 128)[10:]...)
	_, pictures := develop(t, clips.Footage{Packets: packets})
	require.Equal(t, span(0, 20), pictures)
}

func TestMemoryIsBoundedWithoutKeyFrames(t *testing.T) {
	r, data := clips.NewRecorder(time.Second), make([]byte, 1<<20)
	for i := range 200 {
		r.Add(capture.Packet{Data: data, Key: i == 0, Time: time.Duration(i) * time.Second})
	}
	_, err := clips.Still(r.Latest())
	require.ErrorIs(t, err, clips.ErrNoPicture)
}

func TestAClipHasItsSound(t *testing.T) {
	for _, codec := range []av.Codec{av.H264, av.MJPEG} {
		packets := testcam.Generate(t, codec, 50, 160, 96)
		for _, sound := range testcam.Beeps(t, av.ALaw, 1900*time.Millisecond) {
			p := &packets[sound.Time/testcam.Step+1]
			sound.Time -= p.Time
			p.Sounds = append(p.Sounds, sound)
		}
		path, pictures := develop(t, clips.Footage{Packets: packets[10:]})
		require.Equal(t, span(10, 50), pictures)
		pcm, err := exec.Command("ffmpeg", "-i", path, "-ar", "8000", "-f", "s16le", "-").Output()
		require.NoError(t, err)
		start, pitch := testcam.Beep(pcm, 8000)
		require.InDelta(t, testcam.BeepAt-10*testcam.Step, start, float64(20*time.Millisecond))
		require.InDelta(t, testcam.BeepPitch, pitch, 30)
	}
}
