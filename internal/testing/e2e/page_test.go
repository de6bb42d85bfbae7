package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"watchd/internal/scene"
)

// In the hall someone walks to and fro. In Mum's room she falls, and stays down.
const house = `name: flat 2
time_zone: Pacific/Auckland
cameras:
  hall: # by the stairs
    source: %s
  Mum's room:
    source: %s
    privacy: true
    learn_from: hall
receivers:
  nurse: {webhook: '%s'}
events: {clip_before: 2s, clip_after: 1s}
`

// countAlarms counts the sounds that loop at present.
const countAlarms = `{
	window.alarms = 0;
	const { start, stop } = AudioBufferSourceNode.prototype;
	AudioBufferSourceNode.prototype.start = function () { alarms += this.loop; window.audio = this.context; start.call(this); };
	AudioBufferSourceNode.prototype.stop = function () { alarms -= this.loop; stop.call(this); };
}`

var hostileNames = []string{"<b>x", "=1+1", "a/../b", "#"}

// visit is one user's way through every view. Each step builds on those before.
type visit struct {
	*browser
	d        *daemon
	refusing atomic.Bool // whether the webhook fails
}

func TestThePage(t *testing.T) {
	t.Parallel()
	v := &visit{}
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if v.refusing.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(hook.Close)
	v.refusing.Store(true)
	s, fall := scene.New(), filepath.Join(t.TempDir(), "fall.mp4")
	s.Add(-1.5, 0.5, 90).WalkTo(0.3, 0.5).Fall(0).Stay(patience.Seconds() / 2)
	_, err := scene.Film(fall, s.View(0, 480, 270), s.Seconds(), filmRate/2.0)
	require.NoError(t, err)
	v.browser = newBrowser(t, countAlarms)
	v.d = start(t, fmt.Sprintf(house, shoot(t, 480, 270, likeACamera).path, fall, hook.URL))

	v.open(v.d.url)
	v.await(`document.activeElement.id === "token"`)
	v.press(v.d.token + kb.Enter)
	for _, step := range []func(){v.seeAFall, v.pause, v.acknowledge, v.drawAZone, v.drawByKeyboard, v.reviewAnEvent, v.teach, v.manage, v.tryHostileAddresses} {
		step()
	}
}

