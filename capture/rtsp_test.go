package capture_test

import (
	"bytes"
	"context"
	"net"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/base"

	"watchd/capture"
	"watchd/internal/testing/testcam"
)

func editSDP(pattern, replacement string) func(*base.Request, *base.Response) {
	return func(_ *base.Request, response *base.Response) {
		response.Body = regexp.MustCompile(pattern).ReplaceAll(response.Body, []byte(replacement))
	}
}

func TestEveryCodecPlaysAndSaysWhetherBrowsersCan(t *testing.T) {
	t.Parallel()
	source := film(t, clipFrames)
	for name, c := range map[string]struct {
		clip     []capture.Packet
		playable bool
	}{
		"H.264":    {clip(t), true},
		"MJPEG":    {testcam.Generate(t, capture.MJPEG, clipFrames, width, height), false},
		"B-frames": {testcam.Load(t, convert(t, source, "b.mp4", "-bf 3 -b_strategy 0")), false},
		"H.265":    {testcam.Load(t, convert(t, source, "h.mp4", x265)), false},
	} {
		t.Run(name, func(t *testing.T) {
			w := receive(t, serve(t, testcam.Options{Clip: c.clip}).URL())
			w.wantClip()
			if w.last.Playable != c.playable || !w.Online() {
				t.Errorf("playable: %v, online: %v", w.last.Playable, w.Online())
			}
		})
	}
}

// wantClips checks that each camera plays whole, and in a form that browsers take.
func wantClips(t *testing.T, cameras map[string]testcam.Options) {
	for name, options := range cameras {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := receive(t, serve(t, options).URL())
			if w.wantClip(); !w.last.Playable {
				t.Error("browsers do not get it as it is")
			}
		})
	}
}

func TestParameterSetsComeFromWhereverTheyAreInAnyPacketizationMode(t *testing.T) {
	t.Parallel()
	wantClips(t, map[string]testcam.Options{
		"only in the stream":       {Reply: editSDP(`;? ?sprop-parameter-sets=[^;\r]*`, "")},
		"only in the SDP":          {SetsInSDP: true},
		"packetization mode 0":     {Reply: editSDP("packetization-mode=1", "packetization-mode=0")},
		"no format line at all":    {Reply: editSDP(`a=fmtp.*\n`, "")},
		"malformed parameter sets": {Reply: editSDP("packetization-mode=1", "packetization-mode=1;sprop-parameter-sets=Z0*,(null)")},
	})
}

func TestMalformedAudioDoesNotStopTheVideo(t *testing.T) {
	t.Parallel()
	const audio = "m=audio 0 RTP/AVP 97\r\na=rtpmap:97 MPEG4-GENERIC/x\r\na=fmtp:97 config=zz\r\n"
	wantClips(t, map[string]testcam.Options{
		"after the video":  {Reply: editSDP(`(?s)m=audio.*`, audio)},
		"before the video": {Reply: editSDP(`m=video`, audio+"m=video")},
		"cut short":        {Reply: editSDP(`(?s)m=audio.*`, "m=audio\r\n")},
	})
}

func TestACameraThatSetsNoMarkerBitPlays(t *testing.T) {
	t.Parallel()
	wantClips(t, map[string]testcam.Options{"H.264": {NoMarker: true}})
}

// shift moves the timestamps of the frames in [from, to).
func shift(from, to int, by int32) func(int, uint32) uint32 {
	return func(frame int, stamp uint32) uint32 {
		if from <= frame && frame < to {
			return stamp + uint32(by)
		}
		return stamp
	}
}

func TestEveryKeyFrameCanBeDecodedAlone(t *testing.T) {
	t.Parallel()
	w := receive(t, serve(t, testcam.Options{SetsInSDP: true}).URL())
	for n := range clipFrames {
		p := next(t, w.packets)
		if p.Key != (n%testcam.KeyInterval == 0) {
			t.Fatalf("packet %d: key is %v", n, p.Key)
		}
		var decoder capture.Decoder
		must(t, decoder.Send(p))
		if f, _ := decoder.Receive(); p.Key && (f == nil || testcam.Number(f) != n) {
			t.Errorf("key frame %d does not decode", n)
		}
		decoder.Close()
	}
}

func TestAStreamJoinedMidwayStartsAtAKeyFrame(t *testing.T) {
	t.Parallel()
	w := receive(t, serve(t, testcam.Options{Clip: clip(t)[3:]}).URL())
	if p := next(t, w.packets); !p.Key || p.Time != 0 {
		t.Errorf("the first packet has key %v and time %v", p.Key, p.Time)
	}
}

func TestACameraWithoutTrueKeyFramesIsDecodedButNotPassedOn(t *testing.T) {
	t.Parallel()
	gradual := testcam.Load(t, convert(t, film(t, 50), "gradual.ts", "-c:v libx264 -bf 0 -g 10 -intra-refresh 1"))
	w := receive(t, serve(t, testcam.Options{Clip: gradual[1:]}).URL())
	if f := w.frame(); f.Image.Rect.Dx() != width || w.last.Playable {
		t.Errorf("got %v, playable: %v", f.Image.Rect, w.last.Playable)
	}
}

