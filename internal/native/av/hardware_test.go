package av_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/native/av"
	"watchd/internal/testing/testcam"
)

// counting returns a decoder, and the reasons that it has given for falling back.
func counting(t *testing.T, hardware av.Hardware) (*av.Decoder, *[]error) {
	var reasons []error
	d := &av.Decoder{Hardware: hardware, Fallback: func(err error) { reasons = append(reasons, err) }}
	t.Cleanup(d.Close)
	return d, &reasons
}

// soundFrames returns the numbers of the undamaged pictures that packets give.
func soundFrames(t *testing.T, d *av.Decoder, packets ...av.Packet) (numbers []int) {
	t.Helper()
	for _, p := range packets {
		require.NoError(t, d.Send(p))
		frame, err := d.Receive()
		for ; frame != nil; frame, err = d.Receive() {
			if !frame.Damaged {
				numbers = append(numbers, testcam.Number(frame))
			}
		}
		require.NoError(t, err)
	}
	return numbers
}

func TestAskingForHardwareLosesNoFrameAndIsReportedOnce(t *testing.T) {
	for _, hardware := range []av.Hardware{av.VAAPI, av.V4L2} {
		d, reasons := counting(t, hardware)
		// libav has no V4L2 decoder for MJPEG, so that fails on any machine. VA-API may work.
		for _, codec := range []av.Codec{av.MJPEG, av.H264} {
			require.Equal(t, []int{0, 1, 2}, soundFrames(t, d, testcam.Generate(t, codec, 3, 160, 96)...))
		}
		if hardware == av.V4L2 || len(*reasons) > 0 {
			require.Len(t, *reasons, 1)
			require.ErrorContains(t, (*reasons)[0], "decoding in software, as "+string(hardware)+" failed: ")
		}
	}
}

func TestAStreamThatTheDeviceLacksGoesOnInSoftware(t *testing.T) {
	clip := testcam.Generate(t, av.H264, 4, 160, 96)
	d, reasons := counting(t, "")
	soundFrames(t, d, clip[0])
	d.PretendHardware(av.VAAPI)
	require.Equal(t, []int{1, 2, 3}, soundFrames(t, d, clip[1:]...))
	require.Len(t, *reasons, 1)
}

func TestHardwareThatStopsGivingFramesIsLeftAtTheNextKeyFrame(t *testing.T) {
	clip := testcam.Generate(t, av.H264, testcam.KeyInterval+2, 160, 96)
	d, reasons := counting(t, "")
	soundFrames(t, d, clip[0])
	d.PretendHardware(av.V4L2)

	clip[1].Received = time.Unix(7, 0)
	require.NoError(t, d.Send(clip[1]))
	frame, err := d.Receive()
	require.NoError(t, err)
	require.Equal(t, clip[1].Received, frame.Received)

	for range 60 {
		soundFrames(t, d, av.Packet{Format: clip[0].Format, Data: []byte{0, 0, 1, 9, 0xf0}})
	}
	require.Len(t, *reasons, 1)
	require.Equal(t, []int{10, 11}, soundFrames(t, d, clip[2:]...))
}
