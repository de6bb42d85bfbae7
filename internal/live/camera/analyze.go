package camera

import (
	"context"
	"slices"
	"time"

	"watchd/capture"
	"watchd/internal/live/idle"
	"watchd/stream"
	"watchd/watch"
)

// analysis is the state of the goroutine that decodes and analyses.
type analysis struct {
	*Camera
	decoder  *idle.Decoder
	drops    dropCounter
	load     loadMeter
	last     time.Duration // the time of the last frame analysed
	awoke    time.Time     // when it last caught up after idling
	someone  time.Time     // when a person was last in view
	skipping bool          // until the next key frame
}

// work is the packet in hand. It has not started while the camera waits for a core.
type work struct{ received, started time.Time }

func (c *Camera) analyze(ctx context.Context) {
	a := analysis{Camera: c, decoder: idle.New(c.pipeline), drops: dropCounter{total: &c.dropped}}
	a.decoder.Full = c.newDecoder()
	a.decoder.Full.Wanted = func(at time.Duration) bool { return c.pipeline.Due(at) || c.outlet.needsFrames() }
	defer a.decoder.Close()
	for {
		select {
		case <-ctx.Done():
			return
		case packet := <-c.queue.Packets:
			packet = a.takeTurn(packet)
			// Waking for each packet would be a tenth of an idle camera's cost.
			if len(c.queue.Packets) == 0 {
				time.Sleep(a.decoder.Leisure(packet) - time.Since(packet.Received))
			}
		}
	}
}

func (a *analysis) occupied() bool { return time.Since(a.someone) < occupiedFor }

// takeTurn waits for a core, and handles a packet and those behind it until the turn is spent. It returns the last.
func (a *analysis) takeTurn(packet capture.Packet) capture.Packet {
	a.working.Store(&work{received: packet.Received})
	defer a.working.Store(nil)
	defer a.share.turns.take(a.occupied())()
	for spent := a.cpu.Load() + int64(turnLength); ; packet = <-a.queue.Packets {
		started := time.Now()
		a.working.Store(&work{packet.Received, started})
		a.spend(func() {
			if err := a.decode(packet, started); err != nil {
				a.setFault(err, "")
			}
		})
		if a.idle.Swap(a.decoder.Idle()) && !a.decoder.Idle() {
			a.awoke = time.Now()
		}
		a.measureLoad(&a.load, started)
		if len(a.queue.Packets) == 0 || a.cpu.Load() >= spent {
			return packet
		}
	}
}

func (a *analysis) decode(packet capture.Packet, now time.Time) error {
	// Waiting behind the packets that were kept while idle is no sign of overload.
	waited := min(now.Sub(packet.Received), now.Sub(a.awoke))
	pace := a.share.pace(now, waited, a.arrivals.figures().keyInterval, a.occupied())
	a.load.worstWait = max(a.load.worstWait, waited)
	if a.outlet.needsFrames() {
		a.decoder.Wake()
	}
	if a.skipping = a.skipping && !packet.Key || !a.decoder.Idle() && (pace.skip && !packet.Key || pace.skipKey); a.skipping {
		a.drops.add(packet.Time)
		return nil
	}
	a.decoder.Send(packet)
	for first := true; ; first = false {
		frame, err := a.decoder.Receive()
		if frame == nil {
			return err
		}
		switch held := a.decoder.Idle(); {
		case !a.pipeline.Due(frame.Time) || !held && a.drops.has(frame.Time):
		case !held && frame.Time-a.last < pace.spacing:
			if a.drops.add(frame.Time); pace.yielding {
				a.load.yielded++
			}
		default:
			if first || !held { // one look vouches for several held frames
				a.analyzed.Add(1)
			}
			a.last = frame.Time
			result := a.pipeline.Step(frame)
			a.decoder.See(result)
			if slices.ContainsFunc(result.People, func(p watch.Person) bool { return !p.Lifeless }) {
				a.someone = now
			}
			a.publish(result)
		}
		a.outlet.frame(frame)
	}
}

// publish hands on what a frame showed. Nothing here may wait, or keep a part of the result.
func (c *Camera) publish(result *watch.Result) {
	defer c.Stages().Rules.Since(time.Now())
	if c.learn != nil {
		c.learn(result)
	}
	labels := make([]stream.Label, len(result.People))
	for i, person := range result.People {
		labels[i] = stream.Label{ID: person.ID, Box: person.Box, State: person.State, Action: person.Action, Confidence: person.Confidence}
	}
	c.setView(view{size: result.Image.Rect.Size(), tracks: labels})
	c.outlet.result(result, labels)
}
