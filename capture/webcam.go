package capture

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"time"

	"watchd/internal/native/av"
)

// webcamPoll is how often a webcam is asked for a frame. A blocking read could not be stopped if it hung.
const webcamPoll = 8 * time.Millisecond

var errUnplugged = errors.New("is not plugged in")

// webcamFeed is the path of a V4L2 device.
type webcamFeed string

func (f webcamFeed) String() string { return string(f) }

func (f webcamFeed) play(ctx context.Context, emit func(Packet)) error {
	input, err := av.OpenWebcam(string(f))
	if err != nil {
		return f.explain(err)
	}
	defer input.Close()
	for ctx.Err() == nil {
		switch packet, err := input.Read(); {
		case errors.Is(err, syscall.EAGAIN):
			time.Sleep(webcamPoll)
		case err != nil:
			return f.explain(err)
		default:
			emit(packet)
		}
	}
	return ctx.Err()
}

func (f webcamFeed) explain(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the webcam %s %w", f, errUnplugged)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("the webcam %s may not be opened; add watchd's user to the video group", f)
	case errors.Is(err, syscall.EBUSY):
		return fmt.Errorf("the webcam %s is in use by another program", f)
	case errors.Is(err, syscall.ENOTTY), errors.Is(err, syscall.ENODEV):
		return fmt.Errorf("%s is not a webcam that gives video, or was unplugged", f)
	}
	return fmt.Errorf("the webcam %s cannot be read: %w", f, err)
}
