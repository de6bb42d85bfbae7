package capture_test

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"net/http/httptest"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/pion/rtp"
	"github.com/pion/srtp/v3"
	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/internal/testing/testcam"
)

const x265 = "-c:v libx265 -preset ultrafast -crf 15 -x265-params log-level=none:pools=none"

// editReplies changes the text of every reply on the wire.
func editReplies(pattern, replacement string) func([]byte) []byte {
	return func(message []byte) []byte {
		if message[0] == '$' {
			return message
		}
		return regexp.MustCompile(pattern).ReplaceAll(message, []byte(replacement))
	}
}

// editVideo changes every RTP packet of the video on the wire.
func editVideo(edit func(packet []byte) []byte) func([]byte) []byte {
	return func(message []byte) []byte {
		if message[0] != '$' || message[1] != 0 {
			return message
		}
		packet := edit(bytes.Clone(message[4:]))
		return append(binary.BigEndian.AppendUint16([]byte{'$', 0}, uint16(len(packet))), packet...)
	}
}

func TestRepliesOffTheStandardPlay(t *testing.T) {
	t.Parallel()
	wantClips(t, map[string]testcam.Options{
		"a base without a scheme":   {Wire: editReplies(`Content-Base: rtsp://`, "Content-Base: ")},
		"a base that is no address": {Wire: editReplies(`Content-Base: .*`, "Content-Base: (null)\r")},
		"no content type":           {Wire: editReplies(`Content-Type.*\n`, "")},
		"another content type":      {Wire: editReplies(`application/sdp`, "text/plain")},
		"bare line feeds":           {Wire: editReplies(`(?m)^(RTSP.*|[A-Z][\w-]+: .*|)\r\n`, "$1\n")},
		"stray spaces and lines":    {Wire: editReplies(`(?m)^([A-Z][\w-]+): (.*)\r\n`, "$1 :\t$2 \r\nnonsense\r\n")},
		"another version":           {Wire: editReplies(`^RTSP/1.0 200 OK`, "RTSP/1.1 200")},
		"wrong sequence numbers":    {Wire: editReplies(`CSeq: \d+`, "CSeq: 0")},
		"no OPTIONS":                {Wire: editReplies(`(?s)200 OK(.*Public)`, "501 Not Implemented$1")},
		"a malformed timeout":       {Wire: editReplies(`(Session: [^;\r]*).*`, "$1; timeout=60s;\r")},
		"no transport":              {Wire: editReplies(`Transport.*\n`, "")},
		"an odd transport":          {Wire: editReplies(`Transport.*`, "Transport: rtp/avp/tcp;mode=\"x;ttl=;interleaved=0-0\r")},
		"video before PLAY":         {Wire: editReplies(`(?s)^.*Transport.*`, "$0$$\x00\x00\x02xx")},
		"odd session fields":        {Reply: editSDP(`(?s)^.*?m=video`, "v=1\no=-\nc=IN IP4\nb=AS:x\nt=now\nnonsense\na=control:stream\nm=video")},
		"odd track fields":          {Reply: editSDP(`m=video.*`, "m=VIDEO x/y RTP/AVP/TCP smart/1 \r\nb=x\r\na=mid:a-b\r\na=sendonly\r")},
		"an odd codec name":         {Reply: editSDP(`96 H264/90000`, " 96  h.264")},
		"a malformed mode":          {Reply: editSDP(`packetization-mode=1`, "packetization-mode=;;x")},
		"another payload type":      {Reply: editSDP(`\b96\b`, "35")},
		"an honest clock of 1 kHz":  {Reply: editSDP(`H264/90000`, "H264/1000"), Stamp: func(_ int, stamp uint32) uint32 { return stamp / 90 }},
	})
}

func TestAMarkerOnEverySliceStillGivesWholeFrames(t *testing.T) {
	t.Parallel()
	source := film(t, clipFrames)
	// This marks the end of each unit: a packet that is no fragment, or is a last one.
	mark := func(fragment func(header byte) bool, flagsAt int) func(int, *rtp.Packet) {
		return func(_ int, p *rtp.Packet) { p.Marker = !fragment(p.Payload[0]) || p.Payload[flagsAt]&0x40 != 0 }
	}
	for _, options := range []testcam.Options{
		{Clip: testcam.Load(t, convert(t, source, "a.mp4", "-bf 0 -slices 3 -crf 5")), Damage: mark(func(b byte) bool { return b&0x1f == 28 }, 1)},
		{Clip: testcam.Load(t, convert(t, source, "b.mp4", "-c:v libx265 -preset ultrafast -crf 5 -x265-params log-level=none:pools=1:slices=2")),
			Damage: mark(func(b byte) bool { return b>>1 == 49 }, 2)},
	} {
		w := receive(t, serve(t, options).URL())
		w.wantClip()
	}
}

func TestFramesThatShareOneTimestampAreToldApartByTheirMarkers(t *testing.T) {
	t.Parallel()
	w := receive(t, serve(t, testcam.Options{Stamp: func(int, uint32) uint32 { return 7 }}).URL())
	for n := range clipFrames {
		require.Equal(t, n, testcam.Number(w.frame()))
	}
}

