package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/store"
)

// doubleClick makes the second click once a condition shows that the page has answered the first.
// The clicks bear times 200 ms apart, however slow the machine is.
func (v *visit) doubleClick(selector, answered string) {
	v.Helper()
	v.await(one(selector) + ".checkVisibility()")
	r := evaluate[struct{ X, Y, Width, Height float64 }](v.browser,
		fmt.Sprintf(`%s.scrollIntoView({block: "center"}), %[1]s.getBoundingClientRect().toJSON()`, one(selector)))
	at := float64(time.Now().UnixMilli()) / 1000
	for click := range 2 {
		for _, kind := range []input.DispatchMouseEventType{chromedp.MousePressed, chromedp.MouseReleased} {
			_, err := chromedp.Call(v.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{
				Type: kind, X: r.X + r.Width/2, Y: r.Y + r.Height/2, Button: input.MouseButtonLeft, ClickCount: int64(click + 1), Timestamp: input.TimeSinceEpoch(at + 0.2*float64(click)),
			})
			require.NoError(v, err)
		}
		v.await(answered)
	}
}

func TestThePageKeepsUpWithOthersAndIgnoresStrayClicks(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	events, err := store.Open(state, store.Limits{})
	require.NoError(t, err)
	falls := map[int64]store.Event{}
	for id, camera := range map[int64]string{1: "attic", 2: "cellar"} {
		falls[id] = store.Event{ID: id, Camera: camera, Action: "fall", Message: "Fell in the " + camera, Time: time.Now(), Open: true, Urgent: true, Incident: id}
	}
	require.NoError(t, events.Save(store.Changes{Events: falls}))
	require.NoError(t, events.Close())
	camera, _ := smallCamera(t)
	v := &visit{browser: newBrowser(t), d: start(t, camera, "--state", state)}
	v.open(v.d.link)

	const sounding = `document.querySelectorAll("#falls [role=alert]").length`
	v.await(sounding + " === 2")
	v.doubleClick("#acknowledge-1", sounding+" === 1")
	require.Equal(t, "Hand back", evaluate[string](v.browser, one("#hand-back-1")+".textContent"))

	v.show("#events?open=true")
	v.awaitText(".events", "Fell in the attic")
	v.d.call(http.MethodPost, "/api/events/1/close", "", http.StatusOK)
	v.await(`!` + one(".events") + `.innerText.includes("attic")`)
	v.d.call(http.MethodPost, "/api/events/2/close", "", http.StatusOK)
	v.activate(`[aria-label="The day before"]`)
	v.await(one(".filters a") + `.href.includes("since=") && location.hash.includes("to=")`)

	v.show("#system")
	v.d.tokenCommand("create", "old")
	v.enter("#token-name", "new")
	v.activate("#make-token")
	v.await(`document.querySelectorAll(".tokens li").length === 3 && ` + one(".secret"))
	const old = ".tokens li:nth-child(2) button"
	v.doubleClick(old+":last-child", one(old+".danger"))
	require.Contains(t, v.d.tokenCommand("list"), "old")
	v.activate(old + ".danger")
	v.await(`document.querySelectorAll(".tokens li").length === 2 && ` + one(".secret"))
	v.activate(".tokens li button")
	v.await(`document.querySelectorAll(".tokens .qr").length === 2`)

	v.show("#zones/hall")
	v.await(one(".picture img"))
	draw := func(corners ...[2]float64) {
		v.activate("#draw-zone")
		for _, corner := range corners {
			v.clickAt(".board", corner[0], corner[1])
		}
	}
	draw([2]float64{0.2, 0.2}, [2]float64{0.6, 0.2}, [2]float64{0.6, 0.6}, [2]float64{0.2, 0.2})
	v.d.call(http.MethodPut, "/api/cameras/hall/zones", `{"zones": [{"name": "bed", "points": [[0,0],[0.1,0],[0.1,0.1]], "rest": true}]}`, http.StatusOK)
	v.activate("#save")
	v.awaitText("#news .bad", "someone else has changed")
	v.activate("#discard")
	v.await(one("#zones-0") + `.value === "bed"`)
	v.d.call(http.MethodPut, "/api/rules/night", `{"when": "enter", "zones": "bed", "hours": "22:00-06:00"}`, http.StatusOK)
	v.choose(".shapes select", "enter")
	draw([2]float64{0.2, 0.2}, [2]float64{0.6, 0.2}, [2]float64{0.6, 0.6})
	require.Regexp(t, `(?s)bed:.*zone 1:`, v.savedConfiguration(), "a shape that was not finished is saved too")
	v.awaitText("#news", "“night” takes the place of the alert of bed")

	evaluate[any](v.browser, `window.realFetch = fetch; fetch = () => Promise.reject(new TypeError("Failed to fetch")); location.hash = "#events"`)
	v.awaitText("#news .bad", "watchd did not answer")
	evaluate[any](v.browser, `fetch = realFetch; null`)
	v.await(`!` + one("#news .bad") + " && " + one("#unreachable") + ".hidden")
}

// likeAnIPhone has no WebRTC here, refuses every WebSocket, and plays nothing until it is tapped.
const likeAnIPhone = `{
	RTCPeerConnection = undefined;
	window.WebSocket = class { constructor() { setTimeout(() => this.onclose({})); } close() {} };
	Object.defineProperty(HTMLMediaElement.prototype, "autoplay", { set() {} });
	const { play } = HTMLMediaElement.prototype;
	addEventListener("pointerdown", () => (window.tapped = true));
	HTMLMediaElement.prototype.play = function () {
		return window.tapped ? play.call(this) : Promise.reject(new DOMException("", "NotAllowedError"));
	};
}`

func TestVideoPlaysWithoutAWebSocketAfterATapAndSevenTabsShareOneStream(t *testing.T) {
	t.Parallel()
	d, b := start(t, shoot(t, 320, 180, likeACamera).config()), newBrowser(t, likeAnIPhone)
	b.open(d.link)
	b.click(".tap")
	b.awaitState("Live over HTTP")
	b.await("!" + one("video") + ".paused && " + one(".tap") + ".hidden")
	evaluate[any](b, `window.tabs = Array.from({length: 6}, () => open("./#report")); null`)
	b.await(`tabs.every((tab) => tab.document.querySelector(".month"))`)
}
