package stream

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4/seekablebuffer"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mp4/codecs"

	"watchd/internal/native/av"
)

// Socket carries whole messages in order, as a WebSocket does.
type Socket interface {
	WriteText(ctx context.Context, message []byte) error
	WriteBinary(ctx context.Context, message []byte) error
}

// ServeMP4 is the way for a viewer whom WebRTC cannot reach. It sends the pictures as
// fragmented MP4 in binary messages, and the boxes as text, until ctx ends or a write fails.
// Before each initialisation segment, a text message gives its MIME type.
func (s *Stream) ServeMP4(ctx context.Context, socket Socket) error {
	return s.serveMP4(ctx, socket, false)
}

// ServeMP4AndSound is ServeMP4 with any sound in text messages, as 16-bit samples in base64.
func (s *Stream) ServeMP4AndSound(ctx context.Context, socket Socket) error {
	return s.serveMP4(ctx, socket, true)
}

func (s *Stream) serveMP4(ctx context.Context, socket Socket, listens bool) error {
	v, err := s.join(Beside, listens)
	if err != nil {
		return err
	}
	defer v.leave()
	var converter *av.SoundConverter
	if v.listens {
		if converter, err = av.NewSoundConverter(av.PCM, fallbackRate); err != nil {
			return err
		}
		defer converter.Close()
	}
	writer := mp4Writer{socket: socket}
	for {
		it, err := v.next(ctx)
		switch {
		case err != nil:
		case it.sounds != nil:
			err = writePCM(ctx, socket, converter, it.sounds)
		case it.labels != nil:
			err = socket.WriteText(ctx, it.labels)
		default:
			err = writer.write(ctx, it.picture)
		}
		if err != nil {
			return err
		}
	}
}

// mp4Writer makes one fragment of each picture. It holds each back until the next gives
// its length, because a browser drops everything from a gap to the next key picture.
type mp4Writer struct {
	socket    Socket
	held      picture
	sps, pps  []byte
	fragments uint32
}

func (w *mp4Writer) write(ctx context.Context, next picture) error {
	p := w.held
	if w.held = next; p.nalus == nil {
		return nil
	}
	if p.key {
		if err := w.describe(ctx, find(p.nalus, h264.NALUTypeSPS), find(p.nalus, h264.NALUTypePPS)); err != nil {
			return err
		}
	}
	payload, err := h264.AVCC(p.nalus).Marshal()
	if err != nil {
		return err
	}
	sample := fmp4.Sample{Payload: payload, IsNonSyncSample: !p.key, Duration: uint32(max(1, ticks(next.time)-ticks(p.time)))}
	w.fragments++
	var fragment seekablebuffer.Buffer
	track := fmp4.PartTrack{ID: 1, BaseTime: uint64(ticks(p.time)), Samples: []*fmp4.Sample{&sample}}
	if err := (fmp4.Part{SequenceNumber: w.fragments, Tracks: []*fmp4.PartTrack{&track}}).Marshal(&fragment); err != nil {
		return err
	}
	return w.socket.WriteBinary(ctx, fragment.Bytes())
}

// describe sends an initialisation segment if the parameter sets have changed.
func (w *mp4Writer) describe(ctx context.Context, sps, pps []byte) error {
	if slices.Equal(sps, w.sps) && slices.Equal(pps, w.pps) {
		return nil
	}
	w.sps, w.pps = sps, pps
	var segment seekablebuffer.Buffer
	header := fmp4.Init{Tracks: []*fmp4.InitTrack{{ID: 1, TimeScale: clockRate, Codec: &codecs.H264{SPS: sps, PPS: pps}}}}
	if err := header.Marshal(&segment); err != nil {
		return err
	}
	message, err := json.Marshal(map[string]string{"type": "format", "mime": fmt.Sprintf(`video/mp4; codecs="avc1.%x"`, sps[1:4])})
	if err != nil {
		return err
	}
	if err := w.socket.WriteText(ctx, message); err != nil {
		return err
	}
	return w.socket.WriteBinary(ctx, segment.Bytes())
}
