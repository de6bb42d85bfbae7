package e2e

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"

	"watchd/internal/testing/testcam"
)

const (
	asH265  = "-c:v libx265 -preset ultrafast -g 25 -x265-params log-level=none:pools=none"
	asMJPEG = "-c:v mjpeg -pix_fmt yuvj420p -huffman default -q:v 5"
)

// served returns the film as a test camera sends it.
func (f film) served(t *testing.T, options testcam.Options) (film, *testcam.Camera) {
	options.Clip = testcam.Load(t, f.path)
	device := testcam.Start(t, options)
	return film{path: device.URL(), truth: f.truth}, device
}

// requireEncodedForBrowsers checks video that no browser plays as it is.
func requireEncodedForBrowsers(t *testing.T, encoding string) {
	f, _ := shoot(t, 480, 272, encoding).served(t, testcam.Options{})
	d := start(t, f.config())
	require.Zero(t, d.await("hall", "video", online).Encoders, "nobody watches yet")
	b := newBrowser(t)
	b.open(d.link)
	b.awaitState("Live")
	requireBoxesOnTheFigure(b, f)
	backwards := 0
	frames := evaluate[[]struct{ Number int }](b, "probe.frames(15)")
	for i := range frames[1:] {
		if step := frames[i+1].Number - frames[i].Number; step < 0 && step > -10 { // more is the film's loop
			backwards++
		}
	}
	require.Zero(t, backwards, "the frames come out of order: %v", frames)

	evaluate[bool](b, `RTCPeerConnection = undefined, location.hash = "#live/hall", true`)
	b.awaitState("Live over HTTP")
	requireBoxesOnTheFigure(b, f)
	b.open("about:blank")
	d.await("hall", "the encoder to stop", func(s status) bool { return s.Viewers == 0 && s.Encoders == 0 })
}

func TestH265AndMJPEGShowInTheBrowser(t *testing.T) {
	t.Parallel()
	t.Run("H.265", func(t *testing.T) { requireEncodedForBrowsers(t, asH265) })
	t.Run("MJPEG", func(t *testing.T) { requireEncodedForBrowsers(t, asMJPEG) })
}

func TestBFramesPlayInOrderWithBoxesOnTheRightFrames(t *testing.T) {
	t.Parallel()
	requireEncodedForBrowsers(t, withBFrames)
}

func TestASidewaysSqueezedCameraIsShownAndAnalysedUpright(t *testing.T) {
	t.Parallel()
	const askew, keys = likeACamera + " -vf scale=iw/2:ih,setsar=1,transpose=cclock", "    rotate: 90\n    aspect: 480:272\n"
	f, _ := shoot(t, 480, 272, likeACamera).converted(t, askew).served(t, testcam.Options{})
	d, b := start(t, f.config()+keys), newBrowser(t)
	d.await("hall", "video", online)
	b.open(d.link)
	b.await(`document.querySelector("video").videoWidth === 480 && document.querySelector("video").videoHeight === 272`)
	requireBoxesOnTheFigure(b, f)

	fall := film{path: filmFall(t)}.converted(t, askew)
	out, err := command(t, "analyze", "--config", writeFile(t, "c.yaml", f.config()+keys), fall.path).Output()
	require.NoError(t, err)
	require.Contains(t, string(out), `"action":"fall","track"`)
}

func TestASubstreamsBoxesLandOnTheMainStream(t *testing.T) {
	t.Parallel()
	// The substream has another shape, rate and clock, and is 400 ms quicker.
	began := time.Now()
	large := shoot(t, 640, 360, likeACamera).converted(t, likeACamera+" -frames:v 124") // so that both loop together
	main, device := large.served(t, testcam.Options{Began: began, Late: 400 * time.Millisecond})
	sub, _ := large.converted(t, likeACamera+" -vf framestep=2,scale=352:288,setsar=1").served(t, testcam.Options{
		Began: began, Stamp: func(_ int, stamp uint32) uint32 { return stamp + 1<<31 },
	})
	d, b := start(t, main.config()+"    substream: "+sub.path+"\n"), newBrowser(t)
	d.await("hall", "video", online)
	b.open(d.link)
	b.await(`document.querySelector("video").videoWidth === 640`)
	d.await("hall", "the encoder to stop", func(s status) bool { return s.Viewers == 1 && s.Encoders == 0 })
	requireBoxesOnTheFigure(b, main)
	b.screenshot("substream")

	device.Unplug()
	b.await(`document.querySelector("video").videoWidth === 352`)
	b.awaitText(".caveat", "main stream fails")
	b.awaitState("Live")
	b.screenshot("substream-alone")
}

