package av

/*
#cgo noescape send_packet
#cgo nocallback send_packet
#include "versions.h"

// send_packet relies on libav copying, with padding, a packet that has no buffer.
static int send_packet(AVCodecContext *context, AVPacket *packet, uint8_t *data, int size) {
	packet->data = data;
	packet->size = size;
	int result = avcodec_send_packet(context, packet);
	packet->data = NULL;
	return result;
}
*/
import "C"

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"time"
)

// MaxPixels is the largest picture that is decoded: 8K, or a 32-megapixel camera.
const MaxPixels = 8192 * 4352

// ErrTooLarge reports a picture of more than MaxPixels.
var ErrTooLarge = fmt.Errorf("the picture is larger than the limit of %d megapixels; use a smaller stream", MaxPixels/1_000_000)

// ErrUndecodable reports that many packets in a row gave no frame. Later ones still may.
var ErrUndecodable = errors.New("the video cannot be decoded; if the camera encrypts it, turn that off")

// maxFruitless is how many packets may give no frame: more than reordering or a gradual refresh holds back.
const maxFruitless = 300

// Decoder turns packets into frames. It follows changes of format and size.
// The zero value is ready.
type Decoder struct {
	// Wanted, if set, says whether the frame at a time is of any use. One that is not may be left
	// out, undecoded and unnumbered, if no other frame refers to it.
	Wanted func(time.Duration) bool

	// Hardware is tried first. When it fails, software takes over for good, and Fallback, if set, is told once.
	Hardware Hardware
	Fallback func(error)
	using    Hardware
	gaveUp   bool

	format  *Format
	context *C.AVCodecContext
	packet  *C.AVPacket
	decoded *C.AVFrame
	scaler  scaler

	// sent remembers packets until their frames come out. No codec holds back more than 16.
	sent    [32]sentPacket
	count   int
	shown   int  // count at the last frame or hidden packet
	lost    bool // data was lost since the last key packet
	missing bool // and that on the way here, not in decoding
	short   bool // the last packet did not decode whole

	interlaced bool // the last frame was, so a packet may hold only half of the next

	frame   Frame
	step    time.Duration
	smeared bool // libav concealed an error since the last key frame
	view    image.YCbCr
	turned  *image.YCbCr
}

type sentPacket struct {
	time          time.Duration
	received      time.Time
	lost, missing bool
}

// Send gives the decoder a packet. Call Receive until it returns nil before sending another.
// Bad data marks frames as damaged, and is an error only when it lasts.
func (d *Decoder) Send(p Packet) error {
	if p.Format != d.format {
		if err := d.open(p.Format); err != nil {
			return err
		}
	}
	if d.using != "" && d.count-d.shown >= hardwarePatience {
		if err := d.restartInSoftware(errNoFrame); err != nil {
			return err
		}
	}
	d.lost, d.missing = p.Damaged || d.lost && !p.Key, p.Damaged || d.missing && !p.Key
	if len(p.Data) == 0 {
		return nil // to libav, it would mean the end
	}
	if d.spare(p) {
		return nil
	}
	d.count++
	sent := &d.sent[d.count%len(d.sent)]
	*sent = sentPacket{p.Time, p.Received, d.lost, d.missing}
	C.number_packet(d.context, d.packet, C.int(d.count))

	d.packet.pts, d.packet.dts, d.packet.flags = C.int64_t(p.Time), noTime, 0
	if p.untimed {
		d.packet.pts, d.packet.dts = noTime, C.int64_t(p.Time)
	}
	if p.hidden {
		d.packet.flags, d.shown = C.AV_PKT_FLAG_DISCARD, d.count
	}
	if d.short = C.send_packet(d.context, d.packet, first(p.Data), C.int(len(p.Data))) < 0; d.short {
		d.lost, sent.lost = true, true
	}
	width, height := int(d.context.width), int(d.context.height)
	if d.short && p.Format.Codec == MJPEG { // libav forgets the size of a JPEG that it refuses
		header, _ := jpeg.DecodeConfig(bytes.NewReader(p.Data))
		width, height = header.Width, header.Height
	}
	if width*height > MaxPixels {
		return ErrTooLarge
	}
	if d.count-d.shown > maxFruitless {
		d.shown = d.count
		return ErrUndecodable
	}
	return nil
}

// spare reports whether a packet need not be sent, and tells libav whether it may discard it.
// H.265 is left alone: a picture that is marked as no reference may still be one for a higher layer.
func (d *Decoder) spare(p Packet) bool {
	unwanted := d.Wanted != nil && !p.untimed && !d.interlaced && p.Time > d.frame.Time && !d.Wanted(p.Time)
	if d.context.skip_frame = C.AVDISCARD_DEFAULT; unwanted && p.Format.Codec == H264 {
		d.context.skip_frame = C.AVDISCARD_NONREF
	}
	return unwanted && (p.Format.Codec == MJPEG || d.context.codec_id == C.AV_CODEC_ID_RAWVIDEO)
}

// Drain tells the decoder that the video has ended, so that Receive returns the frames held back.
func (d *Decoder) Drain() {
	if d.context != nil {
		C.avcodec_send_packet(d.context, nil)
	}
}

// Receive returns the next frame, or nil when another packet is needed.
func (d *Decoder) Receive() (*Frame, error) {
	if d.context == nil {
		return nil, nil
	}
	if code := C.avcodec_receive_frame(d.context, d.decoded); code < 0 {
		d.lost = d.lost || code != errAgain && code != errEOF
		return nil, nil
	}
	if err := d.download(); err != nil {
		return nil, d.restartInSoftware(err)
	}
	number := C.packet_number(d.decoded)
	if d.using == V4L2 {
		number = C.int(d.findSent())
	}
	if err := d.present(); err != nil {
		return nil, err
	}
	d.shown, d.interlaced = d.count, C.is_interlaced(d.decoded) != 0
	sent := d.sent[uint(number)%uint(len(d.sent))]
	concealed := d.decoded.decode_error_flags != 0 || d.decoded.flags&C.AV_FRAME_FLAG_CORRUPT != 0
	d.short = d.short || concealed && number == C.int(d.count)
	d.smeared = concealed || d.smeared && C.is_key(d.decoded) == 0
	d.frame.Damaged, d.frame.Received = d.smeared || sent.lost, sent.received
	d.frame.Garbled = d.frame.Damaged && !sent.missing
	d.advance(time.Duration(d.decoded.best_effort_timestamp))
	return &d.frame, nil
}

// EndedMidFrame reports, after Drain and the last frame, whether the last packet was incomplete.
func (d *Decoder) EndedMidFrame() bool {
	return d.short
}
