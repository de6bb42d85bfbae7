package web

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"watchd/internal/config"
)

var errExists = errors.New("not saved, because that name is taken")

func (s *Server) settingsRoutes(mux *router) {
	mux.HandleFunc("GET /api/settings", s.showSettings)
	mux.HandleFunc("PATCH /api/settings", func(w http.ResponseWriter, r *http.Request) {
		var keys config.Keys
		if readJSON(w, r, &keys) && s.editCurrent(w, r, func(d *config.Draft) error { return d.SetGeneral(keys) }) {
			s.showSettings(w, r)
		}
	})
	s.entryRoutes(mux, config.Cameras, "camera")
	for _, section := range []config.Section{config.Receivers, config.Rooms, config.Rules} {
		s.entryRoutes(mux, section, "name")
	}
}

func (s *Server) entryRoutes(mux *router, section config.Section, wildcard string) {
	path := fmt.Sprintf("/api/%s/{%s}", section, wildcard)
	mux.HandleFunc("PUT "+path, func(w http.ResponseWriter, r *http.Request) {
		var keys config.Keys
		put := func(d *config.Draft) error {
			if r.Header.Get("If-None-Match") == "*" && d.Has(section, r.PathValue(wildcard)) {
				return errExists
			}
			return d.Put(section, r.PathValue(wildcard), keys)
		}
		if readJSON(w, r, &keys) && s.editCurrent(w, r, put) {
			s.showSettings(w, r)
		}
	})
	mux.HandleFunc("DELETE "+path, func(w http.ResponseWriter, r *http.Request) {
		if s.editCurrent(w, r, func(d *config.Draft) error { return d.Remove(section, r.PathValue(wildcard)) }) {
			w.WriteHeader(http.StatusNoContent)
		}
	})
}

func (s *Server) showSettings(w http.ResponseWriter, _ *http.Request) {
	d, err := config.Open(s.Config().Path)
	if err != nil {
		fail(w, http.StatusConflict, err.Error())
		return
	}
	w.Header().Set("ETag", strconv.Quote(d.Version()))
	reply(w, http.StatusOK, d.Settings())
}

// wantedVersion returns the version that a change is based on, or "" for any. A proxy that compresses makes a tag weak.
func wantedVersion(r *http.Request) string {
	return strings.Trim(strings.TrimPrefix(r.Header.Get("If-Match"), "W/"), `"*`)
}

// editCurrent is edit that refuses a change made on a stale copy of the file.
func (s *Server) editCurrent(w http.ResponseWriter, r *http.Request, change func(*config.Draft) error) bool {
	return s.edit(w, r, func(d *config.Draft) error {
		if version := wantedVersion(r); version != "" && version != d.Version() {
			return config.ErrStale
		}
		return change(d)
	})
}

// edit changes the configuration under the token's name. It reports false once it has refused the request.
func (s *Server) edit(w http.ResponseWriter, r *http.Request, change func(*config.Draft) error) bool {
	err := s.Alerts.Edit(grantOf(r).Name, change)
	switch {
	case err == nil:
	case errors.Is(err, config.ErrRefused):
		fail(w, http.StatusBadRequest, err.Error())
	case errors.Is(err, config.ErrAbsent):
		fail(w, http.StatusNotFound, err.Error())
	case errors.Is(err, config.ErrStale), errors.Is(err, errExists):
		fail(w, http.StatusPreconditionFailed, err.Error())
	default:
		fail(w, http.StatusConflict, err.Error())
	}
	return err == nil
}