func TestASmearOutlastsTheStartOfAGradualRefresh(t *testing.T) {
	t.Parallel()
	gradual := testcam.Load(t, convert(t, film(t, 50), "gradual.ts", "-c:v libx264 -bf 0 -g 10 -sc_threshold 0 -intra-refresh 1"))
	w := receive(t, serve(t, testcam.Options{Clip: gradual, Lose: func(frame, _ int) bool { return frame == 13 }}).URL())
	for n := 0; n < 45; {
		f := w.frame()
		if n = int(f.Time / testcam.Step); f.Damaged != (13 < n && n < 30) {
			t.Fatalf("frame %d: damaged is %v", n, f.Damaged)
		}
	}
}

func TestVideoThatCannotBeUsedIsNamed(t *testing.T) {
	t.Parallel()
	noise := clip(t)[:2]
	for i := range noise {
		noise[i].Format, noise[i].Data = &capture.Format{Codec: capture.H265}, []byte{0, 0, 1, 0x42, 1, 9, 0, 0, 1, 0x26, 1, 9, 9}
	}
	_, err := check(t, capture.Source{URL: testcam.Start(t, testcam.Options{Clip: noise, Speed: 100}).URL()})
	wantError(t, err, "cannot be decoded")

	camera, err := capture.NewCamera(capture.Source{URL: serve(t, testcam.Options{Clip: clip(t)[1:9]}).URL()})
	must(t, err)
	camera.Hurry(patience)
	_, err = camera.Check(t.Context())
	wantError(t, err, "no key frame to start from")
}

func TestAnotherTransportIsFollowedOrNamed(t *testing.T) {
	t.Parallel()
	answer := func(tcp, udp string) func(*base.Request, *base.Response) {
		return func(request *base.Request, response *base.Response) {
			if request.Method != base.Setup {
				return
			}
			with := udp
			if bytes.Contains([]byte(request.Header["Transport"][0]), []byte("TCP")) {
				with = tcp
			}
			if with != "" {
				response.Header["Transport"] = base.HeaderValue{with}
			}
		}
	}
	const tcp, udp = "RTP/AVP/TCP;unicast;interleaved=0-1", "RTP/AVP;unicast;server_port=2-3"
	wantPicture(t, capture.Source{URL: serve(t, testcam.Options{UDP: true, Reply: answer(udp, "")}).URL()})
	wantPicture(t, capture.Source{URL: serve(t, testcam.Options{}).URL(), UDP: true})
	_, err := check(t, capture.Source{URL: serve(t, testcam.Options{UDP: true, Reply: answer(udp, tcp)}).URL()})
	wantError(t, err, "another transport")
}

func TestTCPIsTheDefault(t *testing.T) {
	t.Parallel()
	var asked atomic.Value
	wantPicture(t, capture.Source{URL: serve(t, testcam.Options{UDP: true, Reply: func(request *base.Request, _ *base.Response) {
		if request.Method == base.Setup {
			asked.Store(request.Header["Transport"][0])
		}
	}}).URL()})
	if got := asked.Load(); got != "RTP/AVP/TCP;unicast;interleaved=0-1" {
		t.Errorf("asked for %v", got)
	}
}

func TestEveryFrameIsDecodedAcrossAChangeOfResolution(t *testing.T) {
	t.Parallel()
	mixed := slices.Concat(clip(t)[:10], testcam.Generate(t, capture.H264, clipFrames, 2*width, 2*height)[10:])
	w := receive(t, serve(t, testcam.Options{Clip: mixed}).URL())
	for n := range clipFrames + 5 {
		want := width
		if n%clipFrames >= 10 {
			want *= 2
		}
		if f := w.frame(); f.Image.Rect.Dx() != want || testcam.Number(f) != n%clipFrames || f.Damaged {
			t.Fatalf("frame %d is picture %d at %v, damaged: %v", n, testcam.Number(f), f.Image.Rect, f.Damaged)
		}
	}
}

func TestFramesAfterALossAreDamagedUntilTheNextKeyFrame(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(frame, part int) bool{
		"a whole frame":       func(frame, _ int) bool { return frame == 13 },
		"part of a frame":     func(frame, part int) bool { return frame == 13 && part == 1 },
		"the end of a frame":  func(frame, part int) bool { return frame == 13 && part > 0 },
		"part of a key frame": func(frame, part int) bool { return frame == 10 && part == 2 },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := receive(t, serve(t, testcam.Options{Lose: lose}).URL())
			for n := 0; n < 25; {
				f := w.frame()
				n = int(f.Time / testcam.Step)
				smeared := n < 20 && (n >= 13 || n >= 10 && lose(10, 2))
				if f.Damaged != smeared || f.Garbled {
					t.Fatalf("frame %d: damaged is %v, garbled %v", n, f.Damaged, f.Garbled)
				}
			}
		})
	}
}

