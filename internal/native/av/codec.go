package av

// #include <stdlib.h>
// #include "versions.h"
import "C"

import (
	"fmt"
	"unsafe"
)

func (d *Decoder) open(format *Format) error {
	if hardware := d.wanted(); hardware != "" {
		err := d.openOn(hardware, format)
		if err == nil {
			return nil
		}
		d.giveUp(err)
	}
	return d.openOn("", format)
}

func (d *Decoder) openOn(hardware Hardware, format *Format) error {
	d.Close()
	name := C.CString(string(format.Codec))
	defer C.free(unsafe.Pointer(name))
	var codec *C.AVCodec
	if descriptor := C.avcodec_descriptor_get_by_name(name); descriptor != nil {
		codec = C.avcodec_find_decoder(descriptor.id)
	}
	if codec == nil {
		return fmt.Errorf("no decoder for the video's codec (%s) is installed", format.Codec)
	}
	if hardware == V4L2 {
		if codec = v4l2Codec(format.Codec); codec == nil {
			return errStream
		}
	}
	c := C.avcodec_alloc_context3(codec)
	d.context, d.packet, d.decoded = c, C.av_packet_alloc(), C.av_frame_alloc()
	Decoders.Add(1)
	c.thread_count, c.max_pixels, c.pkt_timebase = 1, MaxPixels, nanosecond
	c.width, c.height = C.int(format.width), C.int(format.height)
	c.codec_tag, c.bits_per_coded_sample = C.uint(format.tag), C.int(format.bits)
	C.keep_numbers(c)
	c.has_b_frames = C.int(format.delay)
	if format.width > 0 {
		c.pix_fmt = int32(format.pixels)
	}
	if format.fullRange {
		c.color_range = C.AVCOL_RANGE_JPEG
	}
	setExtra(c, format.extra)
	if hardware == VAAPI {
		if err := attachVAAPI(c); err != nil {
			d.Close()
			return err
		}
	}
	if code := C.avcodec_open2(c, codec, nil); code < 0 {
		d.Close()
		return fmt.Errorf("cannot decode %s: %w", format.Codec, failure(code))
	}
	d.format, d.using, d.lost, d.smeared = format, hardware, false, false
	return nil
}

// Close frees the decoder's memory, and with it the last frame.
func (d *Decoder) Close() {
	if d.context != nil {
		Decoders.Add(-1)
	}
	context, packet, decoded := d.context, d.packet, d.decoded
	C.avcodec_free_context(&context)
	C.av_packet_free(&packet)
	C.av_frame_free(&decoded)
	d.scaler.close()
	d.format, d.context, d.packet, d.decoded = nil, nil, nil, nil
}
