package capture

import (
	"context"
	"io"
	"mime"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"watchd/internal/native/av"
)

// httpFeed is a camera that sends MJPEG over HTTP. Go fetches the stream, so that passwords and
// certificates work as they do for RTSP, and libav splits it, since it bears with more dialects.
type httpFeed struct {
	remote
}

func (f *httpFeed) play(ctx context.Context, emit func(Packet)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	body, err := f.get(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	var copying sync.WaitGroup
	copying.Go(func() {
		_, _ = io.Copy(writer, body) // however it ends, the reader sees the end
		_ = writer.Close()
	})
	pictures := split(reader, emit)
	cancel()
	_ = reader.Close()
	copying.Wait()
	if pictures == 0 {
		return f.errorf("sends no JPEG pictures at that path")
	}
	return f.errorf("ended its stream")
}

// split emits the pictures of a multipart stream, timed by their arrival, and returns how many there were.
func split(stream *os.File, emit func(Packet)) (pictures int) {
	input, err := av.OpenMultipart(stream)
	if err != nil {
		return 0
	}
	defer input.Close()
	for start := time.Now(); ; pictures++ {
		packet, err := input.Read()
		if err != nil {
			return pictures
		}
		emit(Packet{Format: packet.Format, Data: packet.Data, Time: time.Since(start), Damaged: packet.Damaged})
	}
}

func (f *httpFeed) get(ctx context.Context) (io.ReadCloser, error) {
	response, err := f.request(ctx, http.MethodGet, nil, func() []byte { return nil })
	if err != nil {
		return nil, err
	}
	kind, _, _ := mime.ParseMediaType(strings.Split(response.Header.Get("Content-Type"), ";")[0])
	switch {
	case response.StatusCode != http.StatusOK:
		err = f.refusal(response.StatusCode)
	case strings.HasPrefix(kind, "image/"):
		err = f.errorf("sends a single picture at that path; use its MJPEG or RTSP address")
	case !strings.HasPrefix(kind, "multipart/"):
		err = f.errorf("sends %q at that path, not MJPEG; use its MJPEG or RTSP address", f.scrub(kind))
	default:
		return response.Body, nil
	}
	_ = response.Body.Close()
	return nil, err
}
