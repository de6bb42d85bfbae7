package stream

import (
	"time"

	"watchd/capture"
	"watchd/internal/native/av"
)

const (
	// encoderQueue is how many frames an encoder may hold. When it is behind, it skips frames.
	encoderQueue = 3
	// maxEncodedSide keeps a 4K camera from costing a whole core, and within what phones decode.
	maxEncodedSide = 1920
	// keyGap keeps a player that asks for key pictures all the time from flooding the others.
	keyGap = 200 * time.Millisecond
	// keyInterval is long, in frames, because whoever needs a key picture gets one on request.
	keyInterval = 250
)

// job is a copy of a frame, with the labels to burn into it.
type job struct {
	frame  capture.Frame
	labels []Label
}

// encoder is one goroutine that serves every viewer with the same overlay. Its jobs go round:
// from free to WriteFrame, and through todo back to free.
type encoder struct{ todo, free chan *job }

// WriteFrame offers a decoded frame to the encoders, and starts and stops them as viewers
// need. The frame is copied only if one runs.
func (s *Stream) WriteFrame(frame *capture.Frame) {
	for overlay := range overlays {
		if e, j := s.takeJob(overlay, frame); j != nil {
			frame.CopyTo(&j.frame)
			e.todo <- j // there is room for every job
		}
	}
}

// NeedsFrames reports whether any viewer depends on WriteFrame.
func (s *Stream) NeedsFrames() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for v := range s.viewers {
		if v.state == waiting || v.state == encoded {
			return true
		}
	}
	return false
}

func (s *Stream) takeJob(overlay Overlay, frame *capture.Frame) (*encoder, *job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.anyViewer(overlay, waiting) && !s.anyViewer(overlay, encoded) {
		s.stopEncoder(overlay)
		return nil, nil
	}
	e := s.encoders[overlay]
	if e == nil {
		e = &encoder{todo: make(chan *job, encoderQueue), free: make(chan *job, encoderQueue)}
		for range encoderQueue {
			e.free <- &job{}
		}
		s.encoders[overlay] = e
		s.encoding.Go(func() { s.encode(e, overlay) })
	}
	select {
	case j := <-e.free:
		if overlay == BurnedIn {
			j.labels = s.recent.appendFor(j.labels[:0], frame)
		}
		return e, j
	default:
		return nil, nil
	}
}

func (s *Stream) anyViewer(overlay Overlay, in state) bool {
	for v := range s.viewers {
		if v.overlay == overlay && v.state == in {
			return true
		}
	}
	return false
}

func (s *Stream) stopEncoder(overlay Overlay) {
	if e := s.encoders[overlay]; e != nil {
		close(e.todo)
		s.encoders[overlay] = nil
	}
}

func (s *Stream) encode(e *encoder, overlay Overlay) {
	h264 := av.H264Encoder{MaxSide: maxEncodedSide, KeyInterval: keyInterval}
	defer h264.Close()
	var nextKey time.Duration
	reported := false
	for j := range e.todo {
		s.mu.Lock()
		key := j.frame.Time >= nextKey && s.anyViewer(overlay, waiting)
		s.mu.Unlock()
		if key {
			nextKey = j.frame.Time + keyGap
		}
		var packet capture.Packet
		err := Burn(j.frame.Image, j.labels)
		if err == nil {
			packet, err = h264.Encode(&j.frame, key)
		}
		e.free <- j
		if err == nil {
			s.deliver(e, overlay, packet)
		} else if !reported {
			reported = true
			s.failed(err)
		}
	}
}

// deliver gives an encoder's packet to the viewers who are on it or can start with it.
func (s *Stream) deliver(from *encoder, overlay Overlay, packet capture.Packet) {
	p, usable := pictureOf(packet)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !usable || s.encoders[overlay] != from {
		return
	}
	for v := range s.viewers {
		if v.overlay == overlay && (v.state == encoded || v.state == waiting && p.key && p.time > v.last) {
			v.state = encoded
			v.push(item{picture: p})
		}
	}
}
