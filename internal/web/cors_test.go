package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnotherSiteMayUseWHEPWithATokenAndNothingElse(t *testing.T) {
	s := newSite(t)
	ask := func(line string, headers ...string) (int, string) {
		reply := s.ask(line, "", append(headers, "Origin", "https://player.example", "Sec-Fetch-Site", "cross-site")...)
		return reply.Code, reply.Header().Get("Access-Control-Allow-Origin")
	}
	const whep = "/api/cameras/hall/whep"
	for _, try := range []struct {
		line    string
		headers []string
		status  int
		allowed string
	}{
		{"OPTIONS " + whep, []string{"Access-Control-Request-Method", "POST"}, http.StatusNoContent, "*"},
		{"POST " + whep, bearer, http.StatusUnsupportedMediaType, "*"},
		{"PATCH " + whep + "/1", bearer, http.StatusNoContent, "*"},
		{"POST " + whep, []string{"Authorization", "Bearer wrong"}, http.StatusUnauthorized, "*"},
		{"POST " + whep, nil, http.StatusForbidden, ""},
		{"POST /api/tokens", bearer, http.StatusForbidden, ""},
	} {
		status, allowed := ask(try.line, try.headers...)
		require.Equal(t, try.status, status, try.line)
		require.Equal(t, try.allowed, allowed, try.line)
	}
}
