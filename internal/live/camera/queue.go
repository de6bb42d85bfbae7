package camera

import (
	"sync/atomic"
	"time"

	"watchd/capture"
	"watchd/flow"
)

// queueLength is in packets: five seconds of most cameras, and room for the burst after a network stall.
const queueLength = 128

// queue carries packets from the network to the decoder.
type queue struct {
	packets  chan capture.Packet
	skipping bool // until the next key frame
	drops    dropCounter
}

func newQueue(dropped *atomic.Int64) queue {
	return queue{packets: make(chan capture.Packet, queueLength), drops: dropCounter{total: dropped}}
}

// put never waits. After a packet that finds no room, the rest up to a key frame would only decode as smears.
func (q *queue) put(packet capture.Packet) {
	if !q.skipping || packet.Key {
		select {
		case q.packets <- packet:
			q.skipping = false
			return
		default:
			q.skipping = true
		}
	}
	q.drops.add(packet.Time)
}

// dropCounter counts the frames that analysis should have had: one in each of its steps.
type dropCounter struct {
	total *atomic.Int64
	next  int64 // the first step not counted
}

func (d *dropCounter) add(at time.Duration) {
	if !d.has(at) {
		d.next = flow.Tick(at) + 1
		d.total.Add(1)
	}
}

func (d *dropCounter) has(at time.Duration) bool { return flow.Tick(at) < d.next }
