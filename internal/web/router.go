package web

import (
	_ "embed"
	"net/http"
)

// openAPI describes every route. A test holds the two together.
//
//go:embed openapi.yaml
var openAPI []byte

// router is a ServeMux that remembers its patterns.
type router struct {
	http.ServeMux
	patterns []string
}

func (r *router) HandleFunc(pattern string, handler http.HandlerFunc) {
	r.patterns = append(r.patterns, pattern)
	r.ServeMux.HandleFunc(pattern, handler)
}

func serveOpenAPI(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = w.Write(openAPI) // the client has gone
}
