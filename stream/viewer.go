package stream

import (
	"context"
	"errors"
	"fmt"
	"time"

	"watchd/capture"
)

const (
	// maxViewers is how many viewers one Stream serves.
	maxViewers = 32
	// viewerQueue holds about a second and a half of pictures and labels.
	viewerQueue = 64
)

var (
	// ErrFull refuses a viewer past the limit.
	ErrFull = fmt.Errorf("this camera already has %d viewers, which is the limit", maxViewers)
	// ErrClosed ends the viewers of a closed Stream.
	ErrClosed = errors.New("the camera has stopped")
)

// Overlay says how a viewer gets the boxes.
type Overlay int

const (
	// Beside sends the picture as it is, and the boxes as messages.
	Beside Overlay = iota
	// BurnedIn draws the boxes into the picture, which always takes an encoder.
	BurnedIn
	overlays
)

// picture is one H.264 access unit. A key picture carries its SPS and PPS.
type picture struct {
	nalus [][]byte
	time  time.Duration
	key   bool
}

// item is a picture or, if labels is not nil, a message about one. If sounds is not nil, it is those.
type item struct {
	picture
	labels []byte
	sounds []capture.Sound
}

// state is where a viewer's pictures come from.
type state int

const (
	idle     state = iota // not connected yet, or behind and emptying its queue
	waiting               // for a key picture from the camera or the encoder
	encoded               // on the encoder, until the camera sends a key picture that it can use
	passedOn              // on the camera's own packets
)

// viewer is one bounded queue. The Stream's lock guards state and last.
type viewer struct {
	stream  *Stream
	overlay Overlay
	listens bool
	queue   chan item
	state   state
	last    time.Duration // the time of the newest picture queued
}

// join takes a place among the viewers, which leave gives back.
func (s *Stream) join(overlay Overlay, listens bool) (*viewer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.viewers) >= maxViewers {
		return nil, ErrFull
	}
	room := viewerQueue
	if listens = listens && s.sound; listens {
		room *= 2
	}
	v := &viewer{stream: s, overlay: overlay, listens: listens, queue: make(chan item, room), last: -1}
	s.viewers[v] = struct{}{}
	return v, nil
}

func (v *viewer) leave() {
	v.stream.mu.Lock()
	defer v.stream.mu.Unlock()
	delete(v.stream.viewers, v)
}

// push never waits. A viewer that has no room gets nothing more until it has caught up.
func (v *viewer) push(it item) {
	select {
	case v.queue <- it:
		if it.labels == nil && it.sounds == nil {
			v.last = it.time
		}
	default:
		v.state = idle
	}
}

// next waits for the next item. The first picture, and the first after a gap, is a key picture.
func (v *viewer) next(ctx context.Context) (item, error) {
	v.stream.mu.Lock()
	if v.state == idle && len(v.queue) == 0 {
		v.state = waiting
	}
	v.stream.mu.Unlock()
	select {
	case it := <-v.queue:
		return it, nil
	case <-v.stream.closed:
		return item{}, ErrClosed
	case <-ctx.Done():
		return item{}, ctx.Err()
	}
}

// restart asks for a key picture, because the player has lost its place.
func (v *viewer) restart() {
	v.stream.mu.Lock()
	defer v.stream.mu.Unlock()
	if v.state != idle {
		v.state = waiting
	}
}
