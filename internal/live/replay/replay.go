// Package replay keeps a camera's latest packets from a key frame on, so that they can be decoded later.
package replay

import (
	"math"
	"slices"
	"time"

	"watchd/capture"
)

// maxBytes bounds the video in one Buffer: half a minute of 4K.
const maxBytes = 64 << 20

// Newest is later than any packet, so it stands for the last key frame.
const Newest = time.Duration(math.MaxInt64)

// Buffer is empty, or starts with a key frame. The zero value is ready. It is not safe for concurrent use.
type Buffer struct {
	packets []capture.Packet
	bytes   int
}

// Add keeps a packet, without copying its data. It lets go of the packets that decoding from the
// time needed does not take, and past the limit of the oldest key frame, even if that is the only one.
func (b *Buffer) Add(p capture.Packet, needed time.Duration) {
	if len(b.packets) == 0 && !p.Key {
		return
	}
	b.packets, b.bytes = append(b.packets, p), b.bytes+len(p.Data)
	if !p.Key && b.bytes <= maxBytes {
		return
	}
	start := b.keyBefore(needed)
	if b.bytes > maxBytes {
		start = max(start, 1)
		for start < len(b.packets) && !b.packets[start].Key {
			start++
		}
	}
	for _, old := range b.packets[:start] {
		b.bytes -= len(old.Data)
	}
	b.packets = slices.Delete(b.packets, 0, start)
}

// From returns the packets from the last key frame up to a time, or all if there is none so early.
func (b *Buffer) From(at time.Duration) []capture.Packet {
	return slices.Clone(b.packets[b.keyBefore(at):])
}

// Span returns the times of the first and the last packet, if there are any.
func (b *Buffer) Span() (first, last time.Duration, ok bool) {
	if len(b.packets) == 0 {
		return 0, 0, false
	}
	return b.packets[0].Time, b.packets[len(b.packets)-1].Time, true
}

func (b *Buffer) keyBefore(at time.Duration) int {
	for i, p := range slices.Backward(b.packets) {
		if p.Key && p.Time <= at {
			return i
		}
	}
	return 0
}
