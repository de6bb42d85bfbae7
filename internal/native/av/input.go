package av

/*
#include <stdlib.h>
#include <libavcodec/bsf.h>
#include "versions.h"
*/
import "C"

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"
	"time"
	"unsafe"
)

// Why an input cannot be read.
var (
	ErrNotVideo = errors.New("not a video, or in a format that watchd does not know")
	ErrNoVideo  = errors.New("holds no video track")
	ErrCutOff   = errors.New("the video is cut off")
)

// containers are the file formats that are opened. The rest of libav's would take text and
// stills for video, or follow a playlist to other files.
const containers = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,nut,dv,rm,dhav,ivf,obu,gif," +
	"h264,hevc,m4v,mpegvideo,mjpeg,mpjpeg,jpeg_pipe,yuv4mpegpipe"

// Input reads the packets of one video track.
type Input struct {
	Format   *Format
	Duration time.Duration // 0 if the container does not say
	Rate     float64       // mean frames a second; 0 if the container does not say

	context   *C.AVFormatContext
	container string
	stream    *C.AVStream
	annexB    *C.AVBSFContext
	packet    *C.AVPacket
	next      time.Duration // the time for a packet that has none
	reached   time.Duration // the end of the latest packet of any track
	due       time.Duration // when the last packet is to be decoded
	corrupt   bool          // the last packet was incomplete
}

// OpenFile opens a video file.
func OpenFile(path string) (*Input, error) {
	return open("file:"+path, "", map[string]string{"protocol_whitelist": "file", "format_whitelist": containers})
}

