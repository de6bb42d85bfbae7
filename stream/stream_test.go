package stream_test

import (
	"bytes"
	"context"
	"image"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mp4/codecs"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"watchd/capture"
	"watchd/detect"
	"watchd/internal/native/av"
	"watchd/stream"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	frameStep  = 40 * time.Millisecond
	frameTicks = 3600
)

// cameraMark is a filler NAL unit that tells the camera's own packets from the Stream's encoder's.
var cameraMark = []byte{0x0c, 0xff, 0xff, 0xff, 0xff, 0x80}

// source is a camera that sends a key frame only when it is told to.
type source struct {
	*stream.Stream
	t        *testing.T
	encoder  av.H264Encoder
	size     image.Point
	time     time.Duration
	playable bool
}

func newSource(t *testing.T) *source {
	s := &source{Stream: stream.New(func(err error) { t.Error(err) }), t: t, size: image.Pt(64, 48), playable: true}
	s.encoder.KeyInterval = 1 << 20
	t.Cleanup(s.Close)
	t.Cleanup(s.encoder.Close)
	s.send(true)
	return s
}

func (s *source) send(key bool) {
	s.time += frameStep
	frame := capture.Frame{Image: image.NewYCbCr(image.Rectangle{Max: s.size}, image.YCbCrSubsampleRatio420), Time: s.time, Received: time.UnixMilli(7)}
	packet, err := s.encoder.Encode(&frame, key)
	require.NoError(s.t, err)
	packet.Data, packet.Playable = append(append(packet.Data, 0, 0, 1), cameraMark...), s.playable
	s.WritePacket(packet)
	s.WriteLabels(&frame, []stream.Label{{ID: 1, Box: detect.Box{X: 1.6, Y: 2, W: 30, H: 40}, Action: "walk", Confidence: 0.912}})
	s.WriteFrame(&frame)
}

// play sends frames inside a synctest bubble: K is a key frame, and any other letter is not.
func (s *source) play(frames string) {
	synctest.Wait()
	for _, kind := range frames {
		s.send(kind == 'K')
		synctest.Wait()
	}
}

func (s *source) encoders() int {
	_, encoders := s.Load()
	return encoders
}

// player is a viewer of the fallback.
type player struct {
	t       *testing.T
	stalled chan struct{} // if set, writes wait until it is closed
	texts   []string
	formats int
	// pictures has a letter for each: c from the camera, e from the encoder, and capitals for key pictures.
	pictures string
	end      uint64
}

func (s *source) watch(stalled chan struct{}) *player {
	p := &player{t: s.t, stalled: stalled}
	go func() { _ = s.ServeMP4(s.t.Context(), p) }()
	return p
}

func (p *player) WriteText(_ context.Context, message []byte) error {
	if p.stalled != nil {
		<-p.stalled
	}
	p.texts = append(p.texts, string(message))
	return nil
}

func (p *player) WriteBinary(_ context.Context, message []byte) error {
	var header fmp4.Init
	if header.Unmarshal(bytes.NewReader(message)) == nil {
		require.IsType(p.t, &codecs.H264{}, header.Tracks[0].Codec)
		p.formats++
		return nil
	}
	var parts fmp4.Parts
	require.NoError(p.t, parts.Unmarshal(message))
	track := parts[0].Tracks[0]
	if p.end != 0 {
		require.Equal(p.t, p.end, track.BaseTime, "a browser stops at a gap")
	}
	sample, letter := track.Samples[0], 'e'
	if p.end = track.BaseTime + uint64(sample.Duration); bytes.Contains(sample.Payload, cameraMark) {
		letter = 'c'
	}
	if !sample.IsNonSyncSample {
		letter += 'A' - 'a'
	}
	p.pictures += string(letter)
	return nil
}

func TestViewersStartAtOnceAndMoveToTheCameraAtItsKeyFrame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSource(t)
		s.play("pp")
		require.Zero(t, s.encoders())
		var players []*player
		for range 10 {
			players = append(players, s.watch(nil))
		}
		s.play("ppp")
		require.Equal(t, 1, s.encoders())
		s.play("Kppp")
		require.Zero(t, s.encoders())
		for _, p := range players {
			require.Equal(t, "EeeCcc", p.pictures)
			require.JSONEq(t, `{"type":"labels","ticks":14400,"received":7,"width":64,"height":48,
				"tracks":[{"id":1,"box":[2,2,30,40],"action":"walk","confidence":0.91,"state":"upright"}]}`, p.texts[0])
		}
	})
}

func TestASourceThatTurnsUnplayableOrChangesSizeKeepsItsPicture(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSource(t)
		p := s.watch(nil)
		s.play("Kp")
		s.playable = false
		s.play("pKp")
		formats := p.formats
		s.size = image.Pt(96, 64)
		s.play("Kp")
		require.Equal(t, formats+1, p.formats)
		s.playable = true
		s.play("pKpp")
		require.Equal(t, "CcEeeEeeCc", p.pictures)
	})
}

func TestAStalledViewerCostsNothingAndResumesAtAKeyPicture(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, stalled := newSource(t), make(chan struct{})
		slow, other := s.watch(stalled), s.watch(nil)
		s.play("K" + string(bytes.Repeat([]byte("p"), 200)))
		require.Len(t, other.pictures, 200)
		require.Zero(t, s.encoders())
		close(stalled)
		s.play("ppKpp")
		require.Regexp(t, "^Cc{20,40}EeCc$", slow.pictures)
	})
}

func TestViewersPastTheLimitAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSource(t)
		for range 32 {
			s.watch(nil)
		}
		synctest.Wait()
		require.ErrorIs(t, s.ServeMP4(t.Context(), &player{}), stream.ErrFull)
	})
}
