package clips

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"watchd/capture"
	"watchd/internal/native/av"
	"watchd/stream"
)

// snapshotSide is the most pixels on a snapshot's longer side: enough for a phone, and quick to send.
const snapshotSide = 1280

// ErrNoPicture says that footage holds nothing that can be shown.
var ErrNoPicture = errors.New("the camera has sent no picture of late")

// Snapshot returns a frame as a JPEG file.
func Snapshot(frame *capture.Frame) ([]byte, error) {
	encoder := av.JPEGEncoder{MaxSide: snapshotSide}
	defer encoder.Close()
	return encoder.Encode(frame)
}

// Still returns the first frame of some footage as a JPEG file.
func Still(f Footage) ([]byte, error) {
	if len(f.Packets) == 0 {
		return nil, ErrNoPicture
	}
	var decoder capture.Decoder
	defer decoder.Close()
	if err := decoder.Send(f.Packets[0]); err != nil {
		return nil, err
	}
	decoder.Drain()
	frame, err := decoder.Receive()
	if frame == nil {
		return nil, cmp.Or(err, ErrNoPicture)
	}
	return Snapshot(frame)
}

// Copies reports whether Clip would copy the footage, which costs next to nothing.
func Copies(f Footage) bool { return copyable(f.Packets) }

// Clip writes footage to a path as H.264 in MP4, with any sound as AAC, and returns the time of its first frame.
func Clip(path string, f Footage) (start time.Duration, err error) {
	packets := f.Packets
	if !copyable(packets) {
		if packets, err = recode(packets); err != nil {
			return 0, err
		}
	}
	if len(packets) == 0 {
		return 0, ErrNoPicture
	}
	return packets[0].Time, writeCopy(path, packets)
}

func recode(packets []capture.Packet) (all []capture.Packet, err error) {
	var recoder av.Recoder
	defer recoder.Close()
	for _, p := range packets {
		done, err := recoder.Recode(p)
		if err != nil {
			return nil, err
		}
		all = append(all, done...)
	}
	last, err := recoder.Drain()
	return append(all, last...), err
}

// Boxes returns the tracks of a clip that starts at one time and has its event at another, as JSON.
func (f Footage) Boxes(start, event time.Duration) ([]byte, error) {
	type frame struct {
		T      float64        `json:"t"`
		Width  int            `json:"width"`
		Height int            `json:"height"`
		Tracks []stream.Label `json:"tracks"`
	}
	seconds := func(at time.Duration) float64 { return float64((at - start).Milliseconds()) / 1000 }
	frames := []frame{}
	for _, s := range f.Sightings {
		if s.Time >= start {
			frames = append(frames, frame{seconds(s.Time), s.Size.X, s.Size.Y, append([]stream.Label{}, s.Labels...)})
		}
	}
	return json.Marshal(map[string]any{"event_t": max(seconds(event), 0), "frames": frames})
}