func TestAViewerWhoJoinsAnIdleCameraGetsVideo(t *testing.T) {
	t.Parallel()
	empty, config := filepath.Join(t.TempDir(), "empty.y4m"), "cameras:\n"
	out, err := exec.Command("ffmpeg", "-v", "error", "-f", "lavfi", "-i", "smptebars=160x96:d=2", "-pix_fmt", "yuv420p", empty).CombinedOutput()
	require.NoError(t, err, "%s", out)
	encodings := map[string]string{"h264": likeACamera, "h265": asH265, "mjpeg": asMJPEG}
	for name, encoding := range encodings {
		f, _ := film{path: empty}.converted(t, encoding).served(t, testcam.Options{Speed: 5})
		config += fmt.Sprintf("  %s: {source: %q}\n", name, f.path)
	}
	d := start(t, config)
	for name := range encodings {
		d.await(name, "idling", func(s status) bool { return s.Idle })
		d.watch(name)()
	}
}

func TestDamagedPacketsNeverEndTheProcess(t *testing.T) {
	t.Parallel()
	whole := shoot(t, 160, 96, likeACamera)
	var (
		sources []any
		sent    atomic.Int64
		mended  atomic.Bool
	)
	for _, encoding := range []string{likeACamera, withBFrames, asH265, asMJPEG} {
		f, _ := whole.converted(t, encoding).served(t, testcam.Options{Speed: 8, Damage: func(frame int, p *rtp.Packet) {
			random := rand.New(rand.NewPCG(uint64(frame), uint64(len(p.Payload))))
			if sent.Add(1); mended.Load() || frame < 5 || random.IntN(4) > 0 {
				return
			}
			switch at := random.IntN(len(p.Payload)); random.IntN(5) {
			case 0:
				p.Payload = p.Payload[:at]
			case 1: // where headers and parameter sets are
				p.Payload[at%32] = byte(random.Uint32())
			case 2:
				p.Timestamp, p.Marker = random.Uint32(), !p.Marker
			case 3:
				slices.Reverse(p.Payload[at:])
			default:
				p.Payload[at] ^= 1 << random.IntN(8)
			}
		}})
		sources = append(sources, f.path)
	}
	config := fmt.Sprintf("cameras: {c0: {source: %q}, c1: {source: %q, privacy: true}, c2: {source: %[3]q}, c3: {source: %[4]q}, c4: {source: %[3]q, substream: %[1]q}}", sources...)
	d, b := start(t, config), newBrowser(t)
	b.open(d.link) // so that the damage reaches the encoders and the viewers' packets too
	d.await("c0", "a viewer", func(s status) bool { return s.Viewers > 0 })
	enough := sent.Load() + 4000
	require.Eventually(t, func() bool { return sent.Load() > enough }, patience, 20*time.Millisecond)
	mended.Store(true)
	for i := range 5 {
		name := fmt.Sprint("c", i)
		before := d.await(name, "video", online).Analyzed
		d.await(name, "analysis", func(s status) bool { return s.Online && s.Analyzed > before+5 })
	}
	require.NoError(t, d.stop())
}

func TestADiscoveredCameraIsProbedAndRunsAsPasted(t *testing.T) {
	t.Parallel()
	const password = "hunter2 @#/"
	login := &testcam.Login{Username: "admin", Password: password, Challenges: []string{testcam.QOP}}
	clip := testcam.Generate(t, "h264", 20, 96, 64)
	main, sub := testcam.Start(t, testcam.Options{Clip: clip, Login: login, Speed: 20}), testcam.Start(t, testcam.Options{Clip: clip, Login: login})
	device := (&testcam.ONVIF{Login: login, Profiles: []testcam.Profile{
		{Encoding: "H264", Width: 1920, Height: 1080, URI: main.URL()}, {Encoding: "H264", Width: 640, Height: 360, URI: sub.URL()},
	}}).Start(t)
	say := func(typed string, args ...string) string {
		cmd := command(t, args...)
		cmd.Stdin = strings.NewReader(typed + "\r\n")
		out, _ := cmd.CombinedOutput()
		require.NotContains(t, string(out), "hunter")
		t.Logf("%s", out)
		return string(out)
	}
	require.Contains(t, say("", "discover", "--ask", device.Searches, "--wait", "1s"), "watchd discover --username NAME "+device.Host)
	require.Contains(t, say(password, "discover", "--ask", device.Searches, "--username", "admin"), "name the cameras")
	require.Zero(t, device.Signed.Load())
	require.Contains(t, say("", "probe", main.URL()), "give --username")
	require.Contains(t, say("hunter3", "probe", "--username", "admin", main.URL()), `refused the password for "admin"`)
	require.Contains(t, say(password, "probe", "--username", "admin", main.URL()), "25.0 frames a second")

	pasted := strings.Replace(say(password, "discover", "--username", "admin", device.Host), `password: ""`, fmt.Sprintf("password: %q", password), 1)
	require.Contains(t, say("", "check", "--connect", "--config", writeFile(t, "config.yaml", pasted)), "is in order")
	require.Equal(t, 1, sub.Plays())
}