func TestTheCodecThatIsSentPlaysWhateverIsAnnounced(t *testing.T) {
	t.Parallel()
	hevc := testcam.Load(t, convert(t, film(t, clipFrames), "h.mp4", x265))
	jpeg := testcam.Generate(t, capture.MJPEG, clipFrames, width, height)
	for _, options := range []testcam.Options{
		{Reply: editSDP("H264", "H265")},
		{Reply: editSDP("H264", "JPEG")},
		{Clip: hevc, Reply: editSDP("H265", "H264")},
		{Clip: jpeg, Reply: editSDP("JPEG", "H264")},
	} {
		receive(t, serve(t, options).URL()).wantClip()
	}
}

// relabelled returns a camera that sends the given RTP payloads as a frame each, under the name of a codec.
func relabelled(t *testing.T, codec string, payloads [][]byte) *testcam.Camera {
	return serve(t, testcam.Options{
		Reply: editSDP("H264", codec), Lose: func(_, part int) bool { return part > 0 },
		Damage: func(frame int, p *rtp.Packet) { p.Marker, p.SequenceNumber = true, uint16(frame) },
		Wire: editVideo(func(packet []byte) []byte {
			return append(packet[:12], payloads[int(binary.BigEndian.Uint16(packet[2:]))%len(payloads)]...)
		}),
	})
}

func TestMPEG4Plays(t *testing.T) {
	t.Parallel()
	var payloads [][]byte
	for _, p := range testcam.Load(t, convert(t, film(t, clipFrames), "old.m4v", "-c:v mpeg4 -q:v 4 -f m4v")) {
		payloads = append(payloads, p.Data)
	}
	receive(t, relabelled(t, "MP4V-ES", payloads).URL()).wantClip()
}

func TestJPEGWithRestartMarkersPlays(t *testing.T) {
	t.Parallel()
	picture := contents(t, convert(t, film(t, 1), "one.jpg", "-threads 2 -slices 2 -thread_type slice -huffman default -pix_fmt yuvj420p -q:v 4"))
	after := func(marker string) []byte {
		_, rest, found := bytes.Cut(picture, []byte(marker))
		require.True(t, found)
		return rest
	}
	table, interval, scan := after("\xff\xdb")[3:][:64], after("\xff\xdd")[2:4], after("\xff\xda")[12:]
	payload := slices.Concat([]byte{0, 0, 0, 0, 65, 255, width / 8, height / 8}, interval, []byte{0xff, 0xff, 0, 0, 0, 128}, table, table, scan)
	want, _ := read(save(t, "one.mjpeg", picture))
	var got capture.Frame
	receive(t, relabelled(t, "JPEG", [][]byte{payload}).URL()).frame().CopyTo(&got)
	require.Equal(t, want[0].Image.Y, got.Image.Y)
}

func TestSRTPPlaysOrSaysToDropTheSuffix(t *testing.T) {
	t.Parallel()
	secret := []byte("sixteen byte key and 14 of salt"[:30])
	encrypting := func(suite string, announced []byte) testcam.Options {
		context, err := srtp.CreateContext(secret[:16], secret[16:], srtp.ProtectionProfileAes128CmHmacSha1_80)
		must(t, err)
		return testcam.Options{
			Reply: editSDP("a=rtpmap:96", fmt.Sprintf("a=crypto:1 %s inline:%s|2^31\r\n$0", suite, base64.StdEncoding.EncodeToString(announced))),
			Wire: editVideo(func(packet []byte) []byte {
				sealed, _ := context.EncryptRTP(nil, packet, nil) // a failure sends nothing that plays
				return sealed
			}),
		}
	}
	receive(t, serve(t, encrypting("AES_CM_128_HMAC_SHA1_80", secret)).URL()+"?enableSrtp").wantClip()
	for _, options := range []testcam.Options{encrypting("AES_CM_128_HMAC_SHA1_80", make([]byte, 30)), encrypting("F8_128_HMAC_SHA1_80", secret)} {
		_, err := check(t, capture.Source{URL: serve(t, options).URL() + "?enableSrtp"})
		wantError(t, err, "take ?enableSrtp off the address")
		require.False(t, capture.IsOutage(err))
	}
}

func TestOldTLSPlaysOrIsNamed(t *testing.T) {
	t.Parallel()
	https := httptest.NewTLSServer(nil)
	defer https.Close()
	source := func(version uint16) capture.Source {
		config := &tls.Config{
			Certificates: https.TLS.Certificates, MinVersion: version, MaxVersion: version, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_CBC_SHA},
		}
		return capture.Source{URL: serve(t, testcam.Options{TLS: config}).URL(), Fingerprint: fmt.Sprintf("%x", sha256.Sum256(https.Certificate().Raw))}
	}
	wantPicture(t, source(tls.VersionTLS12))
	_, err := check(t, source(tls.VersionTLS10))
	wantError(t, err, "needs TLS 1.2 or later")
}

func TestTheWaitDoesNotGrowWhileVideoComesBetweenDrops(t *testing.T) {
	t.Parallel()
	// The camera garbles its connection after some video, and so loses it.
	const frames = 8 // 32 ms as it is sent, and far less than the longest wait
	w := receive(t, serve(t, testcam.Options{Wire: func(message []byte) []byte {
		if message[0] == '$' && message[1] == 0 && binary.BigEndian.Uint32(message[8:]) >= frames*3600 {
			return []byte("RTSP/9\r\n x")
		}
		return message
	}}).URL())
	shortest := 0
	for range 10 {
		if next(t, w.failures).retry == 10*time.Millisecond {
			shortest++
		}
	}
	// A busy machine may hand over a connection's video all at once.
	require.Greater(t, shortest, 3)
}
