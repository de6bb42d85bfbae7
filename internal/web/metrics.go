package web

import (
	"watchd/internal/alerts"
	"watchd/internal/metrics"
)

func (s *Server) metricsRoutes(mux *router) {
	mux.View("GET /metrics", metrics.Handler(s.Cameras, func() alerts.Status { return s.Alerts.Status() }).ServeHTTP)
}
