package web

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"

	"watchd/internal/config"
)

// localDomains are those that nobody on the internet can register a name in.
var localDomains = []string{".localhost", ".local", ".home.arpa", ".internal", ".lan", ".home", ".localdomain"}

// knownHost reports whether the request names this box. Another name may be a site's that has
// pointed it here, to reach the port from a visitor's browser. Such a site has neither a token
// nor the cookie, so those who have one are not asked.
func (s *Server) knownHost(r *http.Request) bool {
	host := config.HostName(r.Host)
	return net.ParseIP(host) != nil || !strings.Contains(host, ".") || slices.Contains(s.Config().Hosts(), host) ||
		slices.ContainsFunc(localDomains, func(domain string) bool { return strings.HasSuffix(host, domain) })
}

func refuseHost(w http.ResponseWriter, r *http.Request) {
	fail(w, http.StatusMisdirectedRequest, fmt.Sprintf("watchd does not know the name %.255s; if it is yours, give it in public_url or allowed_hosts", config.HostName(r.Host)))
}

// onKnownHost keeps a route that needs no token from other names.
func (s *Server) onKnownHost(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if s.knownHost(r) {
			serve(w, r)
		} else {
			refuseHost(w, r)
		}
	}
}
