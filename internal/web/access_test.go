package web_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/web/access"
)

var form = []string{"Content-Type", "application/x-www-form-urlencoded"}

func sessionOf(reply *httptest.ResponseRecorder) *http.Cookie {
	cookies := reply.Result().Cookies()
	return cookies[len(cookies)-1]
}

func cookieOf(reply *httptest.ResponseRecorder) []string {
	return []string{"Cookie", sessionOf(reply).Name + "=" + sessionOf(reply).Value}
}

func (s site) link(t *testing.T, name string) string {
	path, err := s.Tokens.SignInPath(name)
	require.NoError(t, err)
	return "GET " + path
}

func TestALinkLastsAnHourAndASessionWhileItIsUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := stateWith(t, token)
		s := siteIn(t, folder)
		link := s.link(t, "admin")
		require.NotContains(t, link, token)
		first := cookieOf(s.ask(link, ""))
		require.Equal(t, http.StatusOK, siteIn(t, folder).ask("GET /", "", first...).Code, "after a restart")
		require.Equal(t, http.StatusUnauthorized, newSite(t).ask("GET /", "", first...).Code, "on another box")
		require.Equal(t, http.StatusUnauthorized, s.ask("GET /", "", "Cookie", strings.Replace(first[1], "=", "=9", 1)).Code, "with another date")
		require.Equal(t, http.StatusUnauthorized, s.ask("GET /signin?code="+strings.Split(first[1], "=")[1], "").Code, "a session is no link")

		time.Sleep(61 * time.Minute)
		require.Equal(t, http.StatusUnauthorized, s.ask(link, "").Code)
		time.Sleep(20 * 24 * time.Hour)
		renewed := cookieOf(s.ask("GET /", "", first...))
		time.Sleep(20 * 24 * time.Hour)
		require.Equal(t, http.StatusUnauthorized, s.ask("GET /", "", first...).Code)
		require.Equal(t, http.StatusOK, s.ask("GET /", "", renewed...).Code)
		require.Negative(t, sessionOf(s.ask("POST /signout", "", renewed...)).MaxAge)
	})
}

// firstRelease returns the cookie that it set.
func firstRelease(token string) []string {
	sign := func(text string) []byte {
		mac := hmac.New(sha256.New, []byte(token))
		mac.Write([]byte(text))
		return mac.Sum(nil)
	}
	ends := fmt.Sprint(time.Now().Add(time.Hour).Unix())
	return []string{"Cookie", fmt.Sprintf("watchd-%x=%s.%x", sign("cookie")[:4], ends, sign("session "+ends))}
}

func TestSessionsOfTheFirstReleaseCarryOnUnderAnyName(t *testing.T) {
	s := newSite(t)
	reply := s.ask("GET http://unlisted.example.org/api/tokens", "", firstRelease(token)...)
	require.Equal(t, http.StatusOK, reply.Code)
	require.Negative(t, reply.Result().Cookies()[0].MaxAge, "the old cookie gives way")
	require.Equal(t, http.StatusOK, s.ask("GET /api/tokens", "", cookieOf(reply)...).Code)
	require.NoError(t, s.Tokens.Revoke("admin"))
	for _, old := range [][]string{firstRelease(token), cookieOf(reply), bearer} {
		require.Equal(t, http.StatusUnauthorized, s.ask("GET /api/tokens", "", old...).Code)
	}
}

func TestRevokingEndsATokensSessionsLinksAndStreamsAndNoOthers(t *testing.T) {
	s := newAlerting(t)
	var made struct{ Token, Link, Role string }
	reply := s.ask("POST /api/tokens", `{"name":"Mum's tablet"}`, bearer...)
	require.Equal(t, http.StatusCreated, reply.Code)
	require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &made))
	require.Equal(t, "view", made.Role)
	require.NotContains(t, s.ask("GET /api/tokens", "", bearer...).Body.String(), made.Token)
	link := "GET " + made.Link[1:]
	session, admin := cookieOf(s.ask(link, "")), cookieOf(s.ask(s.link(t, "admin"), ""))
	require.Equal(t, http.StatusForbidden, s.ask("GET /api/tokens", "", session...).Code)

	server := httptest.NewServer(s.handler)
	defer server.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/api/events/live", nil)
	require.NoError(t, err)
	request.Header.Set(session[0], session[1])
	stream, err := (&http.Client{Timeout: 15 * time.Second}).Do(request)
	require.NoError(t, err)
	defer stream.Body.Close()
	require.Equal(t, http.StatusOK, stream.StatusCode)

	require.Equal(t, http.StatusNoContent, s.ask("DELETE /api/tokens/mum's%20tablet", "", admin...).Code)
	require.NoError(t, stream.Write(new(strings.Builder)), "the stream ends")
	_, _, err = s.Tokens.Create("Mum's tablet", access.View) // the name alone brings nothing back
	require.NoError(t, err)
	require.Equal(t, http.StatusUnauthorized, s.ask(link, "").Code)
	require.Equal(t, http.StatusUnauthorized, s.ask("GET /", "", session...).Code)
	require.Equal(t, http.StatusUnauthorized, s.ask("GET /", "", "Authorization", "Bearer "+made.Token).Code)
	require.Equal(t, http.StatusOK, s.ask("GET /", "", admin...).Code)
}

