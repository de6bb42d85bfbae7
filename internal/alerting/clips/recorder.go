// Package clips keeps a camera's last seconds, and makes snapshots and MP4 clips of them.
package clips

import (
	"image"
	"slices"
	"sync"
	"time"

	"watchd/capture"
	"watchd/stream"
)

// maxBytes bounds the video that one camera keeps in memory: half a minute of 4K.
const maxBytes = 64 << 20

// Sighting is who was in one analysed frame.
type Sighting struct {
	Time   time.Duration
	Size   image.Point
	Labels []stream.Label
}

// Footage is a stretch of one camera's video, from a key frame on. It is read-only.
type Footage struct {
	Packets   []capture.Packet
	Sightings []Sighting
}

// Recorder is safe for concurrent use, and never waits.
type Recorder struct {
	keep time.Duration

	mu    sync.Mutex
	kept  Footage
	bytes int
	holds map[*Take]struct{}
}

// NewRecorder returns a recorder whose takes start at least so long before their events.
func NewRecorder(before time.Duration) *Recorder {
	return &Recorder{keep: before, holds: map[*Take]struct{}{}}
}

// SetBefore changes how long before their events later takes start.
func (r *Recorder) SetBefore(before time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.keep = before
}

// Add keeps a packet, without copying its data.
func (r *Recorder) Add(p capture.Packet) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.kept.Packets) == 0 && !p.Key {
		return
	}
	r.kept.Packets, r.bytes = append(r.kept.Packets, p), r.bytes+len(p.Data)
	if !p.Key && r.bytes <= maxBytes {
		return
	}
	needed := p.Time - r.keep
	for take := range r.holds {
		needed = min(needed, take.from)
	}
	start := r.kept.keyBefore(needed)
	if r.bytes > maxBytes { // give up the oldest key frame, even if it is the only one
		start = max(start, 1)
		for start < len(r.kept.Packets) && !r.kept.Packets[start].Key {
			start++
		}
	}
	r.discard(start)
}

// keyBefore returns the index of the last key frame up to a time, or 0.
func (f Footage) keyBefore(at time.Duration) int {
	for i, p := range slices.Backward(f.Packets) {
		if p.Key && p.Time <= at {
			return i
		}
	}
	return 0
}

func (r *Recorder) discard(packets int) {
	for _, p := range r.kept.Packets[:packets] {
		r.bytes -= len(p.Data)
	}
	r.kept.Packets = slices.Delete(r.kept.Packets, 0, packets)
	r.kept.Sightings = slices.DeleteFunc(r.kept.Sightings, func(s Sighting) bool {
		return len(r.kept.Packets) == 0 || s.Time < r.kept.Packets[0].Time
	})
}

// See keeps a sighting, whose labels must not change afterwards.
func (r *Recorder) See(s Sighting) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.kept.Packets) > 0 {
		r.kept.Sightings = append(r.kept.Sightings, s)
	}
}

// Forget drops all that is kept.
func (r *Recorder) Forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.discard(len(r.kept.Packets))
}

// Latest returns the footage from the last key frame on.
func (r *Recorder) Latest() Footage {
	const forever = 1<<63 - 1
	return (&Take{recorder: r, from: forever}).Footage()
}

// Take is a clip in the making. The recorder keeps its footage until it is released.
type Take struct {
	recorder *Recorder
	from     time.Duration
	// At is the event's time on the video's clock.
	At time.Duration
}

// Begin starts a take for an event in a frame, or with nil at the newest packet. It returns nil if nothing is kept.
func (r *Recorder) Begin(frame *capture.Frame) *Take {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.kept.Packets) == 0 {
		return nil
	}
	at := r.kept.Packets[len(r.kept.Packets)-1].Time
	if frame != nil {
		at = frame.Time
	}
	take := &Take{recorder: r, from: at - r.keep, At: at}
	r.holds[take] = struct{}{}
	return take
}

// Footage returns the take so far.
func (t *Take) Footage() Footage {
	r := t.recorder
	r.mu.Lock()
	defer r.mu.Unlock()
	return Footage{slices.Clone(r.kept.Packets[r.kept.keyBefore(t.from):]), slices.Clone(r.kept.Sightings)}
}

// Release ends the take, which may be nil.
func (t *Take) Release() {
	if t == nil {
		return
	}
	t.recorder.mu.Lock()
	defer t.recorder.mu.Unlock()
	delete(t.recorder.holds, t)
}
