package web

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"watchd/internal/config"
)

// caller is where a request comes from, as the browser sees it, through any proxy.
type caller struct {
	address netip.Addr
	secure  bool
	base    string // the sub-path, without a last slash
}

type callerKey struct{}

func callerOf(r *http.Request) caller { return r.Context().Value(callerKey{}).(caller) }

// parseAddress takes an IP address with or without a port. Anything else is not valid.
func parseAddress(text string) netip.Addr {
	text = strings.TrimSpace(text)
	address, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}

// forwarded returns a header's entries, the nearest proxy's first. Those further on may be the client's invention.
func forwarded(r *http.Request, name string) []string {
	entries := strings.Split(strings.Join(r.Header.Values("X-Forwarded-"+name), ","), ",")
	slices.Reverse(entries)
	for i := range entries {
		entries[i] = strings.TrimSpace(entries[i])
	}
	return entries
}

// clientAddress follows the trusted proxies back to the first address that is not one.
func clientAddress(r *http.Request, proxies []netip.Prefix) (address netip.Addr, proxied bool) {
	address = parseAddress(r.RemoteAddr)
	for _, entry := range forwarded(r, "For") {
		if !slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(address) }) {
			break
		}
		before := parseAddress(entry)
		if proxied = true; !before.IsValid() {
			break
		}
		address = before
	}
	return address, proxied
}

// publicOrigin returns the host of public_url as a browser sends it.
func publicOrigin(page *url.URL) string {
	host := config.HostName(page.Host)
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if port := page.Port(); port != "" && port != map[string]string{"http": "80", "https": "443"}[page.Scheme] {
		host += ":" + port
	}
	return host
}

// unproxy gives next the request as if no proxy had changed its host or left a sub-path on it.
func (s *Server) unproxy(mux *router, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		cfg := s.Config()
		proxies, _ := cfg.Proxies() // the configuration has been checked
		address, proxied := clientAddress(r, proxies)
		c := caller{address: address, secure: r.TLS != nil}
		r = r.Clone(r.Context())
		if host := forwarded(r, "Host")[0]; proxied && host != "" {
			r.Host = host
		}
		if scheme := forwarded(r, "Proto")[0]; proxied && scheme != "" {
			c.secure = strings.EqualFold(scheme, "https")
		}

		if page, err := url.Parse(cfg.PublicURL); err == nil && page.Host != "" {
			host, base := publicOrigin(page), strings.TrimRight(page.Path, "/")
			if r.Header.Get("Origin") == page.Scheme+"://"+host {
				r.Host = host // no other site can send this origin
			}
			public := r.Host == host
			ownPort := strings.HasSuffix(cfg.Listen, ":"+page.Port()) // then no proxy adds TLS, whatever public_url says
			c.secure = c.secure || public && page.Scheme == "https" && !ownPort
			pattern := mux.match(r)
			path, under := strings.CutPrefix(r.URL.Path, base+"/")
			switch {
			case base == "":
			case pattern == "" && r.URL.Path == base:
				redirect(w, "./"+url.PathEscape(base[strings.LastIndex(base, "/")+1:])+"/")
				return
			case pattern == "" && under:
				c.base, r.URL.Path, r.URL.RawPath = strings.TrimRight(page.EscapedPath(), "/"), "/"+path, ""
			case public && proxied:
				c.base = strings.TrimRight(page.EscapedPath(), "/")
			}
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, c)))
	}
}
