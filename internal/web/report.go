package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"watchd/internal/alerting/report"
)

func (s *Server) reportRoutes(mux *router) {
	mux.View("GET /api/report", s.withMonth(func(w http.ResponseWriter, _ *http.Request, start time.Time) {
		month, err := report.For(s.Alerts, start)
		replyOr(w, month, err)
	}))
	mux.View("GET /api/report.csv", s.withMonth(s.exportIncidents))
}

// withMonth finds the start of the month that a request asks for: by default, this one.
func (s *Server) withMonth(serve func(http.ResponseWriter, *http.Request, time.Time)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		location := s.Alerts.Location()
		start, err := time.ParseInLocation(report.MonthLayout, cmp.Or(r.FormValue("month"), time.Now().In(location).Format(report.MonthLayout)), location)
		if err != nil {
			fail(w, http.StatusBadRequest, "month must be a year and a month, such as 2027-03")
			return
		}
		serve(w, r, start)
	}
}

func (s *Server) exportIncidents(w http.ResponseWriter, r *http.Request, start time.Time) {
	incidents, err := report.Incidents(s.Alerts, start)
	if err != nil {
		replyOr(w, nil, err)
		return
	}
	name := "incidents-" + start.Format(report.MonthLayout) + ".csv"
	s.recordDownload(r, name)
	out := newSheet(w, name, "id", "time", "box", "room", "resident", "camera", "action", "open", "outcome", "acknowledged", "acknowledged_by",
		"arrived", "ended", "answer_seconds", "help_seconds", "floor_seconds", "notes")
	for _, i := range slices.Backward(incidents) {
		var answeredBy string
		var notes []string
		for _, entry := range i.Log {
			if entry.Time.Equal(i.Answered) && entry.What == "acknowledged" {
				answeredBy = entry.By
			} else if entry.Note != "" && (entry.What == "note" || entry.What == "closed") {
				notes = append(notes, entry.By+": "+entry.Note)
			}
		}
		out.row(strconv.FormatInt(i.ID, 10), timeCell(i.Time), i.Box, i.Room, i.Resident, i.Camera, i.Action, strconv.FormatBool(i.Open), i.Outcome,
			timeCell(i.Answered), answeredBy, timeCell(i.Arrived), timeCell(i.Ended), secondsCell(i.ToAnswer), secondsCell(i.ToHelp), secondsCell(i.FloorTime), strings.Join(notes, "\n"))
	}
	out.Flush()
}

func secondsCell(seconds *float64) string {
	if seconds == nil {
		return ""
	}
	return fmt.Sprintf("%.0f", *seconds)
}
