package capture

import "watchd/internal/native/av"

type (
	// Packet is one compressed frame.
	Packet = av.Packet
	// Format is what a Decoder needs to know besides the packets.
	Format = av.Format
	// Sound is one compressed frame of audio. It travels in the Packet that follows it.
	Sound = av.Sound
	// SoundFormat is what a decoder needs to know besides the sounds.
	SoundFormat = av.SoundFormat
	// Codec is a compression format.
	Codec = av.Codec
	// Frame is one upright 4:2:0 picture with square pixels, valid until the next is decoded.
	Frame = av.Frame
	// Decoder turns packets into frames. The zero value is ready; close it after use.
	Decoder = av.Decoder
	// View turns and stretches a picture. The zero value shows it as its header says.
	View = av.View
	// Hardware is what a Decoder tries before software: "vaapi" or "v4l2".
	Hardware = av.Hardware
)

// The codecs that cameras send. Files and webcams may have others.
const (
	H264  = av.H264
	H265  = av.H265
	MJPEG = av.MJPEG
)

// ErrCutOff follows the last frame of a video that ends too soon.
var ErrCutOff = av.ErrCutOff