func TestGuessingIsSlowedAndLocksNobodyOut(t *testing.T) {
	for way, guess := range map[string]func(site) *httptest.ResponseRecorder{
		"form": func(s site) *httptest.ResponseRecorder { return s.ask("POST /signin", "token=wrong", form...) },
		"link": func(s site) *httptest.ResponseRecorder { return s.ask("GET /signin?code=wrong", "") },
		"bearer": func(s site) *httptest.ResponseRecorder {
			return s.ask("GET /api/cameras", "", "Authorization", "Bearer wrong")
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(t)
			for range 10 {
				require.Equal(t, http.StatusUnauthorized, guess(s).Code, way)
			}
			reply := guess(s)
			require.Equal(t, http.StatusTooManyRequests, reply.Code, way)
			require.Equal(t, "6", reply.Header().Get("Retry-After"))

			require.Equal(t, http.StatusOK, s.ask("GET /api/cameras", "", bearer...).Code)
			require.Equal(t, http.StatusSeeOther, s.ask(s.link(t, "admin"), "").Code)
			require.Equal(t, http.StatusOK, s.ask("GET /", "", cookieOf(s.ask("POST /signin", "token="+token, form...))...).Code)
			other := s
			other.from = "192.0.2.2"
			require.Equal(t, http.StatusUnauthorized, guess(other).Code)
			time.Sleep(6 * time.Second)
			require.Equal(t, http.StatusUnauthorized, guess(s).Code)
			require.Equal(t, http.StatusTooManyRequests, guess(s).Code)
		})
	}
}

func TestATokenThatTheUserChoseCannotBeGuessedFast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const chosen = "correct-horse-battery"
		s := siteIn(t, stateWith(t, chosen))
		session := cookieOf(s.ask("POST /signin", "token="+chosen, form...))
		for i := range 10 {
			s.from = fmt.Sprintf("2001:db8::%d", i+1) // one host's addresses
			s.ask("GET /", "", firstRelease("wrong")...)
		}
		require.Equal(t, http.StatusTooManyRequests, s.ask("POST /signin", "token="+chosen, form...).Code)
		require.Equal(t, http.StatusTooManyRequests, s.ask("GET /", "", "Authorization", "Bearer "+chosen).Code)
		require.Equal(t, http.StatusUnauthorized, s.ask("GET /", "", firstRelease(chosen)...).Code)
		require.Equal(t, http.StatusOK, s.ask("GET /", "", session...).Code)
		time.Sleep(6 * time.Second)
		require.Equal(t, http.StatusSeeOther, s.ask("POST /signin", "token="+chosen, form...).Code)
	})
}

func TestAddressesPastTheLimitShareOneAllowance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		guessFrom := func(i int) int {
			s.from = fmt.Sprintf("2001:db8:%x::1", i)
			return s.ask("GET /", "", "Authorization", "wrong").Code
		}
		for i := range 4096 + 10 {
			require.Equal(t, http.StatusUnauthorized, guessFrom(i))
		}
		require.Equal(t, http.StatusTooManyRequests, guessFrom(5000))
		time.Sleep(7 * time.Second)
		for i := range 20 {
			require.Equal(t, http.StatusUnauthorized, guessFrom(6000+i), "the old ones are forgotten")
		}
	})
}

func TestAnotherSiteCannotUseTheSession(t *testing.T) {
	s := newSite(t)
	s.cfg.PublicURL = "https://example.org/watchd"
	reply := s.ask(s.link(t, "admin"), "")
	require.True(t, sessionOf(reply).HttpOnly)
	require.Equal(t, http.SameSiteLaxMode, sessionOf(reply).SameSite)
	require.Contains(t, reply.Header().Get("Content-Security-Policy"), "frame-ancestors 'none'")
	for _, origin := range []string{"http://example.com:81", "null", "http://example.org", "https://example.org.example.net"} {
		from := append(cookieOf(reply), "Origin", origin, "X-Forwarded-Host", strings.TrimPrefix(origin, "http://"))
		require.Equal(t, http.StatusForbidden, s.ask("POST /api/cameras/hall/whep", "", from...).Code, origin)
		from = append(from, "Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA==")
		require.Equal(t, http.StatusForbidden, s.ask("GET /api/cameras/hall/mp4", "", from...).Code, origin)
	}
}

