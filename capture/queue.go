package capture

// queueLength is in packets: five seconds of most cameras, and room for the burst after a network stall.
const queueLength = 128

// Queue carries packets from a Camera's Handler, which must not wait, to the goroutine that decodes them.
type Queue struct {
	Packets  chan Packet
	skipping bool // until the next key frame
}

// NewQueue returns an empty queue.
func NewQueue() *Queue { return &Queue{Packets: make(chan Packet, queueLength)} }

// Put never waits, and reports whether it kept the packet. After one that finds no room, it drops
// the rest up to a key frame, since they would only decode as smears.
func (q *Queue) Put(packet Packet) bool {
	if !q.skipping || packet.Key {
		select {
		case q.Packets <- packet:
			q.skipping = false
		default:
			q.skipping = true
		}
	}
	return !q.skipping
}
