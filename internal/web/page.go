package web

import (
	"embed"
	"net/http"
)

//go:embed page
var page embed.FS

func pageRoutes(mux *router) {
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, page, "page/index.html")
	})
	mux.HandleFunc("GET /page/{file}", servePageFile)
}

func servePageFile(w http.ResponseWriter, r *http.Request) {
	http.ServeFileFS(w, r, page, r.URL.Path)
}
