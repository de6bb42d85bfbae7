package av

/*
#include <string.h>
#include <libavcodec/avcodec.h>

// blackened_buffer gives each picture a black top row. When libav can decode no part of an H.264 frame,
// as when its frame_num is 0 and so shows no gap to fill with grey, it returns the buffer as it found it.
static int blackened_buffer(AVCodecContext *context, AVFrame *frame, int flags) {
	int result = avcodec_default_get_buffer2(context, frame, flags);
	if (result == 0 && frame->linesize[0] > 0) memset(frame->data[0], 0, frame->linesize[0]);
	return result;
}

static void prepare_alone(AVCodecContext *context, int key) {
	avcodec_flush_buffers(context);
	context->get_buffer2 = blackened_buffer;
	context->flags |= AV_CODEC_FLAG_OUTPUT_CORRUPT;
	context->flags2 |= AV_CODEC_FLAG2_SHOW_ALL;
	context->skip_loop_filter = key ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
}
*/
import "C"

import "slices"

// Alone decodes one packet without those before it, and returns nil if it cannot do so whole.
// A key frame gives its picture. A predicted H.264 or H.265 frame is laid on mid-grey in place of
// the pictures that it refers to, and so shows only what the encoder had to add to them.
//
// The first packet must be a key frame. A Decoder that is used this way is not also given a stream.
func (d *Decoder) Alone(p Packet) *Frame {
	if p.Format != d.format && d.open(p.Format) != nil {
		return nil
	}
	var key C.int
	if p.Key {
		key = 1
	}
	C.prepare_alone(d.context, key)
	d.shown, d.lost, d.smeared = d.count, false, false
	if d.Send(p) != nil {
		return nil
	}
	d.Drain()
	frame, _ := d.Receive() // the stream's own decoder reports what is wrong
	switch {
	case frame == nil, p.Key && frame.Damaged:
		return nil
	case !p.Key && (d.decoded.decode_error_flags != 0 || slices.Max(view(d.decoded.data[0], int(d.decoded.width))) == 0):
		return nil
	}
	return frame
}

// Intra reports whether every frame of the format stands alone, as in MJPEG and a webcam's raw video.
func (f *Format) Intra() bool { return f.Codec == MJPEG || f.Codec == "rawvideo" }
