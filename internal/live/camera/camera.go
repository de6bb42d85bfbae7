// Package camera runs one live camera: from its packets to its viewers, and through the
// pipeline to its tracks.
//
// One goroutine receives and never waits. Another decodes and analyses, and sheds work
// when it falls behind. Whatever follows from an analysed frame starts in publish.
package camera

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"watchd/capture"
	"watchd/internal/live/sight"
	"watchd/stream"
	"watchd/watch"
)

// Camera is one running camera. Its methods are safe for concurrent use.
type Camera struct {
	name     string
	source   interface{ Online() bool }
	receive  func(context.Context, capture.Handler)
	pipeline *watch.Pipeline
	hardware capture.Hardware
	stream   *stream.Stream
	log      *zap.Logger
	mask     func(string) string

	audio bool
	deaf  atomic.Bool // it was asked for sound, and has none

	outlet   outlet
	observer Observer
	learn    func(*watch.Result)

	share                     *Share
	arrivals                  arrivals
	began                     time.Time
	queue                     *capture.Queue
	analyzed                  atomic.Int64
	dropped                   atomic.Int64
	cpu                       atomic.Int64 // nanoseconds
	idle, overloaded, starved atomic.Bool
	working                   atomic.Pointer[work] // nil while it waits for a packet

	mu       sync.Mutex
	online   bool   // frames are being decoded
	fault    string // why not
	unusable bool   // and that is no outage
	latest   view
	// mainError or substreamError says why one of two streams fails.
	mainError, substreamError string
}

// Observer is told of all that a camera receives and sees. It must not wait, or keep a part of a result.
type Observer interface {
	// Packet takes the video that may be kept and shown.
	Packet(capture.Packet)
	// Result comes with labels that will not change. Only shown may be kept or shown: the result's own frame is for analysis.
	Result(r *watch.Result, shown *capture.Frame, labels []stream.Label)
	// Sight returns what it makes of all that, and of the camera's Feed, and the time in which a fall could have been missed.
	Sight() (state sight.State, unseen time.Duration)
}

// Observe sets the camera's observer. It comes before Run.
func (c *Camera) Observe(o Observer) { c.observer = o }

// Options are a Camera's parts.
type Options struct {
	Name   string
	Source *capture.Camera
	// Substream, if given, is analysed in place of Source, which is only shown. Privacy mode opens it alone.
	Substream *capture.Camera
	// Pipeline belongs to the Camera from now on.
	Pipeline *watch.Pipeline
	Log      *zap.Logger
	// Decoder is the hardware to decode with, if any.
	Decoder capture.Hardware
	// Privacy gives viewers and the observer outlines in place of the camera's video.
	Privacy bool
	// Share, if given, is common to the cameras of a box.
	Share *Share
	// Mask takes secrets out of an error before the API shows it.
	Mask func(string) string
	// Learn, if given, sees each result first, and may take events out of it. It must not wait.
	Learn func(*watch.Result)
}

// New returns a camera that is ready to Run.
func New(o Options) *Camera {
	c := &Camera{name: o.Name, pipeline: o.Pipeline, hardware: o.Decoder, log: o.Log.Named(o.Name), mask: o.Mask, learn: o.Learn}
	c.share, c.began = cmp.Or(o.Share, &Share{}), time.Now()
	if c.outlet = (plainOutlet{c}); o.Privacy {
		c.outlet = newPrivateOutlet(c)
	}
	if o.Substream != nil && !o.Privacy {
		pair := capture.NewPair(o.Source, o.Substream)
		c.outlet, c.source = pairOutlet{plainOutlet{c}}, pair
		c.receive = func(ctx context.Context, handler capture.Handler) { c.runPair(ctx, pair, handler) }
	} else {
		only := cmp.Or(o.Substream, o.Source)
		c.source, c.receive = only, only.Run
	}
	c.queue = capture.NewQueue()
	c.stream = stream.New(func(err error) { c.log.Error("viewers get no picture: " + err.Error()) })
	if c.audio = o.Source != nil && o.Source.Listens(); c.audio {
		c.stream.CarrySound()
	}
	return c
}

// Name returns the camera's name in the configuration.
func (c *Camera) Name() string { return c.name }

// Stream returns what viewers join.
func (c *Camera) Stream() *stream.Stream { return c.stream }

// newDecoder returns one that tries the camera's hardware, and logs why it falls back to software.
func (c *Camera) newDecoder() capture.Decoder {
	return capture.Decoder{Hardware: c.hardware, Fallback: func(err error) { c.log.Warn(err.Error()) }}
}

// Stages returns the counters of the camera's work.
func (c *Camera) Stages() *watch.Stages { return &c.pipeline.Stages }

// Close ends the viewers and frees the pipeline. Run must have returned, if it was called.
func (c *Camera) Close() {
	c.stream.Close()
	c.outlet.close()
	c.pipeline.Close()
}

// Run watches until ctx ends. It is called once.
func (c *Camera) Run(ctx context.Context) {
	var analysis sync.WaitGroup
	defer analysis.Wait()
	analysis.Go(func() { c.analyze(ctx) })
	drops := dropCounter{total: &c.dropped}
	c.receive(ctx, capture.Handler{
		Packet: func(packet capture.Packet) {
			defer c.Stages().Receive.Since(time.Now())
			c.arrivals.add(packet)
			c.outlet.packet(packet)
			if !c.queue.Put(packet) {
				drops.add(packet.Time)
			}
		},
		Waiting: c.setWaiting,
		Offline: func(err error, retry time.Duration) {
			c.setFault(err, fmt.Sprintf("; trying again in %.0f s", max(1, retry.Seconds())))
		},
	})
}
