package capture

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"time"
)

// HiChip cameras, sold under many names with the CamHi app, record .264 and .265 files that the
// supported releases of libav cannot read. Such a file is a row of blocks. Each begins with a tag and three
// little-endian numbers of 32 bits.
const (
	hichipHeader = 16
	hichipH264   = "HXVS" // begins the file, and gives the picture's size
	hichipH265   = "HXVT"
	hichipVideo  = "HXVF" // gives a length and a time in milliseconds; NAL units follow
	hichipAudio  = "HXAF" // the same, for sound
	hichipIndex  = "HXFI" // ends the video
)

// hichipFile reads the packets of such a file.
type hichipFile struct {
	file   *os.File
	from   *bufio.Reader
	format *Format

	frame, block []byte        // block has been read, and is not yet part of a frame
	stamp        time.Duration // of block
	skipped      bool          // bytes that were no block came before it
	due          time.Duration
	end          error
}

func isHiChip(start []byte) bool {
	tag := string(start[:min(len(start), len(hichipVideo))])
	return tag == hichipH264 || tag == hichipH265 || tag == hichipVideo || tag == hichipAudio
}

// openHiChip takes over a file, given its first bytes.
func openHiChip(file *os.File, start []byte) *recording {
	// Some cameras begin H.265 with H.264's tag, so the first unit that tells decides.
	codec := H264
	for unit := range Units(start) {
		if shown := codecShown(unit); (shown == H264 || shown == H265) && startsWithSets(shown, unit) {
			codec = shown
			break
		}
	}
	h := &hichipFile{file: file, from: bufio.NewReader(file), format: &Format{Codec: codec}}
	return &recording{demuxer: h, format: h.format}
}

// startsWithSets reports whether a unit is the parameter set that a stream begins with.
func startsWithSets(codec Codec, unit []byte) bool {
	role, _ := roleOf(codec, unit)
	return role == videoSet || role == sequenceSet
}

// Read joins blocks into a frame.
func (h *hichipFile) Read() (Packet, error) {
	p, sliced := Packet{Format: h.format}, false
	for h.frame = h.frame[:0]; h.end == nil && len(h.frame) <= maxPacketSize; h.end = h.readBlock() {
		first := true
		for unit := range Units(h.block) {
			if first && sliced && startsFrame(h.format.Codec, unit) {
				p.Data = h.frame
				return p, nil
			}
			role, _ := roleOf(h.format.Codec, unit)
			if first = false; role.isSlice() && !sliced {
				sliced, p.Time, p.Key, h.due = true, h.stamp, role == keySlice, h.stamp
			}
		}
		h.frame, p.Damaged = append(h.frame, h.block...), p.Damaged || h.skipped
	}
	if p.Data = h.frame; sliced || h.end == nil {
		return p, nil
	}
	return Packet{}, h.end
}

// readBlock reads on to the next block of video.
func (h *hichipFile) readBlock() error {
	for h.skipped = false; ; {
		header, err := h.from.Peek(hichipHeader)
		if errors.Is(err, io.EOF) && bytes.HasPrefix(header, []byte("H")) {
			return ErrCutOff
		} else if err != nil {
			return err
		}
		tag, size := string(header[:4]), int(binary.LittleEndian.Uint32(header[4:]))
		h.stamp = time.Duration(binary.LittleEndian.Uint32(header[8:])) * time.Millisecond
		switch {
		case tag == hichipIndex:
			return io.EOF
		case tag == hichipH264, tag == hichipH265:
			size = 0
		case tag != hichipVideo && tag != hichipAudio, size > maxPacketSize:
			h.skipped = true
			_, _ = h.from.Discard(1) // it has been peeked at
			continue
		}
		_, _ = h.from.Discard(hichipHeader)
		h.block = append(h.block[:0], make([]byte, size)...)
		if _, err := io.ReadFull(h.from, h.block); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return ErrCutOff
		} else if err != nil || tag == hichipVideo {
			return err
		}
	}
}

func (h *hichipFile) Due() time.Duration { return h.due }

// Jumps is true, since the times are the camera's own clock.
func (h *hichipFile) Jumps() bool { return true }

func (h *hichipFile) Close() { _ = h.file.Close() }
