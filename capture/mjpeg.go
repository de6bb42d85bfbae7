package capture

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// The JPEG markers that matter here. Each follows a byte 0xff.
const (
	firstRestart = 0xd0
	startOfImage = 0xd8
	endOfImage   = 0xd9
)

var errNoJPEG = errors.New("no JPEG picture")

// jpegSplitter finds the pictures in a stream by JPEG's own markers. It skips all between them, so it
// does not matter how a camera writes its boundaries and part headers, or whether its lengths are right.
type jpegSplitter struct {
	from    *bufio.Reader
	picture []byte
	begun   bool // the next picture's first marker has been read
}

// next returns a picture, which is valid until the next call. One without an end marker runs up to
// the next, and the decoder says whether any of its data is missing.
func (s *jpegSplitter) next() (picture []byte, err error) {
	for s.picture = s.picture[:0]; !s.begun; {
		marker, err := s.toMarker()
		if err != nil {
			return nil, err
		}
		s.begun = marker == startOfImage
	}
	s.picture, s.begun = append(s.picture[:0], 0xff, startOfImage), false
	for {
		switch marker, err := s.toMarker(); {
		case err != nil:
			return nil, err
		case marker == endOfImage:
			return s.picture, nil
		case marker == startOfImage:
			s.begun = true
			return s.picture[:len(s.picture)-2], nil
		case marker < 0xc0, marker >= firstRestart && marker < startOfImage: // these are part of the compressed data
		default:
			// A segment is passed over by its length, as it may hold anything, even a thumbnail.
			if err := s.segment(); err != nil {
				return nil, err
			}
		}
	}
}

// toMarker adds to the picture up to and including the next marker, and returns that.
func (s *jpegSplitter) toMarker() (marker byte, err error) {
	for len(s.picture) <= maxPacketSize {
		data, err := s.from.ReadSlice(0xff)
		if s.picture = append(s.picture, data...); errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil {
			return 0, err
		}
		if marker, err = s.from.ReadByte(); err != nil || marker != 0xff {
			s.picture = append(s.picture, marker)
			return marker, err
		}
		_ = s.from.UnreadByte() // it was padding, and a byte has just been read
	}
	return 0, errNoJPEG
}

func (s *jpegSplitter) segment() error {
	length, err := s.from.Peek(2)
	if err != nil {
		return err
	}
	picture := bytes.NewBuffer(s.picture)
	_, err = io.CopyN(picture, s.from, int64(length[0])<<8|int64(length[1]))
	s.picture = picture.Bytes()
	return err
}
