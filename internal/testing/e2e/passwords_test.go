package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"watchd/capture"
	"watchd/internal/testing/testcam"
)

// startTelltale returns the host of a web server that refuses each request, and quotes all that it was sent.
func startTelltale(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		told := strings.Join([]string{password, r.Header.Get("Authorization"), r.Header.Get("X-Key"), r.URL.Query().Get("pwd"), r.RequestURI}, " ")
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer conn.Close()
		switch {
		case strings.Contains(r.URL.Path, "garbage"): // reaches libav, which would have much to say
			fmt.Fprint(conn, "HTTP/1.1 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=b\r\n\r\n")
			fmt.Fprint(conn, strings.Repeat("--b\r\nContent-Type: image/jpeg\r\n\r\n\xff\xd8\xff\xfe\x00\x40"+told+"\r\n", 5)+"--b\r\nContent-Type: "+told+"\r\n\r\n")
		case strings.Contains(r.URL.Path, "babble"):
			fmt.Fprint(conn, strings.ReplaceAll(told, "Basic ", "")+"\r\n\r\n")
		default:
			fmt.Fprintf(conn, "HTTP/1.1 500 %s\r\nConnection: close\r\n\r\n%[1]s", told)
		}
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestNoPasswordIsInAnyLogReplyOrStoredFile(t *testing.T) {
	t.Parallel()
	const password = `hunter2 @#/"<hunter`
	basic := base64.RawStdEncoding.EncodeToString([]byte("admin:" + password))
	clip := testcam.Generate(t, capture.H264, 5, 96, 64)
	rtsp := testcam.Start(t, testcam.Options{
		Clip: clip,
		Reply: func(_ *base.Request, reply *base.Response) {
			reply.StatusCode, reply.StatusMessage = base.StatusInternalServerError, password+" "+url.QueryEscape(password)+" "+basic
		},
	})
	shut := testcam.Start(t, testcam.Options{Clip: clip})
	shut.Unplug()
	config := strings.NewReplacer(
		"RTSP", rtsp.Host(), "SHUT", shut.Host(), "HTTP", startTelltale(t), "LOGIN", url.UserPassword("admin", password).String(), "KEYS", "username: admin, password: '"+password+"'",
	).Replace(`log_level: debug
events: {min_free: 1000000TB} # raises an event at once
heartbeat: {url: "http://HTTP/hunter3hunter3"}
cameras:
  keys: {source: "rtsp://RTSP/a", KEYS}
  address: {source: "rtsp://LOGIN@RTSP/a"}
  query: {source: "http://HTTP/a?pwd=hunter4"}
  babble: {source: "http://LOGIN@HTTP/babble?pwd=hunter5"}
  garbage: {source: "http://LOGIN@HTTP/garbage"}
receivers:
  hook: {webhook: "http://LOGIN@HTTP/hunter6hunter6", secret: hunter7, headers: {X-Key: hunter8hunter8}}
  babble: {webhook: "http://HTTP/babble/hunter9hunter9", token: hunter10}
  ntfy: {ntfy: "http://HTTP/hunter11hunter11", token: hunter12}
  broker: {mqtt: "mqtt://LOGIN@SHUT"}
`)
	d := start(t, config)
	cameras := []string{"keys", "address", "query", "babble", "garbage"}
	for _, camera := range cameras {
		d.await(camera, "a failure", func(s status) bool { return s.Error != "" })
	}
	shown := map[string]string{"the test alert": string(d.call(http.MethodPost, "/api/alerts/test", "", http.StatusOK))}
	d.editAndAwait(config+"  typo: {webhook: 'ftp://admin:hunter13@host/hunter14'}\n", "/api/alerts", func(reply string) bool { return strings.Contains(reply, "last good") })

	var api struct{ Paths map[string]map[string]any }
	require.NoError(t, yaml.Unmarshal(d.fetch("/api/openapi.yaml", ""), &api))
	for route, methods := range api.Paths {
		for _, camera := range cameras {
			path := strings.Replace(route, "{camera}", camera, 1)
			if _, asked := shown[path]; methods["get"] != nil && !asked && !strings.HasSuffix(path, "/live") && !strings.HasSuffix(path, "/model") {
				_, reply := d.send(http.MethodGet, path, "")
				shown[path] = string(reply)
			}
		}
	}
	require.Contains(t, shown["/metrics"], `camera="keys"`)
	require.Contains(t, shown["/api/cameras"], "***", "the servers' words are shown, less the passwords")
	for _, args := range [][]string{
		{"status", "--state", d.state}, {"status", "--state", d.state, "--json"},
		{"check", "--config", d.config}, {"check", "--connect", "--config", writeFile(t, "config.yaml", config)},
	} {
		out, err := command(t, args...).CombinedOutput()
		require.Error(t, err)
		require.Regexp(t, "typo|babble", string(out))
		shown[strings.Join(args, " ")] = string(out)
	}
	require.NoError(t, d.stop())
	events, err := os.ReadFile(filepath.Join(d.state, "events.db"))
	require.NoError(t, err)
	shown["the log"], shown["events.db"] = d.log(), string(events)

	for where, text := range shown {
		for _, secret := range []string{"hunter", basic, d.token} {
			for line := range strings.Lines(text) {
				require.NotContains(t, line, secret, where)
			}
		}
	}
	for line := range strings.Lines(d.log()) {
		require.Regexp(t, `^\d{4}-\S+ (DEBUG|INFO|WARN|ERROR) `, line, "only the logger may write to the log")
	}
}
