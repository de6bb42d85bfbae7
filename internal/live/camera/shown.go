package camera

import (
	"context"
	"sync"
	"time"

	"watchd/capture"
	"watchd/internal/live/replay"
)

const (
	// maxBacklog is how many packets may still wait when a key frame offers a way to skip them.
	maxBacklog = 25
	// bunched is how many may wait only because the network brought them together.
	bunched = 3
	// catchUpGap is how often a viewer gets a picture while the decoder is behind.
	catchUpGap = 300 * time.Millisecond
)

// shownDecoder decodes the shown stream of a pair, and only while a viewer needs an encoder.
// It keeps the packets since the last key frame, so that a viewer need not wait for the next.
type shownDecoder struct {
	*Camera
	wake    chan struct{}
	written time.Time // when run last gave viewers a frame

	lock   sync.Mutex
	kept   replay.Buffer
	active bool
	todo   []capture.Packet // an empty one frees the decoder
}

// add never waits.
func (s *shownDecoder) add(p capture.Packet) {
	// An encoder that nobody needs stops at its next frame.
	_, encoders := s.stream.Load()
	needed := encoders > 0 || s.stream.NeedsFrames()
	s.lock.Lock()
	defer s.lock.Unlock()
	s.kept.Add(p, replay.Newest)
	_, _, kept := s.kept.Span()
	switch {
	case !s.active && (!needed || !kept):
		return
	case !needed, !kept && len(s.todo) > maxBacklog:
		s.active, s.todo = false, []capture.Packet{{}}
	case !s.active, p.Key && len(s.todo) > maxBacklog:
		s.active, s.todo = true, append([]capture.Packet{{}}, s.kept.From(replay.Newest)...)
	default:
		s.todo = append(s.todo, p)
	}
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// take returns the next packet, and how many were waiting with it.
func (s *shownDecoder) take() (p capture.Packet, waiting int) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if waiting = len(s.todo); waiting > 0 {
		p, s.todo = s.todo[0], s.todo[1:]
	}
	return p, waiting
}

func (s *shownDecoder) run(ctx context.Context) {
	var decoder capture.Decoder
	defer decoder.Close()
	for ctx.Err() == nil {
		switch p, waiting := s.take(); {
		case waiting == 0:
			select {
			case <-ctx.Done():
			case <-s.wake:
			}
		case p.Format == nil:
			decoder.Close()
			decoder = s.newDecoder()
			s.written = time.Now()
		default:
			s.spend(func() {
				if err := s.decode(&decoder, p, waiting > bunched); err != nil {
					s.log.Warn("viewers get no picture: " + err.Error())
				}
			})
		}
	}
}

func (s *shownDecoder) decode(decoder *capture.Decoder, p capture.Packet, behind bool) error {
	if err := decoder.Send(p); err != nil {
		return err
	}
	for {
		frame, err := decoder.Receive()
		if frame == nil {
			return err
		}
		if !behind || time.Since(s.written) > catchUpGap {
			s.stream.WriteFrame(frame)
			s.written = time.Now()
		}
	}
}
