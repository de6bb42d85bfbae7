package av

// #include <libavutil/frame.h>
// #include <libavutil/pixdesc.h>
import "C"

import (
	"image"
	"time"
)

// usualStep stands in for the time between frames until a stream shows its own.
const usualStep = 40 * time.Millisecond

// advance numbers and times the next frame.
func (d *Decoder) advance(at time.Duration) {
	f := &d.frame
	switch {
	case f.Number == 0:
		d.step = usualStep
		if at == noTime {
			at = 0
		}
	case at == noTime:
		at = f.Time + d.step
	case at <= f.Time:
		at = f.Time + time.Millisecond
	default:
		d.step = at - f.Time
	}
	f.Number, f.Time = f.Number+1, at
}

// present points the frame at the decoded picture, converted, stretched and turned only if it must be.
func (d *Decoder) present() error {
	src := d.decoded
	pixels := src.format
	coloured := C.av_pix_fmt_desc_get(int32(pixels)).flags&(C.AV_PIX_FMT_FLAG_RGB|C.AV_PIX_FMT_FLAG_PAL) != 0
	// swscale changes the range unless both formats are among those that it knows as full.
	jpeg := pixels == C.AV_PIX_FMT_YUVJ420P || pixels == C.AV_PIX_FMT_YUVJ422P || pixels == C.AV_PIX_FMT_YUVJ444P ||
		pixels == C.AV_PIX_FMT_YUVJ440P || pixels == C.AV_PIX_FMT_YUVJ411P || pixels == C.AV_PIX_FMT_GRAY8
	d.frame.FullRange = jpeg || !coloured && src.color_range == C.AVCOL_RANGE_JPEG

	chromaRows := 1
	size := image.Pt(int(src.width), int(src.height))
	squared := d.format.squared(size, ratio(src.sample_aspect_ratio))
	switch direct := src.linesize[0] > 0 && squared == size; {
	case direct && (pixels == C.AV_PIX_FMT_YUV420P || pixels == C.AV_PIX_FMT_YUVJ420P):
	case direct && (pixels == C.AV_PIX_FMT_YUV422P || pixels == C.AV_PIX_FMT_YUVJ422P):
		chromaRows = 2 // most MJPEG: every second row of its chroma is 4:2:0
	default:
		var err error
		if src, err = d.scaler.convert(src, layout{squared, planar(jpeg)}); err != nil {
			return err
		}
	}
	w, h := int(src.width), int(src.height)
	yStride, cStride := int(src.linesize[0]), chromaRows*int(src.linesize[1])
	chroma := (h-1)/2*cStride + (w+1)/2
	d.view = image.YCbCr{
		Y: view(src.data[0], (h-1)*yStride+w), Cb: view(src.data[1], chroma), Cr: view(src.data[2], chroma),
		YStride: yStride, CStride: cStride, SubsampleRatio: image.YCbCrSubsampleRatio420, Rect: image.Rect(0, 0, w, h),
	}
	d.frame.Image = &d.view
	if !d.format.Upright() {
		d.turned = d.format.turn.apply(d.turned, &d.view)
		d.frame.Image = d.turned
	}
	return nil
}
