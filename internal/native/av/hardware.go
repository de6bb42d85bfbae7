package av

/*
#include <stdlib.h>
#include <libavcodec/avcodec.h>
#include <libavutil/hwcontext.h>
*/
import "C"

import (
	"errors"
	"fmt"
	"time"
	"unsafe"
)

// Hardware names a way to decode without the processor. Any other value means software.
type Hardware string

// The kinds of hardware decoder.
const (
	VAAPI Hardware = "vaapi" // Intel and AMD graphics
	V4L2  Hardware = "v4l2"  // the memory-to-memory decoders of ARM boards
)

// hardwarePatience is how many packets hardware may take without giving a frame: more than any holds back.
const hardwarePatience = 50

var (
	errStream  = errors.New("it does not support this stream")
	errNoFrame = errors.New("it gives no frames")
)

// wanted returns the hardware that is still worth trying, if any.
func (d *Decoder) wanted() Hardware {
	if d.gaveUp || d.Hardware != VAAPI && d.Hardware != V4L2 {
		return ""
	}
	return d.Hardware
}

// giveUp leaves the hardware for good. An open context still has to be replaced, unless libav has fallen back itself.
func (d *Decoder) giveUp(why error) {
	if d.gaveUp, d.using = true, ""; d.Fallback != nil {
		d.Fallback(fmt.Errorf("decoding in software, as %s failed: %w", d.Hardware, why))
	}
}

// restartInSoftware takes over in the middle of a stream, whose frames are damaged up to the next key frame.
func (d *Decoder) restartInSoftware(why error) error {
	d.giveUp(why)
	err := d.open(d.format)
	d.lost = true
	return err
}

// v4l2Codec returns the wrapper that stands in for a software decoder, or nil.
func v4l2Codec(codec Codec) *C.AVCodec {
	name := C.CString(string(codec) + "_v4l2m2m")
	defer C.free(unsafe.Pointer(name))
	return C.avcodec_find_decoder_by_name(name)
}

// attachVAAPI makes libav choose the first graphics device that opens, for streams that it supports.
func attachVAAPI(c *C.AVCodecContext) error {
	if code := C.av_hwdevice_ctx_create(&c.hw_device_ctx, C.AV_HWDEVICE_TYPE_VAAPI, nil, nil, 0); code < 0 {
		return errors.New("no device in /dev/dri opens with a VA-API driver")
	}
	return nil
}

// download brings the decoded picture from the graphics device into memory.
func (d *Decoder) download() error {
	if d.decoded.format != C.AV_PIX_FMT_VAAPI {
		if d.using == VAAPI {
			d.giveUp(errStream)
		}
		return nil
	}
	copied := C.av_frame_alloc()
	defer C.av_frame_free(&copied)
	if code := C.av_hwframe_transfer_data(copied, d.decoded, 0); code < 0 {
		return failure(code)
	}
	C.av_frame_copy_props(copied, d.decoded)
	C.av_frame_unref(d.decoded)
	C.av_frame_move_ref(d.decoded, copied)
	return nil
}

// findSent returns the number of a frame's packet for V4L2, which keeps nothing of it but the time, to a microsecond.
func (d *Decoder) findSent() int {
	for n := d.count; n > max(d.count-len(d.sent), 0); n-- {
		if (d.sent[n%len(d.sent)].time - time.Duration(d.decoded.pts)).Abs() <= time.Microsecond {
			return n
		}
	}
	return d.count
}
