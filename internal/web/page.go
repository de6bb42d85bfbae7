package web

import (
	"embed"
	"html/template"
	"net/http"
)

//go:embed page
var page embed.FS

var indexPage = template.Must(template.ParseFS(page, "page/index.html"))

func pageRoutes(mux *router) {
	mux.View("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = indexPage.Execute(w, grantOf(r).Role) // the client has gone
	})
	mux.View("GET /page/{file}", servePageFile)
}

func servePageFile(w http.ResponseWriter, r *http.Request) {
	http.ServeFileFS(w, r, page, r.URL.Path)
}
