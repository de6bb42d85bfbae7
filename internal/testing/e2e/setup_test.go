package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"watchd/internal/scene"
	"watchd/internal/testing/testcam"
)

// answeringPhone is an ntfy server whose one subscriber presses Acknowledge on every alert. It gives the alerts' words.
func answeringPhone(t *testing.T) (url string, heard <-chan string) {
	codes, messages := make(chan string, 100), make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var buttons []struct{ Body string }
		if json.Unmarshal([]byte(r.URL.Query().Get("actions")), &buttons) == nil {
			text, _ := io.ReadAll(r.Body)
			messages <- string(text)
			codes <- buttons[0].Body
		}
		for strings.HasSuffix(r.URL.Path, "-ack/json") && http.NewResponseController(w).Flush() == nil {
			select {
			case code := <-codes:
				fmt.Fprintf(w, "{\"event\":\"message\",\"message\":%q}\n", code)
			case <-r.Context().Done():
				return
			}
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, messages
}

func TestSettingUpFromNothingToARehearsedAlert(t *testing.T) {
	t.Parallel()
	// She walks about for a while before she falls.
	s, fall := scene.New(), filepath.Join(t.TempDir(), "fall.mp4")
	s.Add(-1.5, 0.5, 90).WalkTo(1.5, 0.5).WalkTo(-1.5, 0.5).WalkTo(0.3, 0.5).Fall(0).Stay(patience.Seconds() / 2)
	_, err := scene.Film(fall, s.View(0, 480, 272), s.Seconds(), filmRate/2.0)
	require.NoError(t, err)
	login := &testcam.Login{Username: "admin", Password: "canary #1", Challenges: []string{testcam.QOP}}
	_, device := film{path: fall}.converted(t, likeACamera).served(t, testcam.Options{Login: login})
	server, heard := answeringPhone(t)
	v := &visit{browser: newBrowser(t), d: start(t, "# Mum's house\ncameras: {}\n")}
	_, err = chromedp.Call(v.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Pacific/Auckland"})
	require.NoError(t, err)

	v.open(v.d.link)
	v.enter("#camera-name", "bedroom")
	v.look("setup-empty")
	v.enter("#source", device.URL())
	v.enter("#username", login.Username)
	v.enter("#password", "wrong")
	v.activate("#add-camera")
	v.awaitText("#news .bad", "refused the password")
	v.enter("#password", login.Password)
	v.activate("#add-camera")
	v.await(one(".still img") + ".naturalWidth === 480")
	v.d.call(http.MethodPut, "/api/cameras/bedroom/pause", `{"minutes": 60}`, http.StatusOK) // until the rehearsal
	v.look("setup-cameras")

	v.activate("#next")
	v.enter(".resident", "Mum")
	v.look("setup-room")
	v.activate(".confirm")
	v.awaitText("#news", "The room is saved")

	v.activate("#next")
	v.enter("#phone-name", "Ana")
	v.activate("details summary")
	v.enter("#ntfy-server", server)
	v.activate("#add-phone")
	v.await(one(".qr path"))
	topic := evaluate[string](v.browser, one("#topic")+".value")
	v.activate("#ring")
	v.awaitText(".list", "Answered")
	require.Contains(t, <-heard, "This is a test")
	v.look("setup-phone")

	v.activate("#next")
	v.activate("#nobody-up-and-about")
	v.awaitText("#news", "Saved")
	v.activate("#time-zone")
	v.awaitText("main", "Hours follow Pacific/Auckland")
	v.look("setup-rules")

	v.activate("#next")
	v.activate("#rehearse")
	v.await(one(".stages"))
	// A new connection has her walk in again.
	v.d.call(http.MethodPut, "/api/cameras/bedroom", `{"transport": "tcp"}`, http.StatusOK)
	v.d.call(http.MethodPut, "/api/cameras/bedroom", `{"transport": null}`, http.StatusOK)
	v.d.call(http.MethodDelete, "/api/cameras/bedroom/pause", "", http.StatusOK)
	v.await(`document.querySelectorAll(".stages .done").length >= 2`)
	v.awaitText("#verdict", "It works")
	require.Contains(t, <-heard, "Rehearsal: Someone has")
	v.look("setup-rehearsal")
	v.activate("#end-rehearsal")
	v.await(one("#falls") + ".childElementCount === 0")

	var report struct{ Falls int }
	v.d.get("/api/report", &report)
	require.Zero(t, report.Falls)
	require.NotContains(t, string(v.d.fetch("/api/report.csv", "")), "bedroom")
	text, err := os.ReadFile(v.d.config)
	require.NoError(t, err)
	require.Equal(t, `# Mum's house
cameras:
  bedroom:
    source: `+device.URL()+`
    username: admin
    password: {file: config.secrets/bedroom.password}
    room: bedroom

rooms:
  bedroom:
    resident: Mum

receivers:
  Ana:
    ntfy: {file: config.secrets/Ana.ntfy}

rules:
  nobody up and about:
    when: nobody
    for: 4h
    hours: 08:00-20:00

time_zone: Pacific/Auckland
`, string(text))
	for _, secret := range []string{"canary", topic} {
		require.NotContains(t, string(v.d.fetch("/api/settings", ""))+string(v.d.fetch("/api/log", ""))+v.d.log(), secret)
	}
}
