package web

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"watchd/internal/web/access"
)

func (s *Server) tokenRoutes(mux *router) {
	mux.HandleFunc("GET /api/tokens", func(w http.ResponseWriter, r *http.Request) {
		type listed struct {
			access.Token
			Yours bool `json:"yours"`
		}
		tokens, err := s.Tokens.List()
		if err != nil {
			failTokens(w, err)
			return
		}
		var list []listed
		for _, token := range tokens {
			list = append(list, listed{token, token.Name == grantOf(r).Name})
		}
		reply(w, http.StatusOK, list)
	})
	mux.HandleFunc("POST /api/tokens", s.createToken)
	mux.HandleFunc("POST /api/tokens/{token}/link", func(w http.ResponseWriter, r *http.Request) {
		name := r.PathValue("token")
		path, err := s.Tokens.SignInPath(name)
		if err != nil {
			failTokens(w, err)
			return
		}
		s.record(r, "made", "a link for the token "+name, "")
		reply(w, http.StatusOK, struct {
			Name string `json:"name"`
			signInLink
		}{name, s.linkTo(path)})
	})
	mux.HandleFunc("DELETE /api/tokens/{token}", func(w http.ResponseWriter, r *http.Request) {
		if err := s.changeTokens(grantOf(r).Name, func() error { return s.Tokens.Revoke(r.PathValue("token")) }); err != nil {
			failTokens(w, err)
			return
		}
		s.Log.Info(fmt.Sprintf("%q has revoked the token %q", grantOf(r).Name, r.PathValue("token")))
		w.WriteHeader(http.StatusNoContent)
	})
}

func (s *Server) createToken(w http.ResponseWriter, r *http.Request) {
	body := struct {
		Name string
		Role access.Role
	}{Role: access.View}
	if !readJSON(w, r, &body) {
		return
	}
	var (
		token        access.Token
		secret, path string
	)
	err := s.changeTokens(grantOf(r).Name, func() (err error) {
		token, secret, err = s.Tokens.Create(body.Name, body.Role)
		return err
	})
	if err == nil {
		path, err = s.Tokens.SignInPath(token.Name)
	}
	if err != nil {
		failTokens(w, err)
		return
	}
	s.Log.Info(fmt.Sprintf("%q has made the %s token %q", grantOf(r).Name, token.Role, token.Name))
	reply(w, http.StatusCreated, struct {
		access.Token
		Secret string `json:"token"`
		signInLink
	}{token, secret, s.linkTo(path)})
}

type signInLink struct {
	Link string `json:"link"`
	// URL works on a phone even if the link was made through a tunnel.
	URL string `json:"url,omitempty"`
}

func (s *Server) linkTo(path string) signInLink {
	link := signInLink{Link: "." + path}
	if public := s.Config().PublicURL; public != "" {
		link.URL = strings.TrimRight(public, "/") + path
	}
	return link
}

func failTokens(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	switch {
	case errors.Is(err, access.ErrInvalid):
		status = http.StatusBadRequest
	case errors.Is(err, access.ErrNoToken):
		status = http.StatusNotFound
	}
	fail(w, status, err.Error())
}
