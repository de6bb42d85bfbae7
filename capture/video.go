package capture

import (
	"errors"
	"fmt"
	"io"
	"time"

	"watchd/internal/native/av"
)

// Video reads the frames of a file in order. It is not safe for concurrent use.
type Video struct {
	path    string
	input   *recording
	viewer  viewer
	decoder Decoder
	clock   clock
	frame   Frame
	start   time.Duration // the container's time for the first frame
	end     error         // why there are no more packets
}

// Open opens a video file. Its errors, and those of Next, begin with path.
func Open(path string) (*Video, error) {
	return OpenViewed(path, View{})
}

// OpenViewed is Open for a recording from a camera whose picture must be turned or stretched.
func OpenViewed(path string, view View) (*Video, error) {
	viewer, err := newViewer(view)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	input, err := openFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Video{path: path, input: input, viewer: viewer}, nil
}

// Duration returns the video's length, or 0 if the file does not say.
func (v *Video) Duration() time.Duration { return v.input.duration }

// Next returns the next frame, which is valid until the next call. The first has time zero.
// After the last it returns io.EOF, or ErrCutOff if the file ends too soon.
func (v *Video) Next() (*Frame, error) {
	for {
		frame, err := v.decoder.Receive()
		switch {
		case err != nil:
		case frame != nil:
			if frame.Number == 1 {
				v.start = frame.Time
			}
			v.frame = *frame
			v.frame.Time -= v.start
			return &v.frame, nil
		case v.end != nil:
			return nil, v.ending()
		default:
			err = v.feed()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", v.path, err)
		}
	}
}

func (v *Video) feed() error {
	var packet Packet
	if packet, v.end = v.input.Read(); v.end != nil {
		v.decoder.Drain()
		return nil //nolint:nilerr // Next reports it after the frames that the decoder holds back
	}
	v.viewer.apply(&packet)
	if v.input.Jumps() {
		packet.Time = v.clock.tick(packet.Time, time.Time{}, true)
	}
	// A file is read on past a damaged stretch, however long.
	if err := v.decoder.Send(packet); !errors.Is(err, av.ErrUndecodable) {
		return err
	}
	return nil
}

func (v *Video) ending() error {
	// Where no header gives the length, only a broken last frame shows a cut.
	if errors.Is(v.end, io.EOF) && (v.input.duration == 0 || v.input.Jumps()) && v.decoder.EndedMidFrame() {
		v.end = ErrCutOff
	}
	whole := errors.Is(v.end, io.EOF)
	switch {
	case v.frame.Number == 0 && whole:
		return fmt.Errorf("%s: %w", v.path, whyNoFrames(v.path, errNoFrames))
	case v.frame.Number == 0:
		// Not ErrCutOff, which tells callers that there are frames to use.
		return fmt.Errorf("%s: %s before its first frame", v.path, v.end.Error())
	case whole:
		return io.EOF
	}
	return fmt.Errorf("%s: %w after frame %d, at %.1f s", v.path, v.end, v.frame.Number, v.frame.Time.Seconds())
}

// Close releases the file and the last frame.
func (v *Video) Close() {
	v.decoder.Close()
	v.input.Close()
}
