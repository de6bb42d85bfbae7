package capture

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"watchd/internal/native/av"
)

var errNoFrames = errors.New("holds no frame that can be decoded")

// sniffSize, in bytes, is how much of a file is looked at to tell its format: several frames of 4K.
const sniffSize = 2 << 20

// demuxer reads a file's packets, as av.Input does.
type demuxer interface {
	Read() (Packet, error)
	Due() time.Duration
	Jumps() bool
	Close()
}

// recording is an open video file. Its rate and duration are 0 if it does not give them.
type recording struct {
	demuxer
	format   *Format
	rate     float64
	duration time.Duration
}

// openFile opens a video, and tells apart the faults that libav reports alike. Its errors leave the path out.
func openFile(path string) (*recording, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil && strings.Contains(path, "://"):
		return nil, errors.New("is an address, not a video file")
	case err != nil:
		return nil, withoutPath(err)
	case info.IsDir():
		return nil, errors.New("is a folder, not a video")
	case !info.Mode().IsRegular():
		return nil, errors.New("is a device or a pipe, not a video file")
	case info.Size() == 0:
		return nil, errors.New("the file is empty")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	start := func(size int64) []byte {
		data := make([]byte, min(size, info.Size()))
		n, _ := file.ReadAt(data, 0) // whoever reads the video meets any error again
		return data[:n]
	}
	if isHiChip(start(hichipHeader)) {
		return openHiChip(file, start(sniffSize)), nil
	}
	defer func() { _ = file.Close() }()
	input, err := av.OpenFile(path)
	if err != nil {
		if err = whyNoFrames(path, err); errors.Is(err, av.ErrNotVideo) {
			err = cmp.Or(unknownWrapper(start(sniffSize)), err)
		}
		return nil, err
	}
	if input.Raw() {
		if err := unknownWrapper(start(sniffSize)); err != nil {
			input.Close()
			return nil, err
		}
	}
	return &recording{demuxer: input, format: input.Format, rate: input.Rate, duration: input.Duration}, nil
}

// whyNoFrames returns the cause that a file's own state shows, or else otherwise.
func whyNoFrames(path string, otherwise error) error {
	file, err := os.Open(path)
	if err != nil {
		return withoutPath(err)
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && lacksIndex(file, info.Size()) {
		return errors.New("the video is cut off or still being written: this MP4 keeps its index at the end, and no frame can be read without it")
	}
	return otherwise
}

func withoutPath(err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}

// lacksIndex reports whether file begins as an MP4 but has no whole "moov" box.
func lacksIndex(file *os.File, size int64) bool {
	var box [16]byte
	for at := int64(0); ; {
		n, _ := file.ReadAt(box[:], at)
		kind, length := string(box[4:8]), int64(binary.BigEndian.Uint32(box[:]))
		if length == 1 {
			length = int64(binary.BigEndian.Uint64(box[8:]))
		}
		switch {
		case at == 0 && kind != "ftyp":
			return false
		case n < 8 || length < 8 || length > size-at:
			return true
		case kind == "moov":
			return false
		}
		at += length
	}
}
