package web

import (
	"errors"
	"html/template"
	"net/http"
	"strings"

	"watchd/internal/alerting/alerts"
)

var acknowledgePage = template.Must(template.ParseFS(page, "page/acknowledge.html"))

// acknowledgeRoutes need no token: the code, from an alert, is good for this one thing.
// A GET only shows a button, since mail and chat programs fetch every link that they see.
func (s *Server) acknowledgeRoutes(mux *router) {
	mux.Open("GET /acknowledge/{code}", func(w http.ResponseWriter, _ *http.Request) { showAcknowledge(w, http.StatusOK, "") })
	mux.Open("POST /acknowledge/{code}", s.acknowledgeByCode)
}

func (s *Server) acknowledgeByCode(w http.ResponseWriter, r *http.Request) {
	status, words := http.StatusOK, "Thank you. The alert is acknowledged"
	err := s.Alerts.AcknowledgeCode(r.PathValue("code"), "a link")
	switch {
	case err == nil:
	case !errors.Is(err, alerts.ErrCode):
		status, words = statusOf(err)
	case s.wrongGuess(w, r):
		status, words = http.StatusTooManyRequests, tooManyGuesses
	default:
		status, words = http.StatusUnauthorized, err.Error()
	}
	switch {
	case strings.Contains(r.Header.Get("Accept"), "text/html"):
		showAcknowledge(w, status, words)
	case err != nil:
		fail(w, status, words)
	default:
		reply(w, status, map[string]string{"status": "acknowledged"})
	}
}

func showAcknowledge(w http.ResponseWriter, status int, outcome string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = acknowledgePage.Execute(w, outcome) // the client has gone
}