// look checks a view at a phone's size and a desktop's, and takes its screenshots.
func (v *visit) look(name string) {
	v.Helper()
	schemes, sizes := []string{"light"}, [][2]int64{{360, 740}, {1280, 800}}
	if os.Getenv("WATCHD_SCREENSHOTS") != "" {
		schemes, sizes = []string{"dark", "light"}, slices.Insert(sizes, 0, [2]int64{740, 360})
	}
	for _, size := range sizes {
		run(v.browser, chromedp.EmulateViewport(size[0], size[1]))
		require.LessOrEqual(v, evaluate[int64](v.browser, "document.documentElement.scrollWidth"), size[0], "%s scrolls sideways", name)
		for _, scheme := range schemes {
			_, err := chromedp.Call(v.ctx, emulation.SetEmulatedMedia,
				emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
			require.NoError(v, err)
			v.screenshot(fmt.Sprintf("%s-%d-%s", name, size[0], scheme))
			if size[0] == 360 {
				v.audit(name + " " + scheme)
			}
		}
	}
	require.Empty(v, evaluate[[]string](v.browser, `[...document.querySelectorAll("a, button, input, select")]
		.filter((e) => !(e.textContent.trim() || e.ariaLabel || e.title || e.labels?.length)).map((e) => e.outerHTML)`), "controls without a name")
}

// audit holds controls to a finger's size. If $WATCHD_AXE names axe-core's script, it runs that too.
func (v *visit) audit(name string) {
	v.Helper()
	assert.Empty(v, evaluate[[]string](v.browser, `[...document.querySelectorAll("button:not(.board *), .button, select, summary, nav a, .check, input:not(.check *)")]
		.filter((e) => e.checkVisibility() && Math.min(e.offsetWidth, e.offsetHeight) < 44).map((e) => e.outerHTML.slice(0, 120))`), "%s: under 44 pixels", name)
	if path := os.Getenv("WATCHD_AXE"); path != "" {
		script, err := os.ReadFile(path)
		require.NoError(v, err)
		if !evaluate[bool](v.browser, `"axe" in window`) {
			evaluate[any](v.browser, string(script)+"; null")
		}
		assert.Empty(v, evaluate[[]string](v.browser,
			`axe.run({preload: false}).then(({violations}) => violations.flatMap(({id, nodes}) => nodes.map((node) => id + ": " + node.target)))`), name)
	}
}

// show goes to a view, and clears the last message away.
func (v *visit) show(address string) {
	v.Helper()
	evaluate[any](v.browser, fmt.Sprintf(`new Promise((shown) => {
		document.querySelector("#news button")?.click();
		addEventListener("hashchange", () => shown(null), {once: true});
		location.hash = %q;
	})`, address))
}

// activate presses a control's own click, which a banner that appears meanwhile cannot make it miss.
func (v *visit) activate(selector string) {
	v.Helper()
	v.await(fmt.Sprintf("!%s.disabled && !%[1]s.ariaBusy && (%[1]s.click(), true)", one(selector)))
}

// enter replaces a field's text by typing.
func (v *visit) enter(selector, text string) {
	v.Helper()
	v.await(fmt.Sprintf("%s.focus(), %[1]s.select(), true", one(selector)))
	v.press(text)
}

func (v *visit) choose(selector, value string) {
	v.Helper()
	v.await(fmt.Sprintf(`%s.value = %q, %[1]s.dispatchEvent(new Event("change", {bubbles: true}))`, one(selector), value))
}

type event struct {
	ID             int
	Verdict        string
	AcknowledgedBy string `json:"acknowledged_by"`
}

func (v *visit) oldest(filter string) event {
	v.Helper()
	var events []event
	v.d.get("/api/events?"+filter, &events)
	require.NotEmpty(v, events)
	return events[len(events)-1]
}

func (v *visit) seeAFall() {
	v.awaitText("#falls", "Mum's room: Someone has fallen")
	v.awaitText("#nobody", "Every receiver is failing")
	v.refusing.Store(false)
	v.await(`document.querySelectorAll(".state.good").length === 2 && alarms === 1 && document.title.includes("Fall")`)
	v.awaitText(".alarm .people", "On the floor for")
	v.look("live")
}

// pause lasts until the last step, so that no further banner moves the page under the mouse.
func (v *visit) pause() {
	v.show("#live/Mum's%20room")
	v.awaitState("Live")
	v.awaitText(".tile header", "Private")
	v.activate(".tile footer button:last-child")
	v.activate(".pause:not([hidden]) button:last-child")
	v.awaitText(".pause", "Paused until")
	var alerts struct{ Cameras []map[string]any }
	v.d.get("/api/alerts", &alerts)
	require.InDelta(v, 720, alerts.Cameras[1]["pause_minutes"], 1)
}

func (v *visit) acknowledge() {
	run(v.browser, chromedp.Reload())
	v.await("alarms === 1")
	// On a slow machine the film has looped, and she has fallen again.
	const sounding = `document.querySelectorAll("#falls [role=alert]").length`
	for banners := evaluate[int](v.browser, sounding); banners > 0; banners-- {
		v.tabTo("#falls [role=alert] button")
		v.await(`alarms === 1 && audio.state === "running" && ` + one("#sound") + ".hidden")
		v.press(kb.Enter)
		v.await(fmt.Sprint(sounding, " < ", banners))
	}
	v.await(`alarms === 0 && !document.title.includes("Fall")`)
	v.awaitText("#falls", "Taken by admin")
	require.Equal(v, "admin", v.oldest("action=fall").AcknowledgedBy)
	v.awaitState("Paused")
	v.look("paused")
}

func (v *visit) savedConfiguration() string {
	v.Helper()
	v.activate("#save")
	v.awaitText("#news", "Saved")
	text, err := os.ReadFile(v.d.config)
	require.NoError(v, err)
	return string(text)
}

func TestThePageSaysAtOnceThatZonesNeedAFile(t *testing.T) {
	t.Parallel()
	d, b := start(t, "", "--source", shoot(t, 480, 270, likeACamera).path), newBrowser(t)
	b.open(d.link)
	b.open(d.url + "/?#zones")
	b.await(one("#unsavable:not([hidden])"))
}

func (v *visit) drawAZone() {
	v.show("#zones/hall")
	v.await(one(".picture img") + ".naturalWidth === 480")
	v.click("#draw-zone")
	for _, corner := range [][2]float64{{0.5, 0.5}, {0.9, 0.5}, {0.9, 0.98}, {0.5, 0.98}, {0.5, 0.5}} {
		v.clickAt(".board", corner[0], corner[1])
	}
	v.await(`document.activeElement.value === "zone 1"`)
	for _, name := range hostileNames {
		v.enter("#zones-0", name)
		v.awaitText(".board .name", name)
		v.activate("#save")
		v.awaitText("#news .bad", "a name")
		v.activate("#news button")
	}
	v.enter("#zones-0", "rug")
	board := evaluate[struct{ X, Y, Width, Height float64 }](v.browser, one(".board")+".getBoundingClientRect().toJSON()")
	for i, kind := range []input.DispatchMouseEventType{chromedp.MousePressed, chromedp.MouseMoved, chromedp.MouseReleased} {
		y := []float64{0.5, 0.3, 0.3}[i] // the first corner is dragged up
		run(v.browser, chromedp.MouseEvent(kind, board.X+board.Width/2, board.Y+y*board.Height, chromedp.ButtonLeft))
	}
	require.Regexp(v, `(?s)hall: # by the stairs.*rug:\s+points: \[\[0\.(5|49)\d*, 0\.(3|29).*alert: enter.*Mum's room:`, v.savedConfiguration())
}

func (v *visit) drawByKeyboard() {
	v.show("#zones")
	v.tabTo("#draw-line")
	v.press(kb.Enter + strings.Repeat(kb.ArrowLeft, 10) + " " + strings.Repeat(kb.ArrowDown, 20) + " door")
	v.tabTo("#draw-mask")
	v.press(kb.Enter + strings.Repeat(kb.ArrowUp, 30) + " " + strings.Repeat(kb.ArrowUp, 12) + " " + strings.Repeat(kb.ArrowRight, 20) + " " + kb.Enter + "picture")
	v.press(kb.Enter)
	v.tabTo(".handles .midpoint:last-child")
	v.press(kb.Enter + strings.Repeat(kb.ArrowRight, 10) + strings.Repeat(kb.ArrowDown, 6))
	v.look("zones")

	v.show("#system") // unsaved work is kept
	v.show("#zones/hall")
	saved := v.savedConfiguration()
	require.Regexp(v, `door:\s+points: \[\[0.4, 0.5\], \[0.4, 0.7\]\]`, saved)
	require.Regexp(v, `picture:\s+points: \[\[0.5, 0.2\], \[0.5, 0.08\], \[0.7, 0.08\], \[0.7, 0.2\]\]`, saved)
}

func (v *visit) reviewAnEvent() {
	v.show("#events")
	v.awaitText(".events", "Someone has entered rug")
	v.d.call(http.MethodPut, "/api/cameras/hall/zones", `{"zones": [], "lines": []}`, http.StatusOK) // no more of them
	v.await(`[...document.querySelectorAll(".event img")].every((img) => img.naturalWidth > 0)`)
	v.awaitText(".lanes", "walk")
	v.look("events")

	// With pages of one event, the fall is on a later one.
	evaluate[any](v.browser, `window.realFetch = fetch; fetch = (path, options) => realFetch(path.replace("limit=24", "limit=1"), options); null`)
	v.choose("[name=camera]", "")
	v.activate(".more:not([hidden])")
	v.await(`document.activeElement === document.querySelectorAll(".events .event")[1] && (fetch = realFetch)`)

	v.choose("[name=camera]", "hall")
	v.await(`!` + one(".events") + `.innerText.includes("fallen")`)
	csv := evaluate[string](v.browser, "fetch("+one(".filters a")+".href).then((reply) => reply.text())")
	require.Contains(v, csv, "Someone has entered rug")
	require.NotContains(v, csv, "Mum")
	v.choose("[name=to]", "2001-01-01")
	v.awaitText(".events", "No event matches")
	v.choose("[name=to]", evaluate[string](v.browser, `new Date().toLocaleDateString("sv", {timeZone: "Pacific/Auckland"})`))

	v.click(".events .event")
	v.await(one("video") + ".currentTime > 0.2")
	frames := evaluate[[]struct{ Boxes []any }](v.browser, one("video")+".loop = true, probe.frames(5)")
	require.True(v, slices.ContainsFunc(frames, func(f struct{ Boxes []any }) bool { return len(f.Boxes) > 0 }), "the clip has no boxes")
	v.click("#wrong")
	v.await(one("#wrong") + `.ariaPressed === "true" && document.activeElement.id === "wrong"`)
	require.Equal(v, "wrong", v.oldest("camera=hall&verdict=wrong").Verdict)
	v.press(kb.Escape)
	v.await(one("[name=camera]") + `.value === "hall"`)
	v.awaitText(".events .event", "Marked wrong")

	v.show(fmt.Sprintf("#events/%d", v.oldest("action=fall").ID))
	v.activate("#wrong")
	v.awaitText("#news", "Marked wrong, and learned")
	v.look("event")
	v.activate("#incident")
	v.closeAs("not_a_fall")
	v.awaitText(".facts", "Not a fall")
}

// closeAs closes the incident that is shown, whether or not someone is on the floor.
func (v *visit) closeAs(outcome string) {
	v.Helper()
	for _, control := range []string{"#" + outcome, "#anyway", "#close"} {
		v.activate(control)
	}
}

func (v *visit) teach() {
	v.show("#teach/Mum's%20room")
	v.awaitText(".list", "Marked wrong")
	v.activate(".list button")
	v.activate(".list button.danger")
	v.awaitText(".list", "No lessons yet")
	require.Empty(v, v.oldest("action=fall").Verdict)

	v.show("#teach/hall")
	v.choose("#wait", "0")
	v.choose("#length", "2")
	v.activate("#record")
	v.await(one(".take"))
	run(v.browser, chromedp.Reload())
	v.await(one(".take"))
	v.enter("#action", hostileNames[0])
	v.activate("#teach")
	v.awaitText("#news .bad", "a name starts with a letter")
	v.enter("#action", "walk")
	v.activate("#teach")
	v.awaitText(".list", "Taught")
	v.awaitText("pre", "action: walk")
	v.look("teach")

	v.show("#teach/Mum's%20room")
	v.awaitText(".list", "From hall")
}

func (v *visit) manage() {
	const hall = `.camera[aria-label="hall"] `
	type learning struct {
		Frozen  bool
		History []struct{ Cause string }
	}
	model := func() learning {
		var all []learning
		v.d.get("/api/learning", &all)
		return all[0]
	}
	v.show("#system")
	v.activate("#test")
	v.awaitText("#news", "The test reached nurse")
	v.await(`parseFloat(` + one(hall+".plot:last-child strong") + `.textContent) > 0`) // CPU
	evaluate[any](v.browser, `document.querySelectorAll(".advanced").forEach((details) => (details.open = true)), 0`)
	v.awaitText("main", "Bridge from hall")
	var alerting struct {
		SecondLook bool `json:"second_look"`
	}
	v.d.get("/api/alerts", &alerting)
	require.Equal(v, alerting.SecondLook, evaluate[bool](v.browser, "!"+one("#no-second-look")))

	v.activate(hall + ".advanced details summary")
	v.activate(hall + ".versions li:last-child button")
	v.awaitText(hall, "Frozen")
	state := model()
	require.True(v, state.Frozen)
	require.Equal(v, "rollback", state.History[len(state.History)-1].Cause)
	v.look("system")
	v.activate("#freeze-hall")
	v.awaitText(hall, "Adapting")
	v.activate("#freeze-hall + button")
	require.Len(v, model().History, len(state.History), "one press must not reset")
	v.activate("#freeze-hall + button")
	v.awaitText(hall+".versions li", "Reset")
	require.Positive(v, evaluate[int](v.browser, "fetch("+one(hall+"a[download]")+".href).then((reply) => reply.ok && reply.blob()).then((blob) => blob.size)"))

	v.show("#live/Mum's%20room")
	v.awaitText(".tile footer button:last-child", "Resume")
	v.activate(".tile footer button:last-child")
	v.await(one(".pause") + ".hidden")
}

// tryHostileAddresses puts markup where the page repeats a name that no configuration has checked.
func (v *visit) tryHostileAddresses() {
	for _, address := range []string{"#live/", "#zones/", "#teach/", "#events?action="} {
		v.show(address + "%3Cb%3Ex%")
		v.await(`document.body.textContent.includes("<b>x%") && !document.querySelector("b")`)
	}
}
