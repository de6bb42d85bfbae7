package web_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"watchd/internal/config"
	"watchd/internal/live/camera"
	"watchd/internal/web"
	"watchd/internal/web/access"
	"watchd/stream"
)

const token = "THEADMINTOKENOFTHISTEST234"

var bearer = []string{"Authorization", "Bearer " + token}

type site struct {
	*web.Server
	handler http.Handler
	cfg     *config.Config
	from    string // the client's address
}

func newSite(t testing.TB) site { return siteIn(t, stateWith(t, token)) }

// stateWith returns a state folder as the first release left it.
func stateWith(t testing.TB, token string) string {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "admin.token"), []byte(token+"\n"), 0o600))
	return folder
}

func siteIn(t testing.TB, folder string) site {
	tokens, err := access.Open(folder)
	require.NoError(t, err)
	cfg := &config.Config{AllowedHosts: config.Names{"example.com"}} // httptest's
	cameras := []*camera.Camera{camera.New(camera.Options{Name: "hall", Log: zap.NewNop()})}
	server := &web.Server{Tokens: tokens, Log: zap.NewNop(), Config: func() *config.Config { return cfg }, Cameras: func() []*camera.Camera { return cameras }}
	return site{server, server.Handler(), cfg, "192.0.2.1"}
}

// ask sends a request such as "GET /", with headers as pairs of name and value.
func (s site) ask(line, body string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(line, " ")
	request, reply := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	request.RemoteAddr = net.JoinHostPort(s.from, "1234")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	s.handler.ServeHTTP(reply, request)
	return reply
}

func TestCamerasAreListed(t *testing.T) {
	s := newSite(t)
	require.JSONEq(t,
		`[{"name":"hall","online":false,"sight":{"sees":false},"unseen_seconds":0,"width":0,"height":0,"frames_analyzed":0,"frames_dropped":0,"cpu_seconds":0,"privacy":false,"audio":false,"hears":false,"idle":false,"overloaded":false,"viewers":0,"encoders":0,"tracks":[]}]`,
		s.ask("GET /api/cameras", "", bearer...).Body.String())
	require.Equal(t, http.StatusNotFound, s.ask("GET /api/cameras/attic", "", bearer...).Code)
}

func TestBadOffersAreRefusedAndHoldNoPlace(t *testing.T) {
	s := newSite(t)
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	s.WebRTC, err = stream.NewWebRTC(conn)
	require.NoError(t, err)
	defer s.WebRTC.Close()
	const line = "POST /api/cameras/hall/whep"
	sdp := append([]string{"Content-Type", "application/sdp"}, bearer...)
	require.Equal(t, http.StatusUnsupportedMediaType, s.ask(line, "v=0", bearer...).Code)
	require.Equal(t, http.StatusBadRequest, s.ask(line, "hello", sdp...).Code)
	require.Equal(t, http.StatusRequestEntityTooLarge, s.ask(line, strings.Repeat("a", 1<<20), sdp...).Code)
	require.Zero(t, s.Cameras()[0].Status().Viewers)
}
