package web

import (
	"net/http"

	"watchd/internal/alerting/alerts"
	"watchd/internal/live/camera"
)

// The cause of a fault may name an address, a user or a path, so a view-only token learns only that there is one.

func cameraStatus(r *http.Request, c *camera.Camera) camera.Status {
	status := c.Status()
	if !isAdmin(r) && status.Error != "" {
		status.Error = "the camera is offline"
	}
	if !isAdmin(r) {
		status.Notice = status.Sight.Notice
	}
	return status
}

func (s *Server) alertStatus(r *http.Request) alerts.Status {
	status := s.Alerts.Status()
	if isAdmin(r) {
		return status
	}
	for i, receiver := range status.Receivers {
		if receiver.Error != "" {
			status.Receivers[i].Error = "it is failing"
		}
	}
	return alerts.Status{
		Box: status.Box, TimeZone: status.TimeZone, ReachesNobody: status.ReachesNobody, Unreached: status.Unreached,
		Warnings: []string{}, Faults: []string{}, Configuration: alerts.FileState{NeedsRestart: []string{}},
		Receivers: status.Receivers, Cameras: status.Cameras, Storage: status.Storage,
	}
}
