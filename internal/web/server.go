// Package web is watchd's HTTP port: the API, the sign-in and the page.
//
// A feature adds its routes in a file of its own, with one line in routes, and to openapi.yaml.
// Every route added there needs the admin token or a signed-in browser.
package web

import (
	"encoding/json"
	"net/http"

	"watchd/internal/alerts"
	"watchd/internal/camera"
	"watchd/internal/learning"
	"watchd/stream"
)

// maxBody is the largest request, in bytes. A browser's WebRTC offer takes about 10 kB.
const maxBody = 256 << 10

// policy lets the page load only what the daemon serves. Blobs are the fallback's video.
const policy = "default-src 'self'; media-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// Server holds what the routes serve.
type Server struct {
	Access *Access
	// Cameras returns the running cameras, in the configuration's order.
	Cameras  func() []*camera.Camera
	WebRTC   *stream.WebRTC
	Alerts   *alerts.Hub
	Learning *learning.Learning
}

func (s *Server) routes(mux *router) {
	s.cameraRoutes(mux)
	s.liveRoutes(mux)
	s.eventRoutes(mux)
	s.alertRoutes(mux)
	s.learningRoutes(mux)
	s.metricsRoutes(mux)
	mux.HandleFunc("GET /api/openapi.yaml", serveOpenAPI)
	pageRoutes(mux)
}

// openRoutes need no token.
func (s *Server) openRoutes(mux *router) {
	mux.HandleFunc("GET /healthz", s.health)
	mux.HandleFunc("POST /acknowledge/{code}", s.acknowledgeByCode)
	s.Access.signInRoutes(mux)
}

// Handler returns every route, behind its guard.
func (s *Server) Handler() http.Handler {
	private, mux := &router{}, &router{}
	s.routes(private)
	mux.Handle("/", s.Access.guard(private))
	s.openRoutes(mux)

	origins := http.NewCrossOriginProtection()
	origins.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fail(w, http.StatusForbidden, "another site may not send this request")
	}))
	guarded := origins.Handler(http.MaxBytesHandler(mux, maxBody))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		guarded.ServeHTTP(w, r)
	})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

func fail(w http.ResponseWriter, status int, reason string) {
	reply(w, status, map[string]string{"error": reason})
}

// redirect keeps the address relative, which http.Redirect does not, so that it holds under a proxy's sub-path.
func redirect(w http.ResponseWriter, to string) {
	w.Header().Set("Location", to)
	w.WriteHeader(http.StatusSeeOther)
}
