// Package web is watchd's HTTP port: the API, the sign-in and the page.
//
// A feature adds its routes in a file of its own, with one line in routes, and to openapi.yaml.
// A route needs an admin token, unless it is added with Care, View or Open.
package web

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"

	"go.uber.org/zap"

	"watchd/internal/alerting/alerts"
	"watchd/internal/config"
	"watchd/internal/live/camera"
	"watchd/internal/live/learning"
	"watchd/internal/recording"
	"watchd/internal/web/access"
	"watchd/stream"
)

// maxBody is the largest request, in bytes. A browser's WebRTC offer takes about 10 kB.
const maxBody = 256 << 10

var tooLarge = fmt.Sprintf("a request's body may take at most %d KiB", maxBody>>10)

// policy lets the page load only what the daemon serves. Blobs are the fallback's video.
const policy = "default-src 'self'; media-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// Server holds what the routes serve.
type Server struct {
	Tokens *access.Tokens
	// Config returns the configuration in force.
	Config func() *config.Config
	Log    *zap.Logger
	// Cameras returns the running cameras, in the configuration's order.
	Cameras    func() []*camera.Camera
	WebRTC     *stream.WebRTC
	Alerts     *alerts.Hub
	Learning   *learning.Learning
	Recordings *recording.Archive
	// Responsive, if given, reports whether alerts can be raised. It waits to find out until its context ends.
	Responsive func(context.Context) bool

	guesses      guesses
	tokenChanges sync.Mutex
	knownTokens  map[string]string // as last logged
	talkers      sync.Map          // the IDs of the cameras that someone talks through
}

func (s *Server) routes() *router {
	mux := &router{needs: map[string]need{}}
	mux.Open("GET /healthz", s.health)
	s.signInRoutes(mux)
	s.tokenRoutes(mux)
	s.cameraRoutes(mux)
	s.settingsRoutes(mux)
	s.setupRoutes(mux)
	s.liveRoutes(mux)
	s.talkRoutes(mux)
	s.recordingRoutes(mux)
	s.eventRoutes(mux)
	s.incidentRoutes(mux)
	s.acknowledgeRoutes(mux)
	s.reportRoutes(mux)
	s.dayRoutes(mux)
	s.auditRoutes(mux)
	s.alertRoutes(mux)
	s.learningRoutes(mux)
	s.metricsRoutes(mux)
	mux.View("GET /api/openapi.yaml", serveOpenAPI)
	pageRoutes(mux)
	return mux
}

// Handler returns every route, behind its guard.
func (s *Server) Handler() http.Handler {
	mux := s.routes()
	origins := http.NewCrossOriginProtection()
	origins.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fail(w, http.StatusForbidden, "another site may not send this request")
	}))
	guarded := http.MaxBytesHandler(s.unproxy(mux, allowWHEP(s.guard(mux), origins.Handler(s.guard(mux)))), maxBody)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		h.Set("Cross-Origin-Resource-Policy", "same-origin") // another port of this host gets the cookie sent, but no picture
		if r.ContentLength > maxBody {
			fail(w, http.StatusRequestEntityTooLarge, tooLarge)
			return
		}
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
