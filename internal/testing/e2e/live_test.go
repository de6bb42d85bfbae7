package e2e

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"watchd/detect"
)

// noUDP hides the daemon's WebRTC addresses from the page, as if only the HTTP port were reachable.
const noUDP = `{
	const { setRemoteDescription } = RTCPeerConnection.prototype;
	RTCPeerConnection.prototype.setRemoteDescription = function ({ type, sdp }) {
		return setRemoteDescription.call(this, { type, sdp: sdp.replace(/^a=candidate.*\r\n/gm, "") });
	};
}`

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// requireBoxesOnTheFigure reads each frame's number off the screen, and compares what is drawn over it with that frame's truth.
func requireBoxesOnTheFigure(b *browser, f film) {
	b.Helper()
	b.await(`document.querySelector(".people [data-id]")`)
	frames := evaluate[[]struct {
		Number int
		Boxes  []detect.Box
	}](b, "probe.frames(40)")
	var overlaps, offsets []float64
	numbers := map[int]bool{}
	for _, frame := range frames {
		require.Less(b, frame.Number, len(f.truth), "the picture is garbled")
		numbers[frame.Number] = true
		truth, overlap, offset := f.truth[frame.Number], 0.0, math.Inf(1)
		for _, box := range frame.Boxes {
			x, _ := box.Centre()
			trueX, _ := truth.Centre()
			overlap, offset = max(overlap, box.IoU(truth)), min(offset, math.Abs(x-trueX)/truth.H)
		}
		overlaps, offsets = append(overlaps, overlap), append(offsets, offset)
	}
	b.Logf("%d different frames; median overlap %.2f, offset %.3f of the height", len(numbers), median(overlaps), median(offsets))
	require.Greater(b, len(numbers), len(frames)/2, "the frames do not advance")
	require.Greater(b, median(overlaps), 0.5, "the boxes are not on the figure")
	// The figure walks this far in about 150 ms.
	require.Less(b, median(offsets), 0.1, "the boxes belong to other frames")
}

func TestCameraVideoIsPassedOnWithBoxesOnTheFigure(t *testing.T) {
	t.Parallel()
	f := shoot(t, 640, 360, likeACamera)
	d, b := start(t, f.config()), newBrowser(t)
	b.open(d.link)
	b.awaitState("Live")
	d.await("hall", "the encoder to stop", func(s status) bool { return s.Viewers == 1 && s.Encoders == 0 })
	requireBoxesOnTheFigure(b, f)
	require.NotContains(t, evaluate[string](b, one(".people")+".innerText"), "#")
	b.click("#details")
	b.await(`/#\d+ \w+/.test(` + one(".people") + ".innerText)")
	b.screenshot("live")

	// A WHEP player gets a picture too, from an encoder that stops when it hangs up.
	require.Equal(t, 640, evaluate[int](b, `probe.whep("api/cameras/hall/whep").then((p) => (window.player = p).video.videoWidth)`))
	d.await("hall", "the burning encoder", func(s status) bool { return s.Viewers == 2 && s.Encoders > 0 })
	require.True(t, evaluate[bool](b, `player.hangUp().then((reply) => reply.ok)`))
	d.await("hall", "the player to leave", func(s status) bool { return s.Viewers == 1 && s.Encoders == 0 })

	require.NoError(t, d.stop(), "SIGTERM with a viewer")
	b.await(`!document.querySelector("#unreachable").hidden && !document.querySelector(".notice").hidden`)
	b.screenshot("stopped")
}

func TestThePageFallsBackToTheHTTPPort(t *testing.T) {
	t.Parallel()
	f := shoot(t, 640, 360, likeACamera)
	d, b := start(t, f.config()), newBrowser(t, noUDP)
	b.open(d.link)
	b.awaitState("Live over HTTP")
	d.await("hall", "the encoder to stop", func(s status) bool { return s.Viewers == 1 && s.Encoders == 0 })
	requireBoxesOnTheFigure(b, f)
}

func TestSignInAndChooseACameraByKeyboard(t *testing.T) {
	t.Parallel()
	f := shoot(t, 320, 180, likeACamera)
	d, b := start(t, f.config()+fmt.Sprintf("  Mum's room:\n    source: %s\n  porch:\n    source: absent.mp4\n", f.path)), newBrowser(t)
	b.open(d.url)
	b.await(`document.activeElement.id === "token"`)
	run(b, chromedp.KeyEvent("wrong"+kb.Enter))
	b.await(`document.querySelector(".problem") && document.activeElement.id === "token"`)
	b.screenshot("signin")
	run(b, chromedp.KeyEvent(d.token+kb.Enter))
	b.awaitState("Live,Live,Offline")
	require.Contains(t, evaluate[string](b, `document.querySelector(".tile:last-child .notice").innerText`), "absent.mp4")
	b.screenshot("grid")

	run(b, chromedp.EmulateViewport(360, 740))
	require.Equal(t, 360, evaluate[int](b, "document.documentElement.scrollWidth"), "a phone must not scroll sideways")
	b.screenshot("phone")

	b.tabTo(`.tile[aria-label="Mum's room"] a`)
	b.press(kb.Enter)
	b.awaitState("Live")
	require.Equal(t, "Mum's room", evaluate[string](b, `document.querySelector(".tile").ariaLabel`))
	d.await("hall", "its viewer to leave", func(s status) bool { return s.Viewers == 0 })
	run(b, chromedp.KeyEvent(kb.Escape))
	b.awaitState("Live,Live,Offline")

	evaluate[any](b, `document.querySelector(".top form button").click()`)
	b.await(`location.pathname === "/signin"`)
	require.Equal(t, 401, evaluate[int](b, `fetch("api/cameras").then((reply) => reply.status)`))
}
