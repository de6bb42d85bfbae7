package capture

import (
	"bufio"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
)

// httpFeed is a camera that sends MJPEG over HTTP.
type httpFeed struct {
	remote
}

func (f *httpFeed) play(ctx context.Context, emit func(Packet)) error {
	response, err := f.request(ctx, http.MethodGet, nil, func() []byte { return nil })
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	kind, _, _ := strings.Cut(strings.ToLower(response.Header.Get("Content-Type")), ";")
	multipart := strings.HasPrefix(kind, "multipart/")
	// Some cameras send picture after picture without parts, under any of these types.
	bare := strings.Contains(kind, "jpeg") || strings.Contains(kind, "jpg") || slices.Contains([]string{"", "application/octet-stream"}, kind)
	switch {
	case response.StatusCode != http.StatusOK:
		return f.refusal(response.StatusCode)
	case !multipart && !bare && strings.HasPrefix(kind, "image/"):
		return f.errorf("%w", errStill)
	case !multipart && !bare:
		return f.errorf("sends %q at that path, not MJPEG; use its MJPEG or RTSP address", f.scrub(kind))
	}
	switch pictures := split(&jpegSplitter{from: bufio.NewReaderSize(response.Body, 64<<10)}, multipart, emit); {
	case pictures == 0:
		return f.errorf("sends no JPEG pictures at that path; use its MJPEG or RTSP address")
	case pictures == 1 && !multipart:
		return f.errorf("%w", errStill)
	}
	return f.errorf("%w", errEnded)
}

var errStill = errors.New("sends a single picture at that path; use its MJPEG or RTSP address")

// split emits pictures, timed by their arrival, and returns how many there were. Outside
// a multipart stream it skips the first, which may be a snapshot with nothing after it.
func split(from *jpegSplitter, multipart bool, emit func(Packet)) (pictures int) {
	format := &Format{Codec: MJPEG}
	for start := time.Now(); ; pictures++ {
		picture, err := from.next()
		if err != nil {
			return pictures
		}
		if multipart || pictures > 0 {
			emit(Packet{Format: format, Data: picture, Time: time.Since(start)})
		}
	}
}
