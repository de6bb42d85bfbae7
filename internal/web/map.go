package web

import (
	"net/http"

	"watchd/detect"
	"watchd/internal/alerting/alerts"
)

func showMap(w http.ResponseWriter, _ *http.Request, camera *alerts.Camera) {
	type piece struct {
		Kind   string         `json:"kind"`
		Points detect.Polygon `json:"points"`
	}
	pieces := []piece{}
	for _, p := range camera.Room().Pieces() {
		pieces = append(pieces, piece{p.Surface.String(), p.Outline})
	}
	reply(w, http.StatusOK, pieces)
}
