package capture

import (
	"context"
	"errors"
	"fmt"
)

// Info describes a camera's video.
type Info struct {
	Codec         Codec
	Width, Height int  // upright, in pixels
	Playable      bool // browsers can show it without re-encoding
}

// Check connects once and decodes one frame.
func (c *Camera) Check(ctx context.Context) (Info, error) {
	connection, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var (
		decoder Decoder
		info    Info
	)
	defer decoder.Close()
	err := c.connect(connection, new(clock), func(p Packet) {
		var frame *Frame
		err := decoder.Send(p)
		if err == nil {
			frame, err = decoder.Receive()
		}
		switch {
		case err != nil:
			stop(fmt.Errorf("%s: %w", c, err))
		case frame != nil:
			info = Info{p.Format.Codec, frame.Image.Rect.Dx(), frame.Image.Rect.Dy(), p.Playable}
			stop(nil)
		}
	}, nil)
	switch {
	case info != Info{}:
		return info, nil
	case errors.Is(err, context.DeadlineExceeded):
		return info, fmt.Errorf("%s sent no picture in time: %w", c, err)
	}
	return info, err
}
