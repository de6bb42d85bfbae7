package web

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"watchd/internal/alerting/alerts"
	"watchd/internal/alerting/store"
)

// maxNote is in characters.
const maxNote = 2000

var longNote = fmt.Sprintf(`"note" may have at most %d characters`, maxNote)

func (s *Server) incidentRoutes(mux *router) {
	mux.View("GET /api/incidents", s.withFilter(listPage("incidents", s.listIncidents), "open", "since", "until", "before", "limit"))
	mux.View("GET /api/incidents/{incident}", s.changeIncident(func(int64, string) error { return nil }))
	mux.Care("POST /api/incidents/{incident}/acknowledge", s.changeIncident(func(id int64, by string) error { return s.Alerts.Take(id, by) }))
	mux.Care("POST /api/incidents/{incident}/hand-back", s.changeIncident(func(id int64, by string) error { return s.Alerts.HandBack(id, by) }))
	mux.Care("POST /api/incidents/{incident}/notes", s.addNote)
	mux.Care("POST /api/incidents/{incident}/close", s.closeIncident)
}

func (s *Server) listIncidents(f store.Filter) ([]alerts.Incident, error) {
	return s.Alerts.Incidents(f)
}

// changeIncident replies with the incident as it is after a change.
func (s *Server) changeIncident(change func(id int64, by string) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var incident alerts.Incident
		id, _ := strconv.ParseInt(r.PathValue("incident"), 10, 64) // anything else is no incident's
		err := change(id, grantOf(r).Name)
		if err == nil {
			incident, err = s.Alerts.Incident(id)
		}
		replyOr(w, incident, err)
	}
}

func (s *Server) addNote(w http.ResponseWriter, r *http.Request) {
	var body struct{ Note string }
	switch {
	case !readJSON(w, r, &body):
	case strings.TrimSpace(body.Note) == "":
		fail(w, http.StatusBadRequest, `"note" needs some words`)
	case utf8.RuneCountInString(body.Note) > maxNote:
		fail(w, http.StatusBadRequest, longNote)
	default:
		s.changeIncident(func(id int64, by string) error { return s.Alerts.AddNote(id, by, strings.TrimSpace(body.Note)) })(w, r)
	}
}

func (s *Server) closeIncident(w http.ResponseWriter, r *http.Request) {
	var body alerts.Closing
	switch {
	case !readJSON(w, r, &body):
	case !slices.Contains([]string{store.Helped, store.GotUpAlone, store.NotAFall}, body.Outcome):
		fail(w, http.StatusBadRequest, fmt.Sprintf(`"outcome" must be %q, %q or %q`, store.Helped, store.GotUpAlone, store.NotAFall))
	case utf8.RuneCountInString(body.Note) > maxNote:
		fail(w, http.StatusBadRequest, longNote)
	default:
		body.Note = strings.TrimSpace(body.Note)
		s.changeIncident(func(id int64, by string) error { return s.Alerts.CloseIncident(id, by, body) })(w, r)
	}
}
