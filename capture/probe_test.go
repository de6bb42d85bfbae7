package capture_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/internal/inspect/discover"
	"watchd/internal/native/av"
	"watchd/internal/testing/testcam"
)

func TestProbeSaysWhatACameraOffers(t *testing.T) {
	t.Parallel()
	source := film(t, clipFrames)
	for _, c := range []struct {
		clip []capture.Packet
		want string
	}{
		{clip(t), `^Tracks +video H264, audio PCMU\nVideo +H.264 Baseline\nSize +160×96\nRate +25.0 frames a second\nKey frames +every 0.4 s\n` +
			`Bit rate +\d+ kbit/s\nB-frames +no\nBrowsers +get it without re-encoding\nAdvice +People .* missed .*\n$`},
		{testcam.Load(t, convert(t, source, "b.mp4", "-bf 3 -b_strategy 0")), `(?s)H.264 High.*B-frames +yes.*re-encoded.*Turn B-frames off`},
		{testcam.Load(t, convert(t, source, "h.mp4", "-c:v libx265 -preset ultrafast -x265-params log-level=none:pools=none")), `(?s)H.265 Main.*Choose H.264`},
		{testcam.Generate(t, capture.MJPEG, 2, width, height), `(?s)video JPEG.*MJPEG.*every frame`},
	} {
		camera, err := capture.NewCamera(capture.Source{URL: serve(t, testcam.Options{Clip: c.clip}).URL()})
		must(t, err)
		info, err := camera.Probe(t.Context())
		must(t, err)
		require.Regexp(t, c.want, discover.Report(info))
		size := 0
		for _, p := range c.clip {
			size += len(p.Data)
		}
		require.InEpsilon(t, float64(8*size)/(time.Duration(len(c.clip))*testcam.Step).Seconds(), info.BitRate, 0.1)
	}

	large := capture.Info{Codec: capture.H264, Width: 1920, Height: 1080, Rate: 5, KeyInterval: 15 * time.Second, KeysRarer: true, Playable: true}
	require.Regexp(t, `(?s)more than 15 s apart.*as substream.*7 frames a second.*every 1 to 2 s`, discover.Report(large))

	info, err := check(t, capture.Source{URL: serve(t, testcam.Options{Reply: editSDP("H264", "VP8")}).URL()})
	require.Error(t, err)
	require.Equal(t, []string{"video VP8", "audio PCMU"}, info.Tracks)
}

func TestAPicturePastTheLimitIsRefusedAtItsFirstFrame(t *testing.T) {
	t.Parallel()
	// A sequence parameter set for 8704×4608, and the start of a key frame.
	h264 := []byte{0, 0, 0, 1, 0x67, 0x42, 0, 0x3c, 0xda, 0, 0x22, 0, 0x09, 0x06, 0x40, 0, 0, 0, 1, 0x68, 0xce, 0x38, 0x80, 0, 0, 0, 1, 0x65, 0x88, 0x84, 0xff, 0xff}
	format := &capture.Format{Codec: capture.H264}
	_, err := check(t, capture.Source{URL: serve(t, testcam.Options{Clip: []capture.Packet{{Format: format, Data: h264}, {Format: format, Data: h264, Time: time.Second}}}).URL()})
	require.ErrorIs(t, err, av.ErrTooLarge)

	var still bytes.Buffer
	must(t, jpeg.Encode(&still, image.NewGray(image.Rect(0, 0, 0x0123, 0x0145)), nil))
	var decoder capture.Decoder
	defer decoder.Close()
	huge := bytes.Replace(still.Bytes(), []byte{0x01, 0x45, 0x01, 0x23}, []byte{0x20, 0, 0x20, 0}, 1)
	require.ErrorIs(t, decoder.Send(capture.Packet{Format: &capture.Format{Codec: capture.MJPEG}, Data: huge}), av.ErrTooLarge)
}