// open opens url as the named container, or as whatever it looks like if there is no name.
func open(url, container string, options map[string]string) (*Input, error) {
	address, name, dict := C.CString(url), C.CString(container), dictionary(options)
	defer C.free(unsafe.Pointer(address))
	defer C.free(unsafe.Pointer(name))
	defer C.av_dict_free(&dict)
	context := C.avformat_alloc_context()
	if container == "v4l2" {
		context.flags |= C.AVFMT_FLAG_NONBLOCK
	}
	if code := C.avformat_open_input(&context, address, C.av_find_input_format(name), &dict); code < 0 {
		if container == "" {
			return nil, ErrNotVideo
		}
		return nil, failure(code)
	}
	in := &Input{context: context, packet: C.av_packet_alloc()}
	Containers.Add(1)
	in.container, _, _ = strings.Cut(C.GoString(context.iformat.name), ",")
	if err := in.findVideo(container == ""); err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func (in *Input) findVideo(file bool) error {
	// Probing decodes frames, which costs more than a short clip does. MP4 says enough without it.
	if file && in.container != "mov" {
		in.context.max_probe_packets = 500
		C.avformat_find_stream_info(in.context, nil)
	}
	for _, s := range in.streams() {
		if s.codecpar.codec_type == C.AVMEDIA_TYPE_VIDEO && s.disposition&C.AV_DISPOSITION_ATTACHED_PIC == 0 {
			in.stream = s
			break
		}
	}
	if in.stream == nil {
		return ErrNoVideo
	}
	if p := in.stream.codecpar; int(p.width)*int(p.height) > MaxPixels {
		return ErrTooLarge
	}
	rate := in.stream.avg_frame_rate
	if rate.num == 0 || in.Raw() {
		rate = C.av_guess_frame_rate(in.context, in.stream, nil)
	}
	in.Rate = ratio(rate)
	if in.stream.duration > 0 {
		in.Duration = duration(in.stream.duration, in.stream.time_base)
	} else if in.context.duration > 0 {
		in.Duration = time.Duration(in.context.duration) * time.Microsecond
	}
	return in.describe()
}

func (in *Input) streams() []*C.AVStream {
	return unsafe.Slice(in.context.streams, in.context.nb_streams)
}

// describe sets Format, and the filter that puts H.264 and H.265 into Annex B form.
func (in *Input) describe() error {
	p := in.stream.codecpar
	codec := Codec(C.GoString(C.avcodec_get_name(p.codec_id)))
	if codec == H264 || codec == H265 {
		name := C.CString(string(codec) + "_mp4toannexb")
		defer C.free(unsafe.Pointer(name))
		var filter *C.AVBSFContext
		if code := C.av_bsf_alloc(C.av_bsf_get_by_name(name), &filter); code < 0 {
			return failure(code)
		}
		in.annexB = filter
		C.avcodec_parameters_copy(filter.par_in, p)
		if code := C.av_bsf_init(filter); code < 0 {
			return fmt.Errorf("the video's header is damaged: %w", failure(code))
		}
		p = filter.par_out
	}
	in.Format = &Format{
		Codec: codec, width: int(p.width), height: int(p.height), pixels: int(p.format),
		tag: uint32(p.codec_tag), bits: int(p.bits_per_coded_sample), fullRange: p.color_range == C.AVCOL_RANGE_JPEG,
		delay: int(p.video_delay), extra: bytes.Clone(view(p.extradata, int(p.extradata_size))),
		pixelAspect: ratio(in.stream.sample_aspect_ratio),
	}
	if matrix := C.display_matrix(in.stream); matrix != nil {
		m := unsafe.Slice(matrix, 9)
		in.Format.turn = turnOf(int64(m[0]), int64(m[1]), int64(m[3]), int64(m[4]))
	}
	return nil
}

// Read returns the next packet, whose Data is valid until the next call. At the end it returns
// io.EOF, or ErrCutOff if the container promised more. A webcam with no frame ready gives syscall.EAGAIN.
func (in *Input) Read() (Packet, error) {
	p := in.packet
	for skipped := false; ; {
		C.av_packet_unref(p)
		switch code := C.av_read_frame(in.context, p); {
		case code == errAgain:
			return Packet{}, syscall.EAGAIN
		case code < 0 && in.context.pb != nil && in.context.pb.error < 0 && in.context.pb.error != errEOF:
			return Packet{}, failure(in.context.pb.error)
		case code < 0 && in.context.pb == nil:
			return Packet{}, failure(code)
		case code < 0 && (code != errEOF || in.cutOff()):
			return Packet{}, ErrCutOff
		case code < 0:
			return Packet{}, io.EOF
		}
		if at := max(p.pts, p.dts); at != noTime {
			in.reached = max(in.reached, duration(at+p.duration, in.streams()[p.stream_index].time_base))
		}
		if p.stream_index != in.stream.index || p.size == 0 {
			continue
		}
		in.corrupt = p.flags&C.AV_PKT_FLAG_CORRUPT != 0
		if in.annexB != nil && (C.av_bsf_send_packet(in.annexB, p) < 0 || C.av_bsf_receive_packet(in.annexB, p) < 0) {
			skipped = true
			continue
		}
		return Packet{
			Format: in.Format, Data: view(p.data, int(p.size)), Time: in.timeOf(p),
			Key: p.flags&C.AV_PKT_FLAG_KEY != 0, Damaged: skipped || in.corrupt,
			untimed: p.pts == noTime, hidden: p.flags&C.AV_PKT_FLAG_DISCARD != 0,
		}, nil
	}
}

func (in *Input) timeOf(p *C.AVPacket) time.Duration {
	at := in.next
	if p.pts != noTime {
		at = duration(p.pts, in.stream.time_base)
	} else if p.dts != noTime {
		at = duration(p.dts, in.stream.time_base)
	}
	in.due = at
	if p.dts != noTime {
		in.due = duration(p.dts, in.stream.time_base)
	}
	in.next = at + usualStep
	if in.Rate > 0 {
		in.next = at + time.Duration(float64(time.Second)/in.Rate)
	}
	return at
}

// Due returns when the last packet is to be decoded. Unlike its Time, that grows despite B-frames.
func (in *Input) Due() time.Duration {
	return in.due
}

// Jumps reports whether the container is a recorded broadcast, whose clock may jump or start again.
func (in *Input) Jumps() bool {
	return in.context.iformat.flags&C.AVFMT_TS_DISCONT != 0
}

// Raw reports whether the file is a bare H.264 or H.265 stream, or was taken for one.
func (in *Input) Raw() bool {
	return in.container == "h264" || in.container == "hevc"
}

// cutOff reports whether the input ended sooner than its header said.
func (in *Input) cutOff() bool {
	if in.corrupt {
		return true
	}
	// Headers round lengths, and a last frame may be held for a while.
	const slack = 500 * time.Millisecond
	switch in.container {
	case "mov":
		last := C.avformat_index_get_entry(in.stream, C.avformat_index_get_entries_count(in.stream)-1)
		return last != nil && last.pos >= C.avio_size(in.context.pb)
	case "avi":
		return in.reached+slack < duration(in.stream.nb_frames, in.stream.time_base)
	case "matroska", "flv":
		return in.reached+slack < time.Duration(max(in.context.duration, 0))*time.Microsecond
	}
	return false
}

// Close releases the file or device.
func (in *Input) Close() {
	if in.context != nil {
		Containers.Add(-1)
	}
	context, filter, packet := in.context, in.annexB, in.packet
	C.av_bsf_free(&filter)
	C.av_packet_free(&packet)
	C.avformat_close_input(&context)
	in.context, in.annexB, in.packet = nil, nil, nil
}
