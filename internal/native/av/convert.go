package av

/*
#include <stdlib.h>
#include <libavcodec/avcodec.h>
*/
import "C"

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"time"
	"unsafe"
)

const (
	// SoundSlack is how far sound may drift from its timestamps before it is put right, which can be heard as a click.
	SoundSlack = 50 * time.Millisecond
	// longestSilence is the longest gap in the sound that Convert fills. After a longer one it starts afresh.
	longestSilence = 2 * time.Second
)

// SoundConverter turns sounds of any format into one unbroken track of one channel.
type SoundConverter struct {
	format *SoundFormat

	decoder, encoder *C.AVCodecContext
	from             SoundFormat // what the decoder was opened for
	packet           *C.AVPacket
	frame            *C.AVFrame
	resampler        resampler

	started bool
	aligned bool      // a sound has been placed, and the next may follow on from it
	waiting []float32 // samples that do not fill a frame yet
	at      int64     // the time of the first of those, in samples
}

// NewSoundConverter returns a converter to AAC, Opus or PCM, at a sample rate that the codec allows.
func NewSoundConverter(codec Codec, rate int) (*SoundConverter, error) {
	c := &SoundConverter{format: &SoundFormat{Codec: codec, Rate: rate, Channels: 1}, packet: C.av_packet_alloc(), frame: C.av_frame_alloc()}
	Encoders.Add(1)
	if codec == PCM {
		return c, nil
	}
	name, samples, options := "aac", int32(C.AV_SAMPLE_FMT_FLTP), map[string]string{"aac_coder": "fast", "aac_tns": "0", "aac_pns": "0"}
	if codec == Opus {
		name, samples, options = "libopus", C.AV_SAMPLE_FMT_FLT, map[string]string{"application": "lowdelay", "compression_level": "3"}
	}
	cName, dict := C.CString(name), dictionary(options)
	defer C.free(unsafe.Pointer(cName))
	defer C.av_dict_free(&dict)
	found := C.avcodec_find_encoder_by_name(cName)
	if found == nil {
		c.Close()
		return nil, fmt.Errorf("libavcodec was built without the %s encoder", name)
	}
	e := C.avcodec_alloc_context3(found)
	c.encoder = e
	const bitsPerSample, mostBits = 3, 48000 // clear speech
	e.sample_rate, e.sample_fmt, e.bit_rate = C.int(rate), samples, C.int64_t(min(bitsPerSample*rate, mostBits))
	e.time_base, e.thread_count = C.AVRational{num: 1, den: C.int(rate)}, 1
	C.av_channel_layout_default(&e.ch_layout, 1)
	if code := C.avcodec_open2(e, found, &dict); code < 0 {
		c.Close()
		return nil, fmt.Errorf("cannot start %s at %d Hz: %w", name, rate, failure(code))
	}
	if codec == AAC {
		c.format.Config = string(view(e.extradata, int(e.extradata_size)))
	}
	return c, nil
}

// Format returns the format of the sounds that it makes.
func (c *SoundConverter) Format() *SoundFormat { return c.format }

// Convert takes a sound, and returns the frames that it completes. One that cannot be decoded counts as silence.
func (c *SoundConverter) Convert(s Sound) []Sound {
	samples := c.decode(s)
	at, slack := c.format.Samples(s.Time), c.format.Samples(SoundSlack)
	if !c.aligned {
		slack = 0
	}
	switch gap := at - c.at - int64(len(c.waiting)); {
	case len(samples) == 0:
	case !c.started, gap > c.format.Samples(longestSilence):
		c.started, c.at, c.waiting = true, at, c.waiting[:0]
	case gap > slack:
		c.waiting = append(c.waiting, make([]float32, gap)...)
	case gap < -slack:
		samples = samples[min(-gap, int64(len(samples))):]
	}
	c.waiting, c.aligned = append(c.waiting, samples...), c.aligned || len(samples) > 0
	return c.encode()
}

// Place is Convert for a track that has no gaps from time zero on.
func (c *SoundConverter) Place(s Sound) []Sound {
	var silence []Sound
	if !c.started || s.Time-c.format.Length(c.at+int64(len(c.waiting))) > SoundSlack {
		silence = c.Fill(s.Time)
	}
	return append(silence, c.Convert(s)...)
}

// Fill adds silence until a time, unless the sound has got that far. A track that begins with it begins at time zero.
func (c *SoundConverter) Fill(until time.Duration) []Sound {
	c.started = true
	if gap := c.format.Samples(until) - c.at - int64(len(c.waiting)); gap > 0 {
		c.waiting = append(c.waiting, make([]float32, gap)...)
	}
	return c.encode()
}

