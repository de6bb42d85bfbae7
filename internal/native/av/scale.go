package av

/*
#include <libavutil/frame.h>
#include <libswscale/swscale.h>

static int scale_frame(struct SwsContext *context, AVFrame *dst, AVFrame *src) {
	return sws_scale(context, (const uint8_t **)src->data, src->linesize, 0, src->height, dst->data, dst->linesize);
}

static int scale_planes(struct SwsContext *context, AVFrame *dst,
		uint8_t *y, uint8_t *cb, uint8_t *cr, int y_stride, int c_stride, int height) {
	const uint8_t *data[4] = {y, cb, cr};
	int strides[4] = {y_stride, c_stride, c_stride};
	return sws_scale(context, data, strides, 0, height, dst->data, dst->linesize);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"image"
)

// layout is a picture's size and pixel format.
type layout struct {
	size   image.Point
	pixels C.int
}

// planar returns the 4:2:0 pixel format with the given range.
func planar(fullRange bool) C.int {
	if fullRange {
		return C.AV_PIX_FMT_YUVJ420P
	}
	return C.AV_PIX_FMT_YUV420P
}

// scaler converts pictures into a frame that it owns. The zero value is ready.
type scaler struct {
	context  *C.struct_SwsContext
	from, to layout
	out      *C.AVFrame
}

// convert returns a decoded picture in another layout.
func (s *scaler) convert(src *C.AVFrame, to layout) (*C.AVFrame, error) {
	if err := s.prepare(layout{image.Pt(int(src.width), int(src.height)), src.format}, to); err != nil {
		return nil, err
	}
	return s.result(C.scale_frame(s.context, s.out, src))
}

// scale returns a frame in another layout.
func (s *scaler) scale(f *Frame, to layout) (*C.AVFrame, error) {
	img := f.Image
	if img.SubsampleRatio != image.YCbCrSubsampleRatio420 {
		return nil, errors.New("the picture is not 4:2:0")
	}
	if err := s.prepare(layout{img.Rect.Size(), planar(f.FullRange)}, to); err != nil {
		return nil, err
	}
	return s.result(C.scale_planes(s.context, s.out, first(img.Y), first(img.Cb), first(img.Cr),
		C.int(img.YStride), C.int(img.CStride), C.int(img.Rect.Dy())))
}

func (s *scaler) result(code C.int) (*C.AVFrame, error) {
	if code < 0 {
		return nil, failure(code)
	}
	return s.out, nil
}

func (s *scaler) prepare(from, to layout) error {
	if s.context != nil && from == s.from && to == s.to {
		_, err := s.result(C.av_frame_make_writable(s.out))
		return err
	}
	s.close()
	s.from, s.to = from, to
	s.out = C.av_frame_alloc()
	Buffers.Add(1)
	s.out.width, s.out.height, s.out.format = C.int(to.size.X), C.int(to.size.Y), to.pixels
	if C.av_frame_get_buffer(s.out, 0) >= 0 {
		s.context = C.sws_getContext(C.int(from.size.X), C.int(from.size.Y), int32(from.pixels),
			s.out.width, s.out.height, int32(to.pixels), C.SWS_BILINEAR, nil, nil, nil)
	}
	if s.context == nil {
		return fmt.Errorf("cannot convert a picture of %d×%d", from.size.X, from.size.Y)
	}
	return nil
}

func (s *scaler) close() {
	if s.out != nil {
		Buffers.Add(-1)
	}
	C.sws_freeContext(s.context)
	out := s.out
	C.av_frame_free(&out)
	*s = scaler{}
}
