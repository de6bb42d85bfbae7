package recording

import (
	"image"
	"sync"
	"sync/atomic"
	"time"

	"watchd/capture"
	"watchd/stream"
)

const (
	// writeEvery is how often what has come is written, and so about what a crash loses. Waking for each packet would cost more than writing.
	writeEvery = time.Second
	// These bound what waits for the disk: half a minute of 4K, and five minutes of frames.
	maxQueueBytes, maxQueueLength = 32 << 20, 12_000
)

// Sighting is who was in one analysed frame.
type Sighting struct {
	Time   time.Duration
	Size   image.Point
	Labels []stream.Label
}

// input is a gap if it has a cause, or else a sighting if it has labels, or else a packet.
type input struct {
	gap      Cause
	sighting Sighting
	packet   capture.Packet
}

// Recorder takes one camera's video. Its methods are safe for concurrent use, and never wait.
type Recorder struct {
	archive   *Archive
	camera    string
	heldUntil atomic.Int64 // the end of the latest pin, in Unix milliseconds
	writing   busy
	closed    chan struct{}

	mu     sync.Mutex
	queue  []input
	bytes  int
	paused bool
}

// Record starts recording the camera with an ID: everything, or only the time around people.
func (a *Archive) Record(camera string, onlyPeople bool) *Recorder {
	r := &Recorder{archive: a, camera: camera, closed: make(chan struct{})}
	a.mu.Lock()
	a.recorders[r] = struct{}{}
	a.mu.Unlock()
	a.nudge()
	a.writers.Go(func() {
		r.run(&gate{recorder: r, onlyPeople: onlyPeople, cutter: cutter{archive: a, camera: camera, gap: Stopped}})
	})
	return r
}

// Packet takes a packet, without copying its data.
func (r *Recorder) Packet(p capture.Packet) {
	if p.Received.IsZero() {
		p.Received = time.Now()
	}
	r.put(input{packet: p})
}

// See takes a sighting, whose labels must not change afterwards.
func (r *Recorder) See(s Sighting) {
	if len(s.Labels) > 0 {
		r.put(input{sighting: s})
	}
}

// Pause stops or resumes the recording.
func (r *Recorder) Pause(paused bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if paused && !r.paused {
		r.queue = append(r.queue, input{gap: Paused})
	}
	r.paused = paused
}

func (r *Recorder) put(in input) {
	r.mu.Lock()
	overflows := !r.paused && (r.bytes > maxQueueBytes || len(r.queue) > maxQueueLength)
	if overflows {
		r.queue, r.bytes = []input{{gap: DiskFault}}, 0
	}
	if !r.paused {
		r.queue, r.bytes = append(r.queue, in), r.bytes+len(in.packet.Data)
	}
	r.mu.Unlock()
	if overflows && r.archive.volume.Load() != nil {
		r.archive.fail(errSlow)
	}
}

// Close ends the recording. What still waits is written afterwards.
func (r *Recorder) Close() { close(r.closed) }

func (r *Recorder) run(g *gate) {
	defer func() {
		g.close()
		r.archive.mu.Lock()
		defer r.archive.mu.Unlock()
		delete(r.archive.recorders, r)
	}()
	var spare []input
	for ticks := time.Tick(writeEvery); ; {
		select {
		case <-ticks:
			spare = r.write(g, spare)
		case <-r.closed:
			r.write(g, spare)
			return
		}
	}
}

// write swaps the queue for an empty one, writes it, and returns it for reuse. While the folder is away the queue waits.
func (r *Recorder) write(g *gate, empty []input) []input {
	defer r.writing.begin()()
	if r.archive.volume.Load() == nil {
		g.cutter.follow()
		return empty
	}
	r.mu.Lock()
	batch := r.queue
	r.queue, r.bytes = empty, 0
	r.mu.Unlock()
	for _, in := range batch {
		g.take(in)
	}
	g.cutter.flush(len(batch) == 0)
	clear(batch)
	return batch[:0]
}