// decode returns one channel at the converter's rate.
func (c *SoundConverter) decode(s Sound) (samples []float32) {
	if *s.Format != c.from {
		c.openDecoder(*s.Format)
	}
	if c.decoder == nil || len(s.Data) == 0 || C.av_new_packet(c.packet, C.int(len(s.Data))) < 0 {
		return nil
	}
	defer C.av_packet_unref(c.packet)
	copy(view(c.packet.data, len(s.Data)), s.Data)
	C.avcodec_send_packet(c.decoder, c.packet)
	for C.avcodec_receive_frame(c.decoder, c.frame) >= 0 {
		samples = c.resampler.append(samples, mixed(c.frame), float64(c.frame.sample_rate)/float64(c.format.Rate))
		C.av_frame_unref(c.frame)
	}
	return samples
}

func (c *SoundConverter) openDecoder(from SoundFormat) {
	freeContext(c.decoder)
	c.from, c.decoder = from, nil
	name := C.CString(string(from.Codec))
	defer C.free(unsafe.Pointer(name))
	found := C.avcodec_find_decoder_by_name(name)
	if found == nil {
		return
	}
	d := C.avcodec_alloc_context3(found)
	d.sample_rate, d.thread_count = C.int(from.Rate), 1
	C.av_channel_layout_default(&d.ch_layout, C.int(from.Channels))
	setExtra(d, []byte(from.Config))
	if C.avcodec_open2(d, found, nil) < 0 {
		freeContext(d)
		return
	}
	c.decoder = d
}

// mixed returns the mean of a frame's channels. G.711 decodes to integers, and AAC and Opus to planes of floats.
func mixed(frame *C.AVFrame) []float32 {
	count, channels := int(frame.nb_samples), int(frame.ch_layout.nb_channels)
	mono := make([]float32, count)
	switch frame.format {
	case C.AV_SAMPLE_FMT_S16:
		for i, sample := range unsafe.Slice((*int16)(unsafe.Pointer(frame.data[0])), count*channels) {
			mono[i/channels] += float32(sample) / float32(channels<<15)
		}
	case C.AV_SAMPLE_FMT_FLTP:
		for _, plane := range unsafe.Slice(frame.extended_data, channels) {
			for i, sample := range unsafe.Slice((*float32)(unsafe.Pointer(plane)), count) {
				mono[i] += sample / float32(channels)
			}
		}
	}
	return mono
}

func (c *SoundConverter) encode() (sounds []Sound) {
	if c.encoder == nil {
		return c.plain()
	}
	size, used := int(c.encoder.frame_size), 0
	for ; len(c.waiting)-used >= size; used, c.at = used+size, c.at+int64(size) {
		f := c.frame
		f.nb_samples, f.format, f.sample_rate, f.pts = C.int(size), C.int(c.encoder.sample_fmt), c.encoder.sample_rate, C.int64_t(c.at)
		C.av_channel_layout_default(&f.ch_layout, 1)
		if C.av_frame_get_buffer(f, 0) >= 0 {
			copy(unsafe.Slice((*float32)(unsafe.Pointer(f.data[0])), size), c.waiting[used:])
			C.avcodec_send_frame(c.encoder, f)
		}
		C.av_frame_unref(f)
		// The packets' times allow for the encoder's delay.
		for C.avcodec_receive_packet(c.encoder, c.packet) >= 0 {
			data := bytes.Clone(view(c.packet.data, int(c.packet.size)))
			sounds = append(sounds, Sound{c.format, data, c.format.Length(int64(c.packet.pts)), c.format.Length(int64(size))})
			C.av_packet_unref(c.packet)
		}
	}
	c.waiting = append(c.waiting[:0], c.waiting[used:]...)
	return sounds
}

// plain returns all that waits as PCM.
func (c *SoundConverter) plain() []Sound {
	count := int64(len(c.waiting))
	if count == 0 {
		return nil
	}
	sound := Sound{Format: c.format, Time: c.format.Length(c.at), Duration: c.format.Length(count)}
	for _, sample := range c.waiting {
		sound.Data = binary.LittleEndian.AppendUint16(sound.Data, uint16(int16(min(max(sample, -1), 1)*(1<<15-1))))
	}
	c.at, c.waiting = c.at+count, c.waiting[:0]
	return []Sound{sound}
}

// Close frees the converter, which may be nil.
func (c *SoundConverter) Close() {
	if c == nil || c.packet == nil {
		return
	}
	packet, frame := c.packet, c.frame
	freeContext(c.decoder)
	freeContext(c.encoder)
	C.av_packet_free(&packet)
	C.av_frame_free(&frame)
	Encoders.Add(-1)
	*c = SoundConverter{}
}

func freeContext(context *C.AVCodecContext) { C.avcodec_free_context(&context) }

// setExtra gives a decoder that is about to be opened its own copy of a header.
func setExtra(context *C.AVCodecContext, extra []byte) {
	if size := len(extra); size > 0 {
		context.extradata, context.extradata_size = (*C.uint8_t)(C.av_mallocz(C.size_t(size+C.AV_INPUT_BUFFER_PADDING_SIZE))), C.int(size)
		copy(view(context.extradata, size), extra)
	}
}
