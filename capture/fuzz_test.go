package capture

import (
	"bufio"
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/headers"
	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"

	"watchd/internal/native/av"
	"watchd/internal/testing/testcam"
)

// FuzzStream sends arbitrary RTP payloads, parted by 0xfe, all the way to frames.
func FuzzStream(f *testing.F) {
	for _, p := range testcam.Generate(f, H264, 2, 32, 32) {
		f.Add(uint8(0), p.Data)
	}
	f.Add(uint8(1), []byte{0x42, 1, 1, 1, 0xfe, 0x44, 1, 0xc0, 0xfe, 0x26, 1, 0xaf})
	f.Add(uint8(2), []byte{0, 0, 0, 0, 1, 50, 4, 4, 1, 2, 3})
	f.Fuzz(func(_ *testing.T, codec uint8, data []byte) {
		var (
			inspector inspector
			decoder   Decoder
		)
		defer decoder.Close()
		a := newAssembler(&videoTrack{codec: []Codec{H264, H265, MJPEG, mpeg4}[codec%4], rate: rtpRate}, func(p Packet) {
			if inspector.complete(&p) && decoder.Send(p) == nil {
				profileOf(p)
				for frame, _ := decoder.Receive(); frame != nil; frame, _ = decoder.Receive() {
					frame.CopyTo(new(Frame))
				}
			}
		})
		for i, payload := range bytes.Split(data, []byte{0xfe}) {
			a.add(&rtp.Packet{Header: rtp.Header{SequenceNumber: uint16(i), Timestamp: uint32(i / 3), Marker: len(payload)%2 == 1}, Payload: payload})
		}
		a.endFrame()
	})
}

func FuzzSDP(f *testing.F) {
	f.Add([]byte("v=0\r\nm=audio 0\r\nm=video 0\r\na=rtpmap:96 H264/90000\r\na=fmtp:96 sprop-parameter-sets=Z0*,aA==;x=1\r\n"))
	f.Fuzz(func(t *testing.T, sdp []byte) {
		if tracks := strings.Join(tracksOf(sectionsOf(sdp)), ""); strings.ContainsFunc(tracks, unicode.IsControl) {
			t.Errorf("the tracks are %q", tracks)
		}
		if track := videoOf(sectionsOf(sdp)); track != nil {
			_, _ = newDecrypter(track.crypto)
			if sections := sectionsOf(track.description()); len(sections) != 2 || track.rate <= 0 {
				t.Errorf("got %q", track.description())
			}
		}
	})
}

func FuzzReply(f *testing.F) {
	f.Add("RTSP/1.1 200\nSession : 1; timeout=x\nTransport: rtp/avp/tcp;interleaved=2-2\nContent-Length: 1 \n\nx$\x00\x00\x01x")
	f.Fuzz(func(t *testing.T, text string) {
		var reply base.Response
		if reply.Unmarshal(bufio.NewReader(&tidyConn{from: bufio.NewReader(strings.NewReader(text))})) != nil {
			return
		}
		mendReply(&base.Request{Method: base.Setup, Header: base.Header{"Transport": {"RTP/AVP/TCP;unicast;interleaved=0-1"}}}, &reply)
		if session := reply.Header["Session"]; session != nil {
			require.NoError(t, new(headers.Session).Unmarshal(session))
		}
		if reply.StatusCode == base.StatusOK {
			require.NoError(t, new(headers.Transport).Unmarshal(reply.Header["Transport"]))
		}
	})
}

func FuzzMJPEG(f *testing.F) {
	f.Add([]byte("--\xff\xff\xd8\xff\xe1\x00\x04\xff\xd9\xff\x00\xff\xd8\xff\xd9"))
	f.Fuzz(func(t *testing.T, data []byte) {
		split(&jpegSplitter{from: bufio.NewReader(bytes.NewReader(data))}, true, func(p Packet) {
			require.Equal(t, []byte{0xff, startOfImage}, p.Data[:2])
		})
	})
}

func FuzzOpen(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x08ftyp\x00\x00\x00\x01mdat\xff\xff\xff\xff\xff\xff\xff\xf8"))
	f.Add(testcam.Generate(f, H264, 1, 32, 32)[0].Data)
	f.Add([]byte("HXVF\x06\x00\x00\x00ttttffff\x00\x00\x01\x65\x88\x80HXAF\x00\x00\x00\x00ttttffffHXFI"))
	f.Add(bytes.Repeat([]byte("WRAP\x00\x00\x01\x41\x9a\x01\x02\x03"), 9))
	path := filepath.Join(f.TempDir(), "video")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		video, err := Open(path)
		if err != nil {
			return
		}
		defer video.Close()
		for frame, err := video.Next(); err == nil; frame, err = video.Next() {
			frame.CopyTo(new(Frame))
		}
	})
}

func TestTheClockKeepsUpWithRealTimeWhateverTheTimestamps(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, step := range []time.Duration{time.Second / 60, time.Second / 7, 2 * time.Second} {
		for name, stamp := range map[string]func(n int) time.Duration{
			"stuck":     func(int) time.Duration { return time.Hour },
			"backwards": func(n int) time.Duration { return -time.Duration(n) * step },
			"random":    func(int) time.Duration { return time.Duration(random.Int64N(int64(1000 * time.Hour))) },
			"restarts":  func(n int) time.Duration { return time.Duration(n%17) * step },
			"strays":    func(n int) time.Duration { return time.Duration(n)*step + time.Duration(n%7/6)*time.Hour },
		} {
			var c clock
			began, last := time.Now(), time.Duration(-1)
			for n := range 1000 {
				passed := time.Duration(n) * step
				at := c.tick(stamp(n), began.Add(passed), false)
				if at <= last || (at-passed).Abs() > step {
					t.Fatalf("%s at %v: after %v came %v, with %v passed", name, step, last, at, passed)
				}
				last = at
			}
		}
	}
}

func FuzzSound(f *testing.F) {
	f.Add("m=audio 0 RTP/AVP 97\na=rtpmap:97 MPEG4-GENERIC/16000/1\na=fmtp:97 sizelength=13;indexlength=3;indexdeltalength=3;config=1408", []byte{0, 16, 0, 16, 1, 2})
	f.Add("m=audio 0 RTP/AVP 97\na=rtpmap:97 opus/48000/2", []byte{0x7b, 3, 1, 2})
	f.Add("m=audio 0 RTP/AVP 8\na=sendonly", []byte{1, 2})
	f.Fuzz(func(t *testing.T, sdp string, payload []byte) {
		track := microphoneOf(sectionsOf([]byte(sdp)))
		if track == nil {
			return
		}
		require.Len(t, sectionsOf(track.description()), 2)
		converter, err := av.NewSoundConverter(av.PCM, SpeakerRate)
		require.NoError(t, err)
		defer converter.Close()
		for _, sound := range track.unpack(&rtp.Packet{Header: rtp.Header{Marker: true}, Payload: payload}) {
			converter.Convert(sound)
		}
	})
}
