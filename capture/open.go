package capture

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"strings"

	"watchd/internal/native/av"
)

var errNoFrames = errors.New("holds no frame that can be decoded")

// openFile opens a video, and tells apart the faults that libav reports alike. Its errors leave the path out.
func openFile(path string) (*av.Input, error) {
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
	input, err := av.OpenFile(path)
	if err != nil {
		return nil, whyNoFrames(path, err)
	}
	return input, nil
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
