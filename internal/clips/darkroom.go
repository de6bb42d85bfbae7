package clips

import (
	"encoding/json"
	"errors"
	"time"

	"watchd/capture"
	"watchd/internal/av"
	"watchd/stream"
)

// snapshotSide is the most pixels on a snapshot's longer side: enough for a phone, and quick to send.
const snapshotSide = 1280

// ErrNoPicture says that footage holds nothing that can be shown.
var ErrNoPicture = errors.New("the camera has sent no picture of late")

// Darkroom turns a camera's frames and packets into files. The zero value shows them as they are.
type Darkroom struct {
	// Retouch, if set, returns what is shown in place of each picture, and must leave the frame as
	// it is. Clips are then always encoded anew. It may be called from several goroutines.
	Retouch func(frame *capture.Frame, labels []stream.Label) *capture.Frame
}

// develop is the one way from a camera's picture to an encoder.
func (d Darkroom) develop(frame *capture.Frame, labels []stream.Label) *capture.Frame {
	if d.Retouch == nil {
		return frame
	}
	return d.Retouch(frame, labels)
}

// Snapshot returns a frame as a JPEG file.
func (d Darkroom) Snapshot(frame *capture.Frame, labels []stream.Label) ([]byte, error) {
	encoder := av.JPEGEncoder{MaxSide: snapshotSide}
	defer encoder.Close()
	return encoder.Encode(d.develop(frame, labels))
}

// Still returns the first frame of some footage as a JPEG file.
func (d Darkroom) Still(f Footage) (jpeg []byte, err error) {
	f.Packets = f.Packets[:min(1, len(f.Packets))]
	err = f.decode(func(frame *capture.Frame) (err error) {
		jpeg, err = d.Snapshot(frame, f.labelsAt(frame.Time))
		return err
	})
	return jpeg, err
}

// Copies reports whether Clip would copy the footage, which costs next to nothing.
func (d Darkroom) Copies(f Footage) bool {
	return d.Retouch == nil && copyable(f.Packets) != nil
}

// Clip writes footage to a path as H.264 in MP4, and returns the time of its first frame.
func (d Darkroom) Clip(path string, f Footage) (start time.Duration, err error) {
	if track := copyable(f.Packets); d.Retouch == nil && track != nil {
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
		shown := *d.develop(frame, f.labelsAt(frame.Time))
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