func TestSigningInNeedsANameOfTheBoxs(t *testing.T) {
	s := newSite(t)
	s.cfg.PublicURL = "https://Bücher.example.org:8443/"
	for _, host := range []string{"127.0.0.1:8470", "[::1]:8470", "localhost", "box:8470", "box.local", "EXAMPLE.com.", "xn--bcher-kva.example.org:8443"} {
		require.Equal(t, http.StatusOK, s.ask("GET http://"+host+"/signin", "").Code, host)
	}
	for _, host := range []string{"example.net", "127.0.0.1.example.net:8470", "a.example.com", "localhost.example.net"} {
		for _, line := range []string{"GET http://%s/signin", "POST http://%s/signin", "GET http://%s/", "GET http://%s/api/cameras"} {
			reply := s.ask(fmt.Sprintf(line, host), "token="+token, form...)
			require.Equal(t, http.StatusMisdirectedRequest, reply.Code, host)
			require.Contains(t, reply.Body.String(), "allowed_hosts")
		}
		require.Equal(t, http.StatusOK, s.ask("GET http://"+host+"/api/cameras", "", bearer...).Code, "programs keep working")
	}
}

func TestForwardedHeadersCountOnlyFromTrustedProxies(t *testing.T) {
	for _, trusted := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(t)
			if trusted {
				s.cfg.TrustedProxies = []string{"192.0.2.0/24"}
			}
			require.Equal(t, trusted, sessionOf(s.ask(s.link(t, "admin"), "", "X-Forwarded-Proto", "https")).Secure)
			require.Equal(t, trusted, s.ask("GET /signin", "", "X-Forwarded-Host", "example.net").Code == http.StatusMisdirectedRequest)
			guess := func(chain string) int { return s.ask("GET /signin?code=x", "", "X-Forwarded-For", chain).Code }
			for i := range 10 {
				guess(fmt.Sprintf("203.0.113.%d, 198.51.100.1, 192.0.2.7", i)) // the first is the client's invention
			}
			require.Equal(t, http.StatusTooManyRequests, guess("198.51.100.1"))
			require.Equal(t, trusted, guess("198.51.100.2") == http.StatusUnauthorized)
		})
	}
}

func TestASubPathWorksStrippedOrNotAndKeepsItsCookie(t *testing.T) {
	s := newSite(t)
	s.cfg.PublicURL, s.cfg.TrustedProxies = "https://example.com/home/watchd/", []string{s.from}
	for _, prefix := range []string{"", "/home/watchd"} {
		reply := s.ask("POST "+prefix+"/signin", "token="+token, form...)
		require.Equal(t, "./", reply.Header().Get("Location"))
		require.Equal(t, "/home/watchd/", sessionOf(reply).Path)
		require.True(t, sessionOf(reply).Secure)
		for _, path := range []string{"/", "/page/app.js", "/api/cameras/hall"} {
			require.Equal(t, http.StatusOK, s.ask("GET "+prefix+path, "", cookieOf(reply)...).Code, prefix+path)
		}
		require.Equal(t, http.StatusUnauthorized, s.ask("GET "+prefix+"/api/tokens", "").Code)
	}
	require.Equal(t, "./watchd/", s.ask("GET /home/watchd", "").Header().Get("Location"))
	require.Equal(t, "/", sessionOf(s.ask("POST http://127.0.0.1:8470/signin", "token="+token, form...)).Path, "past the proxy")
}

func TestABrowserCanSignInOnceTLSIsTurnedOff(t *testing.T) {
	s := newSite(t)
	s.cfg.Listen, s.cfg.PublicURL = ":8470", "https://box:8470"
	secure := sessionOf(s.ask("POST https://box:8470/signin", "token="+token, form...))
	plain := sessionOf(s.ask("POST http://box:8470/signin", "token="+token, form...))
	require.True(t, secure.Secure)
	require.False(t, plain.Secure)
	require.NotEqual(t, secure.Name, plain.Name)
}

func TestAFixedTURNPasswordStaysOnTheBox(t *testing.T) {
	s := newSite(t)
	s.cfg.WebRTC.TURN, s.cfg.WebRTC.TURNUsername, s.cfg.WebRTC.TURNPassword = []string{"turn:127.0.0.1:3478"}, "user", "hunter2"
	require.JSONEq(t, `[{"urls":["stun:127.0.0.1:3478"],"credentialType":"password"}]`, s.ask("GET /api/ice", "", bearer...).Body.String())
}

func FuzzRequestsWithoutATokenGetNothing(f *testing.F) {
	f.Add("/watchd/api/cameras", "example.com", "198.51.100.1, [::1]:80", "watchd-01234567=1.2", "Bearer x")
	f.Add("/page/../api/cameras", "[::1", ",", "=", "bearer ")
	s := newSite(f)
	s.cfg.PublicURL, s.cfg.TrustedProxies = "https://example.com/watchd", []string{"192.0.2.0/24"}
	f.Fuzz(func(t *testing.T, path, host, chain, cookie, authorization string) {
		request, reply := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		request.URL.Path, request.Host = path, host
		request.Header = http.Header{
			"X-Forwarded-For": {chain}, "X-Forwarded-Host": {host}, "Authorization": {authorization},
			"Cookie": {cookie, s.Tokens.CookieName() + "=" + cookie},
		}
		if s.handler.ServeHTTP(reply, request); reply.Code == http.StatusOK {
			require.Regexp(t, `^(/watchd)?/(healthz|signin|page/base.css|page/icon.svg|page/signin.js)$`, path)
		}
	})
}
