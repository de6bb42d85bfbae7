package av

/*
#include <stdlib.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
*/
import "C"

import (
	"fmt"
	"os"
	"unsafe"
)

// MP4Writer encodes frames into an H.264 file. Frames keep their times, and take the first one's size.
type MP4Writer struct {
	path    string
	context *C.AVFormatContext
	packet  *C.AVPacket
	encoder H264Encoder
	stream  *C.AVStream // nil until the header is written
	last    C.int64_t   // the time of the last frame
}

// CreateMP4 creates or replaces the file at path.
func CreateMP4(path string) (*MP4Writer, error) {
	url, container := C.CString("file:"+path), C.CString("mp4")
	defer C.free(unsafe.Pointer(url))
	defer C.free(unsafe.Pointer(container))
	var context *C.AVFormatContext
	code := C.avformat_alloc_output_context2(&context, nil, container, url)
	if code >= 0 {
		code = C.avio_open(&context.pb, url, C.AVIO_FLAG_WRITE)
	}
	if code < 0 {
		C.avformat_free_context(context)
		return nil, fmt.Errorf("%s: %w", path, failure(code))
	}
	Containers.Add(1)
	return &MP4Writer{path: path, context: context, packet: C.av_packet_alloc()}, nil
}

// Write adds a frame, which must be later than the last.
func (w *MP4Writer) Write(f *Frame) error {
	p, err := w.encoder.Encode(f, false)
	if err != nil {
		return fmt.Errorf("%s: %w", w.path, err)
	}
	at, step := ticks(f.Time, videoClock), ticks(usualStep, videoClock)
	if w.stream == nil {
		if err := w.writeHeader(); err != nil {
			return err
		}
	} else if step = at - w.last; step <= 0 {
		return fmt.Errorf("%s: the frame at %v is not later than the one before", w.path, f.Time)
	}
	if code := C.av_new_packet(w.packet, C.int(len(p.Data))); code < 0 {
		return w.check(code)
	}
	defer C.av_packet_unref(w.packet)
	copy(view(w.packet.data, len(p.Data)), p.Data)
	w.packet.pts, w.packet.dts, w.packet.duration, w.last = at, at, step, at
	if p.Key {
		w.packet.flags = C.AV_PKT_FLAG_KEY
	}
	return w.check(C.av_write_frame(w.context, w.packet))
}

func (w *MP4Writer) writeHeader() error {
	w.encoder.size = w.encoder.encoding.layout.size
	stream := C.avformat_new_stream(w.context, nil)
	stream.time_base = videoClock
	C.avcodec_parameters_from_context(stream.codecpar, w.encoder.encoding.context)
	// With the index first, a browser can play the file as it arrives.
	options := dictionary(map[string]string{"movflags": "faststart"})
	defer C.av_dict_free(&options)
	if err := w.check(C.avformat_write_header(w.context, &options)); err != nil {
		return err
	}
	w.stream = stream
	return nil
}

func (w *MP4Writer) check(code C.int) error {
	if code < 0 {
		return fmt.Errorf("%s: %w", w.path, failure(code))
	}
	return nil
}

// Close finishes the file, or removes it if it has no frames. Later calls do nothing.
func (w *MP4Writer) Close() error {
	if w.context == nil {
		return nil
	}
	var err error
	if w.stream != nil {
		err = w.check(C.av_write_trailer(w.context))
	} else if info, statErr := os.Stat(w.path); statErr == nil && info.Mode().IsRegular() {
		err = os.Remove(w.path)
	}
	if closeErr := w.check(C.avio_closep(&w.context.pb)); err == nil {
		err = closeErr
	}
	packet := w.packet
	C.av_packet_free(&packet)
	C.avformat_free_context(w.context)
	Containers.Add(-1)
	w.encoder.Close()
	w.context = nil
	return err
}
