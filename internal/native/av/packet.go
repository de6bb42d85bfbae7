package av

import "time"

// Codec is a compression format, by libav's name for it.
type Codec string

// The codecs that cameras send. Files and webcams may have others.
const (
	H264  Codec = "h264"
	H265  Codec = "hevc"
	MJPEG Codec = "mjpeg"
)

// Format is what a Decoder needs to know besides the packets. It never changes: a source
// that reconnects or changes its codec gives its packets a new one.
type Format struct {
	Codec Codec

	// The rest comes from a container. Network streams describe themselves.
	width, height int
	pixels        int // libav's pixel format
	tag           uint32
	bits          int
	fullRange     bool
	delay         int // frames held back for reordering
	extra         []byte
	turn          turn
	pixelAspect   float64 // overrules the bitstream's, if set

	aspect float64 // of the View
}

// Upright reports whether the packets show the right way up without the container's help.
func (f *Format) Upright() bool {
	return f.turn == turn{}
}

// Header returns what the container keeps apart from the packets: for H.264 and H.265, parameter sets.
func (f *Format) Header() []byte {
	return f.extra
}

// Packet is one compressed frame. Packets come in decoding order.
type Packet struct {
	Format *Format
	// Data is a whole access unit, in Annex B form for H.264 and H.265.
	Data []byte
	// Time is when the frame is shown, on the video's clock. Only B-frames make it step back.
	Time time.Duration
	// Received is when the last byte came from a live source.
	Received time.Time
	// Taken is when the frame was taken by the camera's own clock, which may be wrong. Zero if it has not said.
	Taken time.Time
	// Key says that decoding can start here. Data then holds the parameter sets.
	Key bool
	// Damaged says that data was lost in this packet or just before it.
	Damaged bool
	// Playable says that a live stream is H.264 which browsers can show as it is:
	// upright, unstretched, progressive, 8-bit 4:2:0, and without B-frames. It turns false at the
	// first B-frame of a stream that did not announce them.
	Playable bool
	// Stretched says that a Decoder changes the shape of a live H.264 stream's pictures.
	Stretched bool
	// SoundFormat is set if the source has sound, and Sounds is what it has heard since the packet before.
	SoundFormat *SoundFormat
	Sounds      []Sound

	untimed bool // Time counts in decoding order, because the container gives no other
	hidden  bool // only decoded for the sake of later frames, as before a trimmed file's start
}
