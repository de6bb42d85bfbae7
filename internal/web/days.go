package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"watchd/internal/alerting/alerts"
	"watchd/internal/config"
	"watchd/internal/routine/days"
)

// A request gets usualDays unless it asks for a number, which may be up to mostDays.
const usualDays, mostDays = 731, 3660

func (s *Server) dayRoutes(mux *router) {
	mux.View("GET /api/days", s.withDays(func(w http.ResponseWriter, _ *http.Request, all []days.Day) { reply(w, http.StatusOK, all) }))
	mux.View("GET /api/days.csv", s.withDays(s.exportDays))
	mux.View("GET /api/counts", s.withCounts(func(w http.ResponseWriter, _ *http.Request, all []days.Count) { reply(w, http.StatusOK, all) }))
	mux.View("GET /api/counts.csv", s.withCounts(s.exportCounts))
}

// ofRoom reads something about the room of the camera that a request names, which need not be named if it is the only one.
func ofRoom[T any](s *Server, w http.ResponseWriter, r *http.Request, read func(camera string) (T, error)) (found T, ok bool) {
	camera := r.FormValue("camera")
	if cameras := s.Config().Cameras; camera == "" && len(cameras) == 1 {
		camera = cameras[0].Name
	}
	found, err := read(camera)
	switch {
	case camera == "":
		fail(w, http.StatusBadRequest, "say which room with camera=NAME")
	case errors.Is(err, alerts.ErrNoCamera):
		fail(w, http.StatusNotFound, fmt.Sprintf("there is no camera named %q", camera))
	case err != nil:
		replyOr(w, nil, err)
	}
	return found, err == nil
}

func (s *Server) withDays(serve func(http.ResponseWriter, *http.Request, []days.Day)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		most, err := strconv.Atoi(cmp.Or(r.FormValue("limit"), strconv.Itoa(usualDays)))
		if err != nil || most < 1 || most > mostDays {
			fail(w, http.StatusBadRequest, fmt.Sprintf("limit must be a number of days from 1 to %d", mostDays))
		} else if all, ok := ofRoom(s, w, r, func(camera string) ([]days.Day, error) { return s.Alerts.Days(camera, most) }); ok {
			serve(w, r, all)
		}
	}
}

func (s *Server) withCounts(serve func(http.ResponseWriter, *http.Request, []days.Count)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		now := time.Now().In(s.Alerts.Location())
		span := [2]time.Time{now.AddDate(0, 0, -usualDays), now}
		for i, key := range [...]string{"since", "until"} {
			if text := r.FormValue(key); text != "" {
				var err error
				if span[i], err = config.ParseTime(text, now.Location()); err != nil {
					fail(w, http.StatusBadRequest, key+": "+err.Error())
					return
				}
			}
		}
		if all, ok := ofRoom(s, w, r, func(camera string) ([]days.Count, error) { return s.Alerts.Counts(camera, span[0], span[1]) }); ok {
			serve(w, r, all)
		}
	}
}

func (s *Server) exportDays(w http.ResponseWriter, r *http.Request, all []days.Day) {
	number := func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
	measured := func(v float64) string {
		if v == 0 {
			return ""
		}
		return number(v)
	}
	s.recordDownload(r, "days.csv")
	out := newSheet(w, "days.csv", "day", "to_bed", "up", "night_exits", "night_exit_seconds", "night_unseen_seconds", "bed_exits", "walk_seconds", "sit_seconds", "lie_seconds",
		"walk_speed", "rise_seconds", "unseen_seconds", "company_seconds", "blurred", "changes", "summary")
	for _, d := range slices.Backward(all) {
		night := make([]string, 5)
		if n := d.Night; n != nil {
			var lengths []string
			for _, exit := range n.Exits {
				lengths = append(lengths, number(exit.Seconds))
			}
			night = []string{timeCell(n.ToBed), timeCell(n.Up), strconv.Itoa(len(n.Exits)), strings.Join(lengths, "; "), number(n.Unseen)}
		}
		var changes []string
		for _, c := range d.Changes {
			changes = append(changes, c.Figure)
		}
		out.row(slices.Concat([]string{d.Day}, night, []string{
			strconv.Itoa(d.BedExits), number(d.Walk), number(d.Sit), number(d.Lie), measured(d.Speed), measured(d.Rise),
			number(d.Unseen), number(d.Company), strconv.FormatBool(d.Blurred), strings.Join(changes, "; "), d.Summary,
		})...)
	}
	out.Flush()
}

func (s *Server) exportCounts(w http.ResponseWriter, r *http.Request, all []days.Count) {
	s.recordDownload(r, "counts.csv")
	out := newSheet(w, "counts.csv", "hour", "line", "in", "out")
	for _, c := range all {
		out.row(timeCell(c.Hour), c.Line, strconv.Itoa(c.In), strconv.Itoa(c.Out))
	}
	out.Flush()
}
