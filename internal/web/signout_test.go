package web_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// withoutID returns the cookie that watchd set before sessions had IDs.
func withoutID(t *testing.T, s site, folder string) []string {
	key, err := os.ReadFile(filepath.Join(folder, "session.key"))
	require.NoError(t, err)
	ends := time.Now().Add(30 * 24 * time.Hour).Unix()
	mac := hmac.New(sha256.New, []byte(strings.TrimSpace(string(key))))
	fmt.Fprintf(mac, "session %x %d", sha256.Sum256([]byte(token)), ends)
	return []string{"Cookie", fmt.Sprintf("%s=%d.%x", s.Tokens.CookieName(), ends, mac.Sum(nil)[:16])}
}

func TestSigningOutEndsEveryCookieOfThatSessionAndNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := stateWith(t, token)
		s := siteIn(t, folder)
		signIn := func(cookie ...string) []string {
			return cookieOf(s.ask("POST /signin", "token="+token, append(cookie, "Content-Type", "application/x-www-form-urlencoded")...))
		}
		other, ended := signIn(), [][]string{signIn(), withoutID(t, s, folder)}
		time.Sleep(48 * time.Hour)
		ended = append(ended, firstRelease(token))
		for _, cookie := range ended {
			renewed := cookieOf(s.ask("GET /api/tokens", "", cookie...))
			time.Sleep(time.Minute)
			again := signIn(renewed...)
			require.Equal(t, http.StatusOK, s.ask("GET /api/tokens", "", again...).Code)
			s.ask("POST /signout", "", again...)
			ended = append(ended, renewed, again)
		}
		for _, s := range []site{s, siteIn(t, folder)} {
			for _, cookie := range ended {
				require.Equal(t, http.StatusUnauthorized, s.ask("GET /api/tokens", "", cookie...).Code)
			}
			require.Equal(t, http.StatusOK, s.ask("GET /api/tokens", "", other...).Code)
			require.Equal(t, http.StatusOK, s.ask("GET /api/tokens", "", bearer...).Code)
		}
	})
}

func TestHealthFailsWhileTheAlertsHang(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		s.Responsive = func(ctx context.Context) bool { <-ctx.Done(); return false }
		require.Equal(t, http.StatusServiceUnavailable, s.ask("GET /healthz", "").Code)
	})
}
