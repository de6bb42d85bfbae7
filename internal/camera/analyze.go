package camera

import (
	"context"
	"time"

	"watchd/capture"
	"watchd/internal/pipeline"
	"watchd/stream"
)

const (
	// maxLag is how long a packet may have waited before analysis gives way to catching up.
	maxLag = 400 * time.Millisecond
	// maxBlindTime is the most video that goes unanalysed meanwhile, so that tracks live on.
	maxBlindTime = 400 * time.Millisecond
)

// analysis is the state of the goroutine that decodes and analyses.
type analysis struct {
	*Camera
	decoder capture.Decoder
	drops   dropCounter
	last    time.Duration // the time of the last frame analysed
}

func (c *Camera) analyze(ctx context.Context) {
	a := analysis{Camera: c, drops: dropCounter{total: &c.dropped}}
	defer a.decoder.Close()
	for {
		select {
		case <-ctx.Done():
			return
		case packet := <-c.queue.packets:
			started := time.Now()
			c.busySince.Store(&started)
			c.spend(func() {
				if err := a.decode(packet, started.Sub(packet.Received) > maxLag); err != nil {
					c.setFault(err, "")
				}
			})
			c.busySince.Store(nil)
		}
	}
}

func (a *analysis) decode(packet capture.Packet, behind bool) error {
	began := time.Now()
	err := a.decoder.Send(packet) // libav decodes here, and Receive only hands the frame over
	if a.Stages().Decode.Since(began); err != nil {
		return err
	}
	for {
		frame, err := a.decoder.Receive()
		if frame == nil {
			return err
		}
		switch {
		case !a.pipeline.Due(frame.Time) || a.drops.has(frame.Time):
		case behind && frame.Time-a.last < maxBlindTime:
			a.drops.add(frame.Time)
		default:
			a.last = frame.Time
			a.publish(a.pipeline.Step(frame))
		}
		a.outlet.frame(frame)
	}
}

// publish hands on what a frame showed. Nothing here may wait, or keep a part of the result.
func (c *Camera) publish(result *pipeline.Result) {
	defer c.Stages().Rules.Since(time.Now())
	c.analyzed.Add(1)
	if c.learn != nil {
		c.learn(result)
	}
	labels := make([]stream.Label, len(result.People))
	for i, person := range result.People {
		labels[i] = stream.Label{ID: person.ID, Box: person.Box, Action: person.Action, Confidence: person.Confidence}
	}
	c.setView(view{size: result.Image.Rect.Size(), tracks: labels})
	c.outlet.result(result, labels)
}
