package web

import (
	"net/http"
	"regexp"
)

var whepPath = regexp.MustCompile(`^/api/cameras/[^/]+/whep(/[^/]+)?$`)

// allowWHEP lets a player on another site use WHEP with a bearer token, as the specification requires.
// Such a request goes to unchecked without its cookies, so a signed-in browser gives that site nothing.
func allowWHEP(unchecked, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		preflight := r.Method == http.MethodOptions && r.Header.Get("Access-Control-Request-Method") != ""
		if r.Header.Get("Origin") == "" || !whepPath.MatchString(r.URL.Path) || !preflight && r.Header.Get("Authorization") == "" {
			next.ServeHTTP(w, r)
			return
		}
		h := w.Header()
		h.Set("Access-Control-Allow-Origin", "*")
		if preflight {
			h.Set("Access-Control-Allow-Methods", "OPTIONS, POST, PATCH, DELETE")
			h.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, If-Match")
			h.Set("Accept-Post", sdpType)
			w.WriteHeader(http.StatusNoContent)
			return
		}
		h.Set("Access-Control-Expose-Headers", "Location, ETag, Link, Accept-Post")
		r.Header.Del("Cookie") // unproxy has made this request a copy
		unchecked.ServeHTTP(w, r)
	}
}
