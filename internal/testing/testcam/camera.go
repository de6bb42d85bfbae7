// Package testcam is an RTSP camera on loopback that misbehaves on demand, for tests.
package testcam

import (
	"bytes"
	"crypto/tls"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/pion/rtp"

	"watchd/internal/native/av"
)

// Options say what a camera sends and what is wrong with it. Only Clip is needed.
type Options struct {
	// Clip is H.264, H.265 or MJPEG. Each viewer gets it from the start, in a loop.
	Clip []av.Packet
	// Speed is how many times faster than real time the clip is sent. The default is 1.
	Speed float64
	// Login, if set, demands a password.
	Login *Login
	// TLS, if set, makes it an RTSPS camera.
	TLS *tls.Config
	// UDP lets viewers use UDP too.
	UDP bool
	// Reply may change each reply before it is sent.
	Reply func(*base.Request, *base.Response)
	// Stamp may change the RTP time of each frame. Frames count from 0, across loops.
	Stamp func(frame int, stamp uint32) uint32
	// Lose says which of a frame's RTP packets are lost.
	Lose func(frame, part int) bool
	// Damage may change each RTP packet of the video.
	Damage func(frame int, packet *rtp.Packet)
	// Began, if set, makes it live: the clip has played since then, and a viewer joins it where it is.
	// Each frame is then sent Late after it was taken, which only the sender reports tell.
	Began time.Time
	Late  time.Duration
	// NoMarker leaves out the bit that ends a frame.
	NoMarker bool
	// Wire may change the bytes of each reply and of each RTP packet sent over TCP, which come one at a time.
	Wire func(message []byte) []byte
	// SetsInSDP moves H.264's parameter sets from the stream into its description.
	SetsInSDP bool
	// Sound, if set, is sent once in place of silence. Its times count from the clip's first frame.
	Sound []av.Sound
	// Speaker, if set, gives the camera an ONVIF back channel, and gets 16-bit little-endian samples at 8000 Hz from it.
	Speaker func(pcm []byte)
}

// Camera is a running test camera, with a video and an audio track.
type Camera struct {
	t       testing.TB
	options Options
	address string
	frozen  atomic.Bool
	plays   atomic.Int64

	mutex  sync.Mutex
	server *gortsplib.Server
	stream *gortsplib.ServerStream
	sends  sync.WaitGroup
}

// Start starts a camera, which stops when the test ends.
func Start(t testing.TB, options Options) *Camera {
	t.Helper()
	if options.Speed == 0 {
		options.Speed = 1
	}
	c := &Camera{t: t, options: options, address: "127.0.0.1:0"}
	c.Plug()
	t.Cleanup(c.Unplug)
	return c
}

// Host returns the camera's host and port.
func (c *Camera) Host() string { return c.address }

// URL returns the stream's address, without a password.
func (c *Camera) URL() string {
	if c.options.TLS != nil {
		return "rtsps://" + c.address + path
	}
	return "rtsp://" + c.address + path
}

// Plays returns how many times a viewer has started the stream.
func (c *Camera) Plays() int { return int(c.plays.Load()) }

// Freeze stops or resumes the video, while audio and keep-alives go on.
func (c *Camera) Freeze(frozen bool) { c.frozen.Store(frozen) }

// Plug starts an unplugged camera again, at the same address.
func (c *Camera) Plug() {
	c.t.Helper()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var err error
	// UDP needs a free pair of ports, which can only be found by trying.
	for range 50 {
		if err = c.listen(); err == nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	if err == nil {
		c.stream = &gortsplib.ServerStream{Server: c.server, Desc: c.describe()}
		err = c.stream.Initialize()
	}
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *Camera) listen() error {
	c.server = &gortsplib.Server{
		Handler: &handler{Camera: c}, RTSPAddress: c.address, TLSConfig: c.options.TLS, WriteQueueSize: 4096,
	}
	if wire := c.options.Wire; wire != nil {
		c.server.Listen = func(network, address string) (net.Listener, error) {
			listener, err := net.Listen(network, address)
			return rewiredListener{listener, wire}, err
		}
	}
	if c.options.UDP {
		probe, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return err
		}
		address := *probe.LocalAddr().(*net.UDPAddr)
		_ = probe.Close()
		address.Port &^= 1
		c.server.UDPRTPAddress = address.String()
		address.Port++
		c.server.UDPRTCPAddress = address.String()
	}
	if err := c.server.Start(); err != nil {
		return err
	}
	if address := c.server.NetListener().Addr().String(); address != c.address {
		c.address = address
	}
	return nil
}

// Unplug drops every viewer and refuses new ones.
func (c *Camera) Unplug() {
	c.mutex.Lock()
	server, stream := c.server, c.stream
	c.server = nil
	c.mutex.Unlock()
	if server != nil {
		server.Close()
		stream.Close()
		c.sends.Wait()
	}
}

func (c *Camera) describe() *description.Session {
	var video format.Format
	switch c.options.Clip[0].Format.Codec {
	case av.H264:
		h264 := &format.H264{PayloadTyp: 96, PacketizationMode: 1}
		if c.options.SetsInSDP {
			sets, _ := splitSets(c.options.Clip[0].Data)
			h264.SPS, h264.PPS = bytes.Clone(sets[0]), bytes.Clone(sets[1])
		}
		video = h264
	case av.H265:
		video = &format.H265{PayloadTyp: 96}
	default:
		video = &format.MJPEG{}
	}
	session := &description.Session{Medias: []*description.Media{
		{Type: description.MediaTypeVideo, Formats: []format.Format{video}},
		{Type: description.MediaTypeAudio, Formats: []format.Format{c.soundFormat()}},
	}}
	if c.options.Speaker != nil {
		speaker := &format.G711{PayloadTyp: 8, SampleRate: 8000, ChannelCount: 1}
		session.Medias = append(session.Medias, &description.Media{Type: description.MediaTypeAudio, IsBackChannel: true, Formats: []format.Format{speaker}})
	}
	return session
}
