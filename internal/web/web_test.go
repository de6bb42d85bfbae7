package web_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"watchd/internal/camera"
	"watchd/internal/web"
	"watchd/stream"
)

const token = "0123456789abcdef"

var bearer = []string{"Authorization", "Bearer " + token}

type site struct {
	*web.Server
	handler http.Handler
}

func newSite(token string) site {
	cameras := []*camera.Camera{camera.New(camera.Options{Name: "hall", Log: zap.NewNop()})}
	server := &web.Server{Access: web.NewAccess(token), Cameras: func() []*camera.Camera { return cameras }}
	return site{server, server.Handler()}
}

// ask sends a request such as "GET /", with headers as pairs of name and value.
func (s site) ask(line, body string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(line, " ")
	request, reply := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	s.handler.ServeHTTP(reply, request)
	return reply
}

func cookieOf(reply *httptest.ResponseRecorder) []string {
	cookie, _, _ := strings.Cut(reply.Header().Get("Set-Cookie"), ";")
	return []string{"Cookie", cookie}
}

func TestOnlyHealthAndSignInAreOpen(t *testing.T) {
	s := newSite(token)
	for _, line := range []string{
		"GET /", "GET /page/app.js", "GET /api/cameras", "GET /api/cameras/hall", "GET /api/cameras/hall/mp4", "GET /unknown",
		"POST /api/cameras/hall/whep", "POST /api/cameras/hall/webrtc", "DELETE /api/cameras/hall/whep/x", "GET /api/cameras?token=" + token,
	} {
		require.Equal(t, http.StatusUnauthorized, s.ask(line, "").Code, line)
		require.Equal(t, http.StatusUnauthorized, s.ask(line, "", "Authorization", "Bearer wrong").Code, line)
	}
	for _, line := range []string{"GET /healthz", "GET /signin", "GET /page/base.css"} {
		reply := s.ask(line, "")
		require.Equal(t, http.StatusOK, reply.Code, line)
		require.Contains(t, reply.Header().Get("Content-Security-Policy"), "default-src 'self'")
	}
}

func TestCamerasAreListed(t *testing.T) {
	s := newSite(token)
	require.JSONEq(t,
		`[{"name":"hall","online":false,"width":0,"height":0,"frames_analyzed":0,"frames_dropped":0,"cpu_seconds":0,"privacy":false,"viewers":0,"encoders":0,"tracks":[]}]`,
		s.ask("GET /api/cameras", "", bearer...).Body.String())
	require.Equal(t, http.StatusNotFound, s.ask("GET /api/cameras/attic", "", bearer...).Code)
}

func TestALinkLastsAnHourAndASessionWhileItIsUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(token)
		link := "GET " + s.Access.SignInPath()
		require.NotContains(t, link, token)
		first := cookieOf(s.ask(link, ""))
		require.Equal(t, http.StatusOK, newSite(token).ask("GET /", "", first...).Code, "after a restart")
		require.Equal(t, http.StatusUnauthorized, newSite(token+"x").ask("GET /", "", first...).Code, "with a new token")
		require.Equal(t, http.StatusUnauthorized, s.ask("GET /", "", "Cookie", strings.Replace(first[1], "=", "=9", 1)).Code, "with another date")

		time.Sleep(20 * 24 * time.Hour)
		require.Equal(t, http.StatusUnauthorized, s.ask(link, "").Code)
		renewed := cookieOf(s.ask("GET /", "", first...))
		time.Sleep(20 * 24 * time.Hour)
		require.Equal(t, http.StatusUnauthorized, s.ask("GET /", "", first...).Code)
		require.Equal(t, http.StatusOK, s.ask("GET /", "", renewed...).Code)
	})
}

func TestAnotherSiteCannotUseTheSession(t *testing.T) {
	s := newSite(token)
	from := append(cookieOf(s.ask("GET "+s.Access.SignInPath(), "")), "Origin", "http://example.com:81")
	require.Equal(t, http.StatusForbidden, s.ask("POST /api/cameras/hall/whep", "", from...).Code)
	from = append(from, "Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA==")
	require.Equal(t, http.StatusForbidden, s.ask("GET /api/cameras/hall/mp4", "", from...).Code)
}

func TestBadOffersAreRefusedAndHoldNoPlace(t *testing.T) {
	s := newSite(token)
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

func TestTheTokenIsMadeOnceAndKeptPrivate(t *testing.T) {
	folder := t.TempDir()
	first, err := web.LoadToken(folder)
	require.NoError(t, err)
	again, err := web.LoadToken(folder)
	require.NoError(t, err)
	require.Equal(t, first, again)
	path := filepath.Join(folder, "admin.token")
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode())

	require.NoError(t, os.WriteFile(path, []byte("\n"), 0o600))
	_, err = web.LoadToken(folder)
	require.ErrorContains(t, err, "admin.token: the token has fewer than 16 characters")
}
