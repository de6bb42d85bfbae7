package capture

import (
	"errors"
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph264"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph265"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtpmjpeg"
	"github.com/pion/rtp"
)

const (
	// rtpRate is the ticks in a second of every video format's RTP clock.
	rtpRate = 90000
	// maxPacketSize, in bytes, is several times a 4K camera's key frame.
	maxPacketSize = 8 << 20
)

// assembler joins RTP packets into whole frames.
type assembler struct {
	emit   func(Packet)
	track  format.Format
	format *Format
	unpack func(data []byte, p *rtp.Packet) ([]byte, error) // appends what p completes
	taken  func(stamp uint32) time.Time                     // by the camera's sender reports; may be nil

	started bool
	data    []byte
	stamp   uint32 // of the frame in data
	ticks   int64  // the same from the first frame, without wrapping
	damaged bool
}

// choose picks the first video track that can be decoded, and emits its parameter sets.
func (a *assembler) choose(session *description.Session) (*description.Media, error) {
	for _, media := range session.Medias {
		// gortsplib gives neither an address nor an error for a malformed control attribute.
		if address, _ := media.URL(session.BaseURL); address == nil {
			continue
		}
		for _, track := range media.Formats {
			if sets, err := a.prepare(track); err == nil {
				a.track = track
				a.emit(Packet{Format: a.format, Data: appendUnits(nil, sets...)})
				return media, nil
			}
		}
	}
	return nil, errCodec
}

func (a *assembler) prepare(track format.Format) (sets [][]byte, err error) {
	switch track := track.(type) {
	case *format.H264:
		// Mode 1 includes mode 0, and cameras that announce 0 often send 1.
		track.PacketizationMode = max(track.PacketizationMode, 1)
		decoder, err := track.CreateDecoder()
		a.format, a.unpack = &Format{Codec: H264}, unpackUnits(decoder)
		return [][]byte{track.SPS, track.PPS}, err
	case *format.H265:
		decoder, err := track.CreateDecoder()
		a.format, a.unpack = &Format{Codec: H265}, unpackUnits(decoder)
		return [][]byte{track.VPS, track.SPS, track.PPS}, err
	case *format.MJPEG:
		decoder, err := track.CreateDecoder()
		a.format, a.unpack = &Format{Codec: MJPEG}, func(data []byte, p *rtp.Packet) ([]byte, error) {
			picture, err := decoder.Decode(p)
			return append(data, picture...), err
		}
		return nil, err
	}
	return nil, errCodec
}

// unpackUnits takes each NAL unit from decoder as soon as it is whole. Left to join them into
// frames, the decoder would not say which timestamp a frame had, and would limit its slices.
func unpackUnits(decoder interface {
	Decode(*rtp.Packet) ([][]byte, error)
},
) func([]byte, *rtp.Packet) ([]byte, error) {
	var marked rtp.Packet
	return func(data []byte, p *rtp.Packet) ([]byte, error) {
		marked = *p
		marked.Marker = true
		units, err := decoder.Decode(&marked)
		return appendUnits(data, units...), err
	}
}

// lose notes that packets are missing before the next.
func (a *assembler) lose() {
	a.damaged = true
}

func (a *assembler) add(p *rtp.Packet) {
	if len(p.Payload) == 0 {
		return // padding
	}
	if !a.started {
		a.started, a.stamp = true, p.Timestamp
	} else if p.Timestamp != a.stamp {
		// The last frame had no marker. What was lost may belong to either frame.
		damaged := a.damaged
		a.flush()
		a.damaged = damaged
		a.ticks += int64(int32(p.Timestamp - a.stamp))
		a.stamp = p.Timestamp
	}
	var err error
	a.data, err = a.unpack(a.data, p)
	if err != nil && !errors.Is(err, rtph264.ErrMorePacketsNeeded) &&
		!errors.Is(err, rtph265.ErrMorePacketsNeeded) && !errors.Is(err, rtpmjpeg.ErrMorePacketsNeeded) {
		a.damaged = true
	}
	if len(a.data) > maxPacketSize {
		a.data, a.damaged = a.data[:0], true
	}
	if p.Marker {
		a.flush()
	}
}

func (a *assembler) flush() {
	if len(a.data) == 0 {
		return
	}
	at := time.Duration(a.ticks/rtpRate)*time.Second + time.Duration(a.ticks%rtpRate)*time.Second/rtpRate
	p := Packet{Format: a.format, Data: a.data, Time: at, Damaged: a.damaged}
	if a.taken != nil {
		p.Taken = a.taken(a.stamp)
	}
	a.emit(p)
	a.data, a.damaged = a.data[:0], false
}
