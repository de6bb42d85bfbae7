package fragments

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mp4/codecs"

	"watchd/capture"
	"watchd/internal/native/av"
)

const (
	boxHeader = 8 // bytes: a size and a name
	// largestIndex and largestData bound a box, in bytes, so that a damaged size cannot take all the memory.
	largestIndex, largestData = 1 << 20, 128 << 20
)

// ErrEmpty says that a file holds no whole fragment of video.
var ErrEmpty = errors.New("the file holds no video")

// Reader reads a file that a Writer has made, or is making.
type Reader struct {
	// Whole is how many bytes of the file are its header and whole fragments.
	Whole int64
	// Length is how much video those hold.
	Length time.Duration

	file      io.ReaderAt
	format    *capture.Format
	sound     *capture.SoundFormat
	fragments []fragment
	next      int
}

type fragment struct {
	offset, size int64
	start        time.Duration
	key          bool // it starts with a key frame
}

// NewReader finds a file's fragments, without reading their video. Its packets will be shown with the geometry given.
func NewReader(file io.ReaderAt, size int64, geometry av.Geometry) (*Reader, error) {
	r := &Reader{file: file}
	var index []byte // of the fragment whose data comes next
	for at := int64(0); at+boxHeader <= size; {
		head, err := r.read(at, boxHeader)
		if err != nil {
			return nil, err
		}
		length, name := int64(binary.BigEndian.Uint32(head)), string(head[4:])
		if length < boxHeader || at+length > size || length > largestData || name != "mdat" && length > largestIndex {
			break
		}
		switch {
		case name == "ftyp" && at == 0:
		case name == "moov" && r.format == nil && at < largestIndex:
			err = r.readHeader(at+length, geometry)
		case name == "moof" && r.format != nil && index == nil:
			index, err = r.read(at, length)
		case name == "mdat" && index != nil:
			r.note(index, at-int64(len(index)), at+length)
			index = nil
		default:
			size = 0
		}
		if at += length; err != nil {
			return nil, err
		}
	}
	if r.Length <= 0 {
		return nil, ErrEmpty
	}
	return r, nil
}

func (r *Reader) read(offset, size int64) ([]byte, error) {
	data := make([]byte, size)
	_, err := r.file.ReadAt(data, offset)
	return data, err
}

func (r *Reader) readHeader(size int64, geometry av.Geometry) error {
	data, err := r.read(0, size)
	if err != nil {
		return err
	}
	var header fmp4.Init
	if header.Unmarshal(bytes.NewReader(data)) != nil {
		return ErrEmpty
	}
	for _, track := range header.Tracks {
		rate := max(int(track.TimeScale), 1)
		switch codec := track.Codec.(type) {
		case *codecs.H264:
			r.format = geometry.Format(capture.H264)
		case *codecs.H265:
			r.format = geometry.Format(capture.H265)
		case *codecs.MJPEG:
			r.format = geometry.Format(capture.MJPEG)
		case *codecs.Opus:
			r.sound = &capture.SoundFormat{Codec: av.Opus, Rate: rate, Channels: codec.ChannelCount}
		case *codecs.MPEG4Audio:
			config, _ := codec.Config.Marshal() // it has just been read
			r.sound = &capture.SoundFormat{Codec: av.AAC, Rate: rate, Channels: 1, Config: string(config)}
		}
	}
	return nil
}

// note takes a fragment's start and length from its index, a moof box, where the video comes first. See ISO 14496-12, 8.8.
func (r *Reader) note(index []byte, from, to int64) {
	const hasFlags, hasOffsets, notKey = 0x400, 0x800, 1 << 16
	f, word := fragment{offset: from, size: to - from}, binary.BigEndian.Uint32
	track := child(child(index, "moof"), "traf")
	if id, base, run := child(track, "tfhd"), child(track, "tfdt"), child(track, "trun"); len(id) >= 8 && word(id[4:]) == videoTrack && len(base) >= 12 && len(run) >= 12 {
		flags, ticks, entry := word(run), int64(binary.BigEndian.Uint64(base[4:])), 8
		for _, field := range []uint32{hasFlags, hasOffsets} {
			if flags&field != 0 {
				entry += 4
			}
		}
		f.start, f.key = timeOf(ticks), len(run) >= 12+entry && (flags&hasFlags == 0 || word(run[20:])&notKey == 0)
		for entries := run[12:]; len(entries) >= entry; entries = entries[entry:] {
			ticks += int64(word(entries))
		}
		r.Length = timeOf(ticks)
	}
	r.fragments, r.Whole = append(r.fragments, f), to
}

// child returns the contents of the first box with a name, or nil.
func child(boxes []byte, name string) []byte {
	for len(boxes) >= boxHeader {
		size := int(binary.BigEndian.Uint32(boxes))
		if size < boxHeader || size > len(boxes) {
			break
		}
		if string(boxes[4:boxHeader]) == name {
			return boxes[boxHeader:size]
		}
		boxes = boxes[size:]
	}
	return nil
}

// GoTo goes to the last key frame up to a time, and returns that frame's time.
func (r *Reader) GoTo(to time.Duration) (at time.Duration) {
	r.next = 0
	for i, f := range r.fragments {
		if f.key && f.start <= to {
			r.next, at = i, f.start
		}
	}
	return at
}

// Next returns the contents of the next fragment, or io.EOF. A damaged one has none.
func (r *Reader) Next() (packets []capture.Packet, sounds []capture.Sound, err error) {
	if r.next == len(r.fragments) {
		return nil, nil, io.EOF
	}
	f := r.fragments[r.next]
	r.next++
	data, err := r.read(f.offset, f.size)
	var parts fmp4.Parts
	if err != nil || parts.Unmarshal(data) != nil || len(parts) == 0 {
		return nil, nil, err
	}
	for _, track := range parts[0].Tracks {
		at := int64(track.BaseTime)
		for _, sample := range track.Samples {
			if track.ID == videoTrack {
				if r.format.Codec != capture.MJPEG {
					toAnnexB(sample.Payload)
				}
				packets = append(packets, capture.Packet{Format: r.format, Data: sample.Payload, Key: !sample.IsNonSyncSample, Time: timeOf(at + int64(sample.PTSOffset))})
			} else if r.sound != nil {
				sounds = append(sounds, capture.Sound{Format: r.sound, Data: sample.Payload, Time: r.sound.Length(at), Duration: r.sound.Length(int64(sample.Duration))})
			}
			at += int64(sample.Duration)
		}
	}
	return packets, sounds, nil
}
