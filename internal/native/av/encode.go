package av

/*
#include <stdlib.h>
#include <libavcodec/avcodec.h>
*/
import "C"

import (
	"bytes"
	"fmt"
	"image"
	"unsafe"
)

// videoClock is the time base of RTP and of the files written here.
var videoClock = C.AVRational{num: 1, den: 90000}

// encoding is an open libav encoder that answers each frame at once with one packet.
type encoding struct {
	context *C.AVCodecContext
	packet  *C.AVPacket
	layout  layout
	scaler  scaler
}

// reopen starts the named encoder afresh.
func (e *encoding) reopen(name string, to layout, options map[string]string) error {
	e.close()
	cName, dict := C.CString(name), dictionary(options)
	defer C.free(unsafe.Pointer(cName))
	defer C.av_dict_free(&dict)
	codec := C.avcodec_find_encoder_by_name(cName)
	if codec == nil {
		return fmt.Errorf("libavcodec was built without the %s encoder", name)
	}
	c := C.avcodec_alloc_context3(codec)
	e.context, e.packet = c, C.av_packet_alloc()
	Encoders.Add(1)
	c.width, c.height, c.pix_fmt = C.int(to.size.X), C.int(to.size.Y), int32(to.pixels)
	// The rate only decides the H.264 level and what a given quality means.
	c.time_base, c.framerate, c.thread_count = videoClock, C.AVRational{num: 25, den: 1}, 1
	if code := C.avcodec_open2(c, codec, &dict); code < 0 {
		e.close()
		return fmt.Errorf("cannot start %s at %d×%d: %w", name, to.size.X, to.size.Y, failure(code))
	}
	e.layout = to
	return nil
}

// encode returns f compressed. The sequence number must grow with each call.
func (e *encoding) encode(f *Frame, sequence int, key bool) ([]byte, error) {
	picture, err := e.scaler.scale(f, e.layout)
	if err != nil {
		return nil, err
	}
	picture.pts, picture.pict_type = C.int64_t(sequence)*ticks(usualStep, videoClock), C.AV_PICTURE_TYPE_NONE
	if key {
		picture.pict_type = C.AV_PICTURE_TYPE_I
	}
	code := C.avcodec_send_frame(e.context, picture)
	if code >= 0 {
		code = C.avcodec_receive_packet(e.context, e.packet)
	}
	if code < 0 {
		return nil, fmt.Errorf("cannot encode a frame: %w", failure(code))
	}
	return bytes.Clone(view(e.packet.data, int(e.packet.size))), nil
}

func (e *encoding) close() {
	if e.context != nil {
		Encoders.Add(-1)
	}
	context, packet := e.context, e.packet
	C.avcodec_free_context(&context)
	C.av_packet_free(&packet)
	e.scaler.close()
	*e = encoding{}
}

// fit returns size with even sides, shrunk in proportion so that the longer is at most limit, if there is one.
func fit(size image.Point, limit int) image.Point {
	if longer := max(size.X, size.Y); limit > 0 && longer > limit {
		size = size.Mul(limit).Div(longer)
	}
	return image.Pt(max(size.X&^1, 2), max(size.Y&^1, 2))
}

// H264Encoder makes Constrained Baseline H.264, which every browser plays, with no delay.
// It follows changes of size. The zero value is ready.
type H264Encoder struct {
	// MaxSide, if set, shrinks pictures whose longer side has more pixels.
	MaxSide int
	// KeyInterval is the most frames from one key frame to the next. The default is 50.
	KeyInterval int

	size     image.Point // if set, every picture is scaled to it
	encoding encoding
	format   *Format
	count    int
}

// Encode returns the packet for f, with f's times. The caller owns it. key forces a key frame.
func (e *H264Encoder) Encode(f *Frame, key bool) (Packet, error) {
	to := layout{e.size, planar(false)}
	if e.size == (image.Point{}) {
		to.size = fit(f.Image.Rect.Size(), e.MaxSide)
	}
	if to != e.encoding.layout {
		interval := e.KeyInterval
		if interval <= 0 {
			interval = 50
		}
		err := e.encoding.reopen("libx264", to, map[string]string{
			"preset": "ultrafast", "tune": "zerolatency", "profile": "baseline",
			"crf": "23", "forced-idr": "1", "g": fmt.Sprint(interval),
		})
		if err != nil {
			return Packet{}, err
		}
		e.format = &Format{Codec: H264}
	}
	e.count++
	data, err := e.encoding.encode(f, e.count, key)
	if err != nil {
		return Packet{}, err
	}
	key = e.encoding.packet.flags&C.AV_PKT_FLAG_KEY != 0
	return Packet{Format: e.format, Data: data, Time: f.Time, Received: f.Received, Key: key, Playable: true}, nil
}

// Close frees the encoder's memory. A later Encode starts it again.
func (e *H264Encoder) Close() {
	e.encoding.close()
}

// JPEGEncoder makes JPEG pictures. It follows changes of size. The zero value is ready.
type JPEGEncoder struct {
	// MaxSide, if set, shrinks pictures whose longer side has more pixels.
	MaxSide int

	encoding encoding
	count    int
}

// Encode returns f as a JPEG file. The caller owns it.
func (e *JPEGEncoder) Encode(f *Frame) ([]byte, error) {
	if to := (layout{fit(f.Image.Rect.Size(), e.MaxSide), planar(true)}); to != e.encoding.layout {
		// A quantiser of 5 is about quality 75. The standard tables save a pass, and RTP needs them.
		if err := e.encoding.reopen("mjpeg", to, map[string]string{"qmin": "5", "qmax": "5", "huffman": "default"}); err != nil {
			return nil, err
		}
	}
	e.count++
	return e.encoding.encode(f, e.count, false)
}

// Close frees the encoder's memory. A later Encode starts it again.
func (e *JPEGEncoder) Close() {
	e.encoding.close()
}
