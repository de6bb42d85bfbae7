package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/alerts"
	"watchd/internal/alerting/notify"
	"watchd/internal/scene"
)

const ward = `name: east wing
cameras:
  bed side: {source: %[1]s, room: r12}
  door side: {source: %[1]s, room: r12}
rooms: {r12: {name: Room 12, resident: Mrs Hill}}
receivers:
  nurse: {webhook: '%[2]s'}
  manager: {webhook: '%[3]s'}
escalation: {repeat: 1h, still_down: %[4]s, steps: [{after: %[5]s, to: manager}]}
events: {clip_before: 2s, clip_after: 0s}
`

// Each step has its own times, so that the test, and not the clock, decides when the next one is due.
func TestAnIncidentGoesFromTwoCamerasToTheReportThroughAKillAtEachStep(t *testing.T) {
	t.Parallel()
	s, state := scene.New(), t.TempDir()
	s.Add(-1.5, 0.5, 90).WalkTo(0.3, 0.5).Fall(0).Stay(patience.Seconds())
	falling := film{path: filepath.Join(t.TempDir(), "fall.mp4")}
	_, err := scene.Film(falling.path, s.View(0, 480, 270), s.Seconds(), filmRate/2.0)
	require.NoError(t, err)
	lying := falling.converted(t, "-ss 12 -t 4 "+likeACamera)
	nurse, manager := newInbox(t), newInbox(t)
	v := &visit{browser: newBrowser(t, countAlarms)}
	v.d = start(t, fmt.Sprintf(ward, falling.path, nurse.url, manager.url, "1h", "1h"), "--state", state)
	var ana struct{ Link string }
	require.True(t, v.d.try(http.MethodPost, "/api/tokens", `{"name": "Ana", "role": "carer"}`, &ana))
	v.open(v.d.url + ana.Link[1:])
	restart := func(stillDown, after string) {
		v.d.kill()
		v.d = start(t, fmt.Sprintf(ward, lying.path, nurse.url, manager.url, stillDown, after), "--state", state)
		v.open(v.d.url)
	}
	incident := func() alerts.Incident {
		var incidents []alerts.Incident
		v.d.get("/api/incidents", &incidents)
		require.Len(t, incidents, 1)
		return incidents[0]
	}
	kind := func(kind string) func(notify.Alert) bool {
		return func(a notify.Alert) bool { return a.Kind == kind && a.Event.Urgent }
	}

	v.awaitText("#falls", "Room 12 (Mrs Hill): Someone has fallen")
	v.open(fmt.Sprint(v.d.url, "/?#report/", incident().ID))
	v.await(`["bed side", "door side"].every((name) => [...document.querySelectorAll(".event")].some((e) => e.innerText.includes(name) && e.innerText.includes("clip")))`)
	v.look("incident-open")
	restart("1h", "1h")
	v.await(`alarms === 1 && document.querySelectorAll("#falls .banner").length === 1`)
	v.activate("#falls button")
	v.awaitText("#falls", "Taken by Ana")
	restart("1h", "1h")
	v.awaitText("#falls", "Taken by Ana")
	v.await("alarms === 0")
	v.look("incident-taken")
	restart("4s", "1h")
	nurse.await(t, "a reminder", kind(notify.Reminder))
	restart("1h", "1h")
	v.awaitText("#falls", "Ana took this, and it is not over")
	v.await("alarms === 1")
	restart("1h", "0s")
	manager.await(t, "the escalation", kind(notify.Escalated))
	restart("1h", "0s")
	v.activate("#falls a[href^='#report']")
	v.enter("#note", "A bruise on the <b>left arm")
	v.closeAs("helped")
	v.await(`alarms === 0 && !document.querySelector("#falls .banner")`)
	lying = walker(t) // she has been helped up
	restart("1h", "0s")
	nurse.await(t, "the end", kind(notify.Ended))
	manager.await(t, "the end", kind(notify.Ended))

	v.show("#report")
	v.awaitText("main", "east wing: 1 fall")
	v.look("report")
	require.Contains(t, evaluate[string](v.browser, "fetch("+one("#csv")+".href).then((reply) => reply.text())"), "Room 12,Mrs Hill")
	v.activate("td a")
	v.awaitText(".table", "Helped: A bruise on the <b>left arm")
	v.await(`document.querySelectorAll(".event img").length >= 2`)
	v.look("incident")
	_, err = chromedp.Call(v.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	require.NoError(t, err)
	require.Empty(t, evaluate[[]string](v.browser, `[...document.querySelectorAll("button, nav")].filter((e) => e.checkVisibility()).map((e) => e.innerText)`))
	v.screenshot("incident-print")

	var steps []string
	for _, entry := range incident().Log {
		if step := entry.What + " " + entry.By; !strings.HasSuffix(entry.By, " side") {
			steps = append(steps, step)
		}
	}
	require.Equal(t, []string{"acknowledged Ana", "reminder watchd", "escalated watchd", "closed Ana"}, steps)
	// A kill may make an alert arrive twice, and then under the same ID.
	for box, want := range map[*inbox][]string{nurse: {"raised", "acknowledged", "reminder", "ended"}, manager: {"escalated", "ended"}} {
		var ids, kinds []string
		for _, a := range box.taken() {
			if a.Event.Urgent && (a.Kind != notify.Raised || a.Event.Action == "fall") && !slices.Contains(ids, a.ID) {
				ids, kinds = append(ids, a.ID), append(kinds, a.Kind)
			}
		}
		require.Equal(t, want, kinds)
	}
}
