package web

import (
	_ "embed"
	"net/http"
)

// openAPI describes every route. A test holds the two together.
//
//go:embed openapi.yaml
var openAPI []byte

// need is what a route asks of a request.
type need int

const (
	adminToken need = iota
	carerToken
	anyToken
	nothing
)

// router is a ServeMux that knows what each of its patterns needs. It checks nothing itself: guard does.
type router struct {
	mux   http.ServeMux
	needs map[string]need
}

func (r *router) add(pattern string, n need, handler http.HandlerFunc) {
	r.needs[pattern] = n
	r.mux.HandleFunc(pattern, handler)
}

// HandleFunc adds a route for admins.
func (r *router) HandleFunc(pattern string, handler http.HandlerFunc) {
	r.add(pattern, adminToken, handler)
}

// Care adds a route for carers too. It must change no setting.
func (r *router) Care(pattern string, handler http.HandlerFunc) { r.add(pattern, carerToken, handler) }

// View adds a route for view-only tokens too. It must change nothing, and show no address or secret.
func (r *router) View(pattern string, handler http.HandlerFunc) { r.add(pattern, anyToken, handler) }

// Open adds a route that needs no token.
func (r *router) Open(pattern string, handler http.HandlerFunc) { r.add(pattern, nothing, handler) }

// match returns the pattern that a request would be served by, if any.
func (r *router) match(request *http.Request) string {
	_, pattern := r.mux.Handler(request)
	return pattern
}

func serveOpenAPI(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = w.Write(openAPI) // the client has gone
}