func TestEncryptedSlicesAreNotBlamedOnTheNetwork(t *testing.T) {
	t.Parallel()
	scrambled := clip(t)
	for _, p := range scrambled {
		for i := len(p.Data) * 3 / 4; i < len(p.Data); i++ {
			p.Data[i] = p.Data[i]<<3 | 0x84
		}
	}
	w := receive(t, serve(t, testcam.Options{Clip: scrambled}).URL())
	garbled := 0
	for range clipFrames {
		if w.frame().Garbled {
			garbled++
		}
	}
	if garbled <= clipFrames/2 {
		t.Errorf("%d frames are garbled", garbled)
	}
}

func TestACameraWhoseVideoStopsGoesOfflineAndComesBack(t *testing.T) {
	t.Parallel()
	server := serve(t, testcam.Options{})
	if camera, _ := capture.NewCamera(capture.Source{URL: server.URL()}); camera.Stall() > 9*time.Second {
		t.Errorf("video may stop for %v", camera.Stall())
	}
	w := watchSource(t, capture.Source{URL: server.URL()}, 500*time.Millisecond)
	w.frame()
	server.Freeze(true)
	wantError(t, next(t, w.failures).err, "stopped sending video")
	if w.Online() {
		t.Error("still online")
	}
	p := w.resumes(func() { server.Freeze(false) })
	if !p.Key || p.Time < w.last.Time+400*time.Millisecond || server.Plays() < 2 {
		t.Errorf("came back at %v after %v, key: %v, after %d plays", p.Time, w.last.Time, p.Key, server.Plays())
	}
}

func TestACameraThatAcceptsAndHangsDoesNotHoldUpAStop(t *testing.T) {
	t.Parallel()
	for _, scheme := range []string{"rtsp", "rtsps", "http", "https"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		camera, err := capture.NewCamera(capture.Source{URL: scheme + "://" + listener.Addr().String()})
		must(t, err)
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan struct{})
		go func() {
			camera.Run(ctx, capture.Handler{})
			close(stopped)
		}()
		conn, err := listener.Accept()
		must(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		_, err = conn.Read(make([]byte, 1))
		stop()
		must(t, err)
		next(t, stopped)
	}
}

func TestAnAbsentCameraIsRetriedInGrowingStepsAndPickedUp(t *testing.T) {
	t.Parallel()
	absent := serve(t, testcam.Options{})
	other := receive(t, serve(t, testcam.Options{}).URL())
	absent.Unplug()
	w := receive(t, absent.URL())
	for _, want := range []int64{10, 20, 40, 80, 80} {
		f := next(t, w.failures)
		wantError(t, f.err, "the camera at "+absent.Host()+" is unreachable")
		if f.retry.Milliseconds() != want || !capture.IsOutage(f.err) {
			t.Errorf("retry in %v, want %d ms", f.retry, want)
		}
	}
	other.wantClip()
	absent.Plug()
	w.wantClip()

	for len(w.failures) > 0 {
		<-w.failures
	}
	absent.Unplug()
	wantError(t, next(t, w.failures).err, "closed the connection")
	if len(other.failures) > 0 || !other.Online() {
		t.Error("the other camera failed")
	}
	if p := w.resumes(absent.Plug); p.Time <= w.last.Time || !p.Key {
		t.Errorf("after a reboot, time went from %v to %v, key: %v", w.last.Time, p.Time, p.Key)
	}
}

// stranger returns the host of a server that gives one reply to whatever it is asked, and hangs up.
func stranger(t *testing.T, reply string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = conn.Read(make([]byte, 4096))
			_, _ = conn.Write([]byte(reply))
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestWhatACameraLacksIsNamed(t *testing.T) {
	t.Parallel()
	for want, source := range map[string]string{
		"has no stream at that path":        serve(t, testcam.Options{}).URL() + "2",
		"only video VP8, audio PCMU":        serve(t, testcam.Options{Reply: editSDP("H264", "VP8")}).URL(),
		"control address that is malformed": serve(t, testcam.Options{Reply: editSDP("trackID=0", "%zz")}).URL(),
		"does not use encryption":           "rtsps://" + web(t, nil).Listener.Addr().String(),
		"this is its RTSP port":             "rtsp://" + stranger(t, "HTTP/1.1 400 Bad Request\r\n\r\n"),
		"does not speak RTSP":               "rtsp://" + stranger(t, "<p>Bad version 'RTSP/1.0'.</p>\n <p>"),
		"port is for http://":               "http://" + serve(t, testcam.Options{}).Host(),
		"redirects to another host": serve(t, testcam.Options{Reply: func(request *base.Request, response *base.Response) {
			if request.Method == base.Describe {
				response.StatusCode = base.StatusFound
				response.Header["Location"] = base.HeaderValue{"rtsp://localhost:" + request.URL.Port() + "/stream"}
			}
		}}).URL(),
	} {
		_, err := check(t, capture.Source{URL: source})
		wantError(t, err, want)
	}
}
