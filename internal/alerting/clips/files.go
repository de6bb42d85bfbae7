package clips

import (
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
func Still(f Footage) (jpeg []byte, err error) {
	f.Packets = f.Packets[:min(1, len(f.Packets))]
	err = f.decode(func(frame *capture.Frame) (err error) {
		jpeg, err = Snapshot(frame)
		return err
	})
	return jpeg, err
}

// Copies reports whether Clip would copy the footage, which costs next to nothing.
func Copies(f Footage) bool {
	return copyable(f.Packets) != nil
}

// Clip writes footage to a path as H.264 in MP4, and returns the time of its first frame.
func Clip(path string, f Footage) (start time.Duration, err error) {
	if track := copyable(f.Packets); track != nil {
		return f.Packets[0].Time, writeCopy(path, track)
	}
	writer, err := av.CreateMP4(path)
	if err != nil {
		return 0, err
	}
	started := false
	err = f.decode(func(frame *capture.Frame) error {
		if !started {
			start, started = frame.Time, true
		}
		shown := *frame
		shown.Time = frame.Time - start
		return writer.Write(&shown)
	})
	return start, errors.Join(err, writer.Close())
}

func (f Footage) decode(each func(*capture.Frame) error) error {
	var decoder capture.Decoder
	defer decoder.Close()
	result := ErrNoPicture
	for i := range len(f.Packets) + 1 {
		if i == len(f.Packets) {
			decoder.Drain()
		} else if err := decoder.Send(f.Packets[i]); err != nil {
			return err
		}
		for {
			frame, err := decoder.Receive()
			if frame == nil && err == nil {
				break
			}
			if err == nil {
				err = each(frame)
			}
			if result = err; err != nil {
				return err
			}
		}
	}
	return result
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
