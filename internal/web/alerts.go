package web

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"watchd/internal/alerting/alerts"
	"watchd/internal/alerting/notify"
	"watchd/internal/config"
	"watchd/internal/live/camera"
)

func (s *Server) alertRoutes(mux *router) {
	mux.View("GET /api/alerts", func(w http.ResponseWriter, r *http.Request) {
		reply(w, http.StatusOK, s.alertStatus(r))
	})
	mux.HandleFunc("POST /api/alerts/test", func(w http.ResponseWriter, r *http.Request) {
		s.record(r, "sent", "a test alert", "")
		reply(w, http.StatusOK, s.Alerts.Test(r.Context()))
	})
	mux.View("GET /api/activity", s.activity)
	mux.Care("PUT /api/cameras/{camera}/pause", s.withCamera(func(w http.ResponseWriter, r *http.Request, c *camera.Camera) {
		var body struct{ Minutes float64 }
		switch longest := notify.MaxPause.Minutes(); {
		case !readJSON(w, r, &body):
		case body.Minutes <= 0 || body.Minutes > longest:
			fail(w, http.StatusBadRequest, fmt.Sprintf(`"minutes" must be more than 0, and at most %.0f`, longest))
		default:
			s.pause(w, r, c, time.Duration(body.Minutes*float64(time.Minute)))
		}
	}))
	mux.Care("DELETE /api/cameras/{camera}/pause", s.withCamera(func(w http.ResponseWriter, r *http.Request, c *camera.Camera) {
		s.pause(w, r, c, 0)
	}))
	mux.View("GET /api/cameras/{camera}/snapshot", s.withAlerting(func(w http.ResponseWriter, _ *http.Request, alerting *alerts.Camera) {
		picture, err := alerting.Snapshot()
		if err != nil {
			fail(w, http.StatusServiceUnavailable, err.Error())
			return
		}
		w.Header().Set("Content-Type", "image/jpeg")
		_, _ = w.Write(picture) // the client has gone
	}))
	mux.View("GET /api/cameras/{camera}/zones", s.withAlerting(showLayout))
	mux.View("GET /api/cameras/{camera}/map", s.withAlerting(showMap))
	mux.HandleFunc("PUT /api/cameras/{camera}/zones", s.withAlerting(s.saveLayout))
}

// withAlerting finds the watch of the route's camera, which a reload may take away at any moment.
func (s *Server) withAlerting(serve func(http.ResponseWriter, *http.Request, *alerts.Camera)) http.HandlerFunc {
	return s.withCamera(func(w http.ResponseWriter, r *http.Request, c *camera.Camera) {
		if alerting := s.Alerts.Camera(c.Name()); alerting != nil {
			serve(w, r, alerting)
		} else {
			fail(w, http.StatusNotFound, "the camera has just been removed")
		}
	})
}

func (s *Server) activity(w http.ResponseWriter, r *http.Request) {
	location := s.Alerts.Location()
	day, err := time.ParseInLocation(time.DateOnly, cmp.Or(r.FormValue("day"), time.Now().In(location).Format(time.DateOnly)), location)
	if err != nil {
		fail(w, http.StatusBadRequest, "day must be a date, such as 2027-03-01")
		return
	}
	summed := r.FormValue("summed")
	if summed != "" && summed != "true" {
		fail(w, http.StatusBadRequest, "summed must be true, or left out")
		return
	}
	slots, err := s.Alerts.Activity(r.FormValue("camera"), summed != "", day)
	replyOr(w, map[string]any{"start": day, "end": day.AddDate(0, 0, 1), "slots": slots}, err)
}

func (s *Server) pause(w http.ResponseWriter, r *http.Request, c *camera.Camera, length time.Duration) {
	if err := s.Alerts.Pause(c.Name(), length, grantOf(r).Name); err != nil {
		fail(w, http.StatusBadRequest, err.Error())
		return
	}
	for _, state := range s.Alerts.Cameras() {
		if state.Name == c.Name() {
			reply(w, http.StatusOK, state)
		}
	}
}

func showLayout(w http.ResponseWriter, _ *http.Request, alerting *alerts.Camera) {
	layout := alerting.Layout()
	w.Header().Set("ETag", strconv.Quote(layout.Version()))
	reply(w, http.StatusOK, layout)
}

func (s *Server) saveLayout(w http.ResponseWriter, r *http.Request, alerting *alerts.Camera) {
	var layout config.Layout
	save := func(d *config.Draft) error { return d.SetLayout(r.PathValue("camera"), layout, wantedVersion(r)) }
	if readJSON(w, r, &layout) && s.edit(w, r, save) {
		showLayout(w, r, alerting)
	}
}
