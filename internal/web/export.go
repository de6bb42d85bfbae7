package web

import (
	"encoding/csv"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"watchd/internal/alerting/store"
)

// exportEvents writes every event that matches, or as many as a given limit, a page at a time.
func (s *Server) exportEvents(w http.ResponseWriter, r *http.Request, filter store.Filter) {
	all := r.FormValue("limit") == ""
	if all {
		filter.Limit = largestPage
	}
	events, err := s.Alerts.Events(filter)
	if err != nil {
		replyOr(w, nil, err)
		return
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="events.csv"`)
	_, _ = io.WriteString(w, "\ufeff") // Excel needs the mark to read UTF-8; a failure shows below
	out := csv.NewWriter(w)
	_ = out.Write([]string{"id", "time", "camera", "action", "rule", "zone", "direction", "message", "open", "ended", "ended_by", "acknowledged", "acknowledged_by", "verdict"})
	for {
		for _, e := range events {
			row := []string{
				strconv.FormatInt(e.ID, 10), timeCell(e.Time), e.Camera, e.Action, e.Rule, e.Zone, e.Direction, e.Message,
				strconv.FormatBool(e.Open), timeCell(e.Ended), e.EndedBy, timeCell(e.Acknowledged), e.AcknowledgedBy, e.Verdict,
			}
			for i, cell := range row {
				if strings.IndexAny(cell, "=+-@\t\r") == 0 { // a spreadsheet would run it
					row[i] = "'" + cell
				}
			}
			_ = out.Write(row)
		}
		if out.Flush(); out.Error() != nil || !all || len(events) < filter.Limit {
			return
		}
		filter.Before = events[len(events)-1].Cursor()
		if events, err = s.Alerts.Events(filter); err != nil {
			panic(http.ErrAbortHandler) // the only way left to say that the file is not whole
		}
	}
}

func timeCell(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339)
}
