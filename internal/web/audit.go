package web

import (
	"context"
	"maps"
	"net/http"
	"time"

	"watchd/internal/alerting/alerts"
	"watchd/internal/alerting/store"
)

const (
	// byCommand has changed the tokens outside the page, where watchd cannot tell who did.
	byCommand   = "the command line"
	tokensEvery = time.Second
)

// auditRoutes has no route that writes: the log is changed only by doing what it records.
func (s *Server) auditRoutes(mux *router) {
	list := func(f store.Filter) ([]store.Entry, error) { return s.Alerts.Entries(f) }
	mux.HandleFunc("GET /api/log", s.withFilter(listPage("log", list), "since", "until", "before", "limit"))
}

// record logs what a request has done, under its token's name.
func (s *Server) record(r *http.Request, what, about, note string) {
	s.Alerts.Record(what, grantOf(r).Name, about, note)
}

func (s *Server) recordDownload(r *http.Request, about string) {
	if r.Method != http.MethodHead {
		s.record(r, alerts.Downloaded, about, "")
	}
}

// changeTokens logs what a change has done under a name, and before that whatever another process has done.
func (s *Server) changeTokens(by string, change func() error) error {
	s.tokenChanges.Lock()
	defer s.tokenChanges.Unlock()
	s.recordTokens(byCommand)
	defer s.recordTokens(by)
	return change()
}

func (s *Server) recordTokens(by string) {
	tokens, err := s.Tokens.List()
	if err != nil || s.Alerts == nil {
		return
	}
	described := map[string]string{}
	for _, token := range tokens {
		described[token.Name] = string(token.Role) + ", valid from " + token.Created.UTC().Format(time.RFC3339)
	}
	if !maps.Equal(described, s.knownTokens) {
		s.Alerts.RecordTokens(described, by)
		s.knownTokens = described
	}
}

// FollowTokens logs the tokens that other processes make and revoke, until ctx ends.
func (s *Server) FollowTokens(ctx context.Context) {
	for ticks := time.Tick(tokensEvery); ; {
		s.tokenChanges.Lock()
		s.recordTokens(byCommand)
		s.tokenChanges.Unlock()
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}
