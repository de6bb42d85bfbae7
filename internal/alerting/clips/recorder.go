// Package clips keeps a camera's last seconds, and makes snapshots and MP4 clips of them.
package clips

import (
	"image"
	"slices"
	"sync"
	"time"

	"watchd/capture"
	"watchd/internal/live/replay"
	"watchd/stream"
)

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

	mu        sync.Mutex
	packets   replay.Buffer
	sightings []Sighting
	holds     map[*Take]struct{}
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
	needed := p.Time - r.keep
	for take := range r.holds {
		needed = min(needed, take.from)
	}
	r.packets.Add(p, needed)
	if first, _, kept := r.packets.Span(); p.Key || !kept {
		r.sightings = slices.DeleteFunc(r.sightings, func(s Sighting) bool { return !kept || s.Time < first })
	}
}

// See keeps a sighting, whose labels must not change afterwards.
func (r *Recorder) See(s Sighting) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, _, kept := r.packets.Span(); kept {
		r.sightings = append(r.sightings, s)
	}
}

// Forget drops all that is kept.
func (r *Recorder) Forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.packets, r.sightings = replay.Buffer{}, nil
}

// Latest returns the footage from the last key frame on.
func (r *Recorder) Latest() Footage {
	return (&Take{recorder: r, from: replay.Newest}).Footage()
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
	_, at, kept := r.packets.Span()
	if !kept {
		return nil
	}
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
	return Footage{r.packets.From(t.from), slices.Clone(r.sightings)}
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
