package stream

import (
	"encoding/json"
	"sync"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"

	"watchd/capture"
)

// clockRate is the ticks in a second of RTP video, and of the fallback's MP4.
const clockRate = 90000

// ticks converts by way of microseconds, which leaves room for thirty thousand years.
func ticks(t time.Duration) int64 { return (t.Microseconds()*9 + 50) / 100 }

// Stream fans one camera out to its viewers. Its methods are safe for concurrent use,
// except that WriteFrame and Close must not overlap with themselves or each other.
type Stream struct {
	failed   func(error)
	closed   chan struct{}
	encoding sync.WaitGroup
	sound    bool

	mu       sync.Mutex
	viewers  map[*viewer]struct{}
	encoders [overlays]*encoder // nil where none runs
	recent   sightings
}

// New returns a Stream without viewers. If an encoder cannot work, failed is told why.
func New(failed func(error)) *Stream {
	return &Stream{failed: failed, closed: make(chan struct{}), viewers: map[*viewer]struct{}{}}
}

// Close ends the viewers and waits for the encoders. Nothing may be written after it.
func (s *Stream) Close() {
	close(s.closed)
	s.mu.Lock()
	for overlay := range overlays {
		s.stopEncoder(overlay)
	}
	s.mu.Unlock()
	s.encoding.Wait()
}

// Load returns how many viewers there are, and how many encoders run for them.
func (s *Stream) Load() (viewers, encoders int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.encoders {
		if e != nil {
			encoders++
		}
	}
	return len(s.viewers), encoders
}

// WritePacket passes one of the camera's packets on to the viewers who can use it.
func (s *Stream) WritePacket(packet capture.Packet) {
	s.WriteSounds(packet)
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.viewers) == 0 {
		return
	}
	p, usable := pictureOf(packet)
	for v := range s.viewers {
		if v.overlay != Beside || v.state == idle {
			continue
		}
		switch {
		case !usable && v.state == passedOn:
			v.state = waiting
		case usable && (v.state == passedOn || p.key && p.time > v.last):
			v.state = passedOn
			v.push(item{picture: p})
		}
	}
}

// pictureOf splits a packet, if browsers can play it.
func pictureOf(packet capture.Packet) (p picture, usable bool) {
	var nalus h264.AnnexB
	if !packet.Playable || nalus.Unmarshal(packet.Data) != nil {
		return picture{}, false
	}
	// A browser starts only at an IDR picture, not at the recovery points that some cameras send.
	key := packet.Key && h264.IsRandomAccess(nalus) && find(nalus, h264.NALUTypeSPS) != nil && find(nalus, h264.NALUTypePPS) != nil
	return picture{nalus: nalus, time: packet.Time, key: key}, true
}

// find returns the first NAL unit of a type, or nil.
func find(nalus [][]byte, kind h264.NALUType) []byte {
	for _, nalu := range nalus {
		if len(nalu) > 0 && h264.NALUType(nalu[0]&0x1f) == kind {
			return nalu
		}
	}
	return nil
}

// WriteLabels tells the viewers who is in a frame.
// It need not be a frame that they are shown: the boxes are stretched over those from its time on.
func (s *Stream) WriteLabels(frame *capture.Frame, labels []Label) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recent.add(frame, labels)
	var message []byte
	for v := range s.viewers {
		if v.overlay != Beside || v.state == idle {
			continue
		}
		if message == nil {
			var err error
			if message, err = labelsMessage(frame, labels); err != nil {
				return // a number that is not finite: there is nothing to draw
			}
		}
		v.push(item{labels: message})
	}
}

func labelsMessage(frame *capture.Frame, labels []Label) ([]byte, error) {
	size := frame.Image.Rect.Size()
	return json.Marshal(struct {
		Type     string  `json:"type"`
		Ticks    int64   `json:"ticks"`
		Received int64   `json:"received"`
		Width    int     `json:"width"`
		Height   int     `json:"height"`
		Tracks   []Label `json:"tracks"`
	}{"labels", ticks(frame.Time), frame.Received.UnixMilli(), size.X, size.Y, append([]Label{}, labels...)})
}
