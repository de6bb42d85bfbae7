package capture

import (
	"bytes"
	"slices"
	"time"

	"github.com/pion/rtp"
)

const (
	// rtpRate is the ticks in a second that the standards give every video format's RTP clock.
	rtpRate = 90000
	// maxPacketSize, in bytes, is several times a 4K camera's key frame.
	maxPacketSize = 8 << 20
	// otherCodecRun is how many packets in a row show that a camera has changed its codec, and that it is not damage.
	otherCodecRun = 8
)

// markerUse is what a camera's marker bit has been seen to mean.
type markerUse int

const (
	markerUntested markerUse = iota
	markerEndsFrames
	markerEndsSlices // so only the start of the next frame ends one
)

// assembler joins RTP packets into whole frames.
type assembler struct {
	emit  func(Packet)
	track *videoTrack
	taken func(stamp uint32) time.Time // by the camera's sender reports; may be nil

	format    *Format
	unpack    unpacker
	confirmed bool // a packet has looked like the format's codec
	strangers int  // how many in a row have looked like another

	marker  markerUse
	marked  bool // the last slice came with a marker
	sliced  bool // data holds a slice
	started bool
	data    []byte
	stamp   uint32 // of the frame in data
	ticks   int64  // the same from the first frame, without wrapping
	damaged bool
	gap     bool // packets are missing just before the next
}

func newAssembler(track *videoTrack, emit func(Packet)) *assembler {
	a := &assembler{emit: emit, track: track}
	a.use(track.codec)
	return a
}

// use starts on a codec, and emits the description's parameter sets if they are for that one.
func (a *assembler) use(codec Codec) {
	a.format, a.unpack = &Format{Codec: codec}, newUnpacker(codec)
	a.data, a.sliced, a.marked, a.strangers = a.data[:0], false, false, 0
	if codec == a.track.codec && codec != mpeg4 {
		a.emit(Packet{Format: a.format, Data: a.track.header})
	}
}

// lose notes that packets are missing before the next.
func (a *assembler) lose() {
	a.damaged, a.gap = true, true
}

// followCodec believes the packets over the description, which some cameras keep when their codec is changed.
func (a *assembler) followCodec(payload []byte) {
	if a.format.Codec == mpeg4 {
		return // its packets have no header to go by
	}
	switch shown := codecShown(payload); {
	case shown == "" || shown == a.format.Codec:
		a.confirmed, a.strangers = a.confirmed || shown != "", 0
	case !a.confirmed || a.strangers+1 >= otherCodecRun:
		a.use(shown)
		a.confirmed = true
	default:
		a.strangers++
	}
}

func (a *assembler) add(p *rtp.Packet) {
	if len(p.Payload) == 0 {
		return // padding
	}
	a.followCodec(p.Payload)
	if !a.started {
		a.started, a.stamp = true, p.Timestamp
	} else if p.Timestamp != a.stamp {
		// Without a marker, what was lost may belong to either frame.
		a.endFrame()
		a.damaged = a.damaged || a.gap
		a.ticks += int64(int32(p.Timestamp - a.stamp))
		a.stamp = p.Timestamp
	}
	held := len(a.data)
	a.gap = false
	var err error
	if a.data, err = a.unpack(a.data, p); err != nil {
		a.damaged = true
	}
	if a.format.Codec == H264 || a.format.Codec == H265 {
		a.noteUnits(held)
	}
	if len(a.data) > maxPacketSize {
		a.data, a.damaged = a.data[:0], true
	}
	if p.Marker {
		if a.marked = a.sliced; !a.sliced || a.marker == markerEndsFrames {
			a.flush(len(a.data))
		}
	}
}

// noteUnits tests the last marker against the units that have just come, from an offset in data on.
func (a *assembler) noteUnits(from int) {
	for unit := range Units(a.data[from:]) {
		role, _ := roleOf(a.format.Codec, unit)
		switch {
		case !a.marked:
		case startsFrame(a.format.Codec, unit):
			a.trustMarker()
			// Flushing moves the units, so they are gone through anew.
			a.flush(from)
			a.noteUnits(0)
			return
		case role.isSlice():
			a.marker, a.marked = markerEndsSlices, false
		}
		a.sliced = a.sliced || role.isSlice()
	}
}

// endFrame is called when the timestamp changes.
func (a *assembler) endFrame() {
	if a.marked {
		a.trustMarker()
	}
	a.flush(len(a.data))
}

// trustMarker is called when the next frame begins after a marker.
func (a *assembler) trustMarker() {
	if a.marked = false; a.marker == markerUntested {
		a.marker = markerEndsFrames
	}
}

// flush emits the first bytes of data as a frame.
func (a *assembler) flush(size int) {
	if size == 0 {
		return
	}
	rate := a.track.rate
	at := time.Duration(a.ticks/rate)*time.Second + time.Duration(a.ticks%rate)*time.Second/time.Duration(rate)
	p := Packet{Format: a.format, Data: a.data[:size], Time: at, Damaged: a.damaged}
	if a.format.Codec == mpeg4 && isIntraPlane(p.Data) {
		p.Key, p.Data = true, slices.Concat(a.track.header, p.Data)
	}
	if a.taken != nil {
		p.Taken = a.taken(a.stamp)
	}
	a.emit(p)
	a.data, a.damaged, a.sliced = append(a.data[:0], a.data[size:]...), false, false
}

// isIntraPlane reports whether a frame of MPEG-4 stands alone.
func isIntraPlane(frame []byte) bool {
	_, plane, _ := bytes.Cut(frame, []byte{0, 0, 1, 0xb6})
	return len(plane) > 0 && plane[0]>>6 == 0
}
