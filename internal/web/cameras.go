package web

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"watchd/internal/live/camera"
)

// healthPatience is longer than a slow disk can hold up the alerts.
const healthPatience = 4 * time.Second

func (s *Server) cameraRoutes(mux *router) {
	mux.View("GET /api/cameras", func(w http.ResponseWriter, r *http.Request) {
		statuses := []camera.Status{}
		for _, c := range s.Cameras() {
			statuses = append(statuses, cameraStatus(r, c))
		}
		reply(w, http.StatusOK, statuses)
	})
	mux.View("GET /api/cameras/{camera}", s.withCamera(func(w http.ResponseWriter, r *http.Request, c *camera.Camera) {
		reply(w, http.StatusOK, cameraStatus(r, c))
	}))
}

// withCamera finds the camera that the route's {camera} names.
func (s *Server) withCamera(serve func(http.ResponseWriter, *http.Request, *camera.Camera)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name := r.PathValue("camera")
		for _, c := range s.Cameras() {
			if c.Name() == name {
				serve(w, r, c)
				return
			}
		}
		failNoCamera(w, name)
	}
}

func failNoCamera(w http.ResponseWriter, name string) {
	fail(w, http.StatusNotFound, fmt.Sprintf("there is no camera named %q", name))
}

// health fails when analysis is stuck. A camera that is offline is no fault of the daemon's.
func (s *Server) health(w http.ResponseWriter, r *http.Request) {
	for _, c := range s.Cameras() {
		if c.Stuck() {
			fail(w, http.StatusServiceUnavailable, "a camera's analysis has stopped")
			return
		}
	}
	ctx, cancel := context.WithTimeout(r.Context(), healthPatience)
	defer cancel()
	if s.Responsive != nil && !s.Responsive(ctx) {
		fail(w, http.StatusServiceUnavailable, "the alerts have stopped")
		return
	}
	reply(w, http.StatusOK, map[string]string{"status": "ok"})
}
