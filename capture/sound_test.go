package capture_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/internal/native/av"
	"watchd/internal/testing/testcam"
)

// listenTo returns the first packets of a camera, from one connection or more.
func listenTo(t *testing.T, source capture.Source, count int) (packets []capture.Packet) {
	camera, err := capture.NewCamera(source)
	require.NoError(t, err)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	camera.Run(ctx, capture.Handler{Packet: func(p capture.Packet) {
		if packets = append(packets, p); len(packets) == count {
			stop()
		}
	}})
	require.GreaterOrEqual(t, len(packets), count)
	return packets
}

func plainSound(t *testing.T, sounds []capture.Sound) (pcm []byte) {
	converter, err := av.NewSoundConverter(av.PCM, capture.SpeakerRate)
	require.NoError(t, err)
	defer converter.Close()
	for _, sound := range sounds {
		for _, plain := range converter.Place(sound) {
			pcm = append(pcm, plain.Data...)
		}
	}
	return pcm
}

func TestSoundComesOnTheClockOfTheVideo(t *testing.T) {
	clip := testcam.Generate(t, av.H264, 50, 96, 32)
	for _, codec := range []av.Codec{av.MuLaw, av.ALaw, av.AAC, av.Opus} {
		t.Run(string(codec), func(t *testing.T) {
			t.Parallel()
			camera := testcam.Start(t, testcam.Options{Clip: clip, Sound: testcam.Beeps(t, codec, 3*time.Second), UDP: codec == av.ALaw})
			var sounds []capture.Sound
			for _, p := range listenTo(t, capture.Source{URL: camera.URL(), Audio: true, UDP: codec == av.ALaw}, 45) {
				require.False(t, p.Damaged)
				for sound := range p.Heard() {
					sounds = append(sounds, sound)
				}
			}
			start, pitch := testcam.Beep(plainSound(t, sounds), capture.SpeakerRate)
			t.Log("the sound is late by", start-testcam.BeepAt)
			require.InDelta(t, testcam.BeepAt, start, float64(100*time.Millisecond))
			require.InDelta(t, testcam.BeepPitch, pitch, 30)
		})
	}
}

func TestSoundIsLeftUnlessAskedForAndARefusalCostsNoVideo(t *testing.T) {
	var setups atomic.Int64
	camera := testcam.Start(t, testcam.Options{Clip: testcam.Generate(t, av.H264, 10, 96, 32), Reply: func(request *base.Request, reply *base.Response) {
		if request.Method == base.Setup && request.URL.Path == "/stream/trackID=1" {
			setups.Add(1)
			reply.StatusCode = base.StatusForbidden
		}
	}})
	for want, audio := range []bool{false, true} {
		for _, p := range listenTo(t, capture.Source{URL: camera.URL(), Audio: audio}, 3) {
			require.Nil(t, p.SoundFormat)
		}
		require.EqualValues(t, want, setups.Load())
	}
}

func TestAToneGoesThroughTheBackChannel(t *testing.T) {
	var mutex sync.Mutex
	var heard []byte
	clip := testcam.Generate(t, av.H264, 10, 96, 32)
	camera := testcam.Start(t, testcam.Options{Clip: clip, Speaker: func(pcm []byte) {
		mutex.Lock()
		defer mutex.Unlock()
		heard = append(heard, pcm...)
	}})
	speaker, err := capture.OpenSpeaker(t.Context(), capture.Source{URL: camera.URL()})
	require.NoError(t, err)
	defer speaker.Close()
	said := plainSound(t, testcam.Beeps(t, av.MuLaw, 1400*time.Millisecond))
	_, err = speaker.Write(said)
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		mutex.Lock()
		defer mutex.Unlock()
		return len(heard) == len(said)
	}, time.Minute, 10*time.Millisecond)
	start, pitch := testcam.Beep(heard, capture.SpeakerRate)
	require.InDelta(t, testcam.BeepAt, start, float64(time.Millisecond))
	require.InDelta(t, testcam.BeepPitch, pitch, 10)
	require.Zero(t, camera.Plays(), "no video is sent for it")

	_, err = capture.OpenSpeaker(t.Context(), capture.Source{URL: testcam.Start(t, testcam.Options{Clip: clip}).URL()})
	require.ErrorIs(t, err, capture.ErrNoSpeaker)
}
