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
	s.recordDownload(r, "events.csv")
	out := newSheet(w, "events.csv", "id", "time", "camera", "action", "rule", "zone", "direction", "message", "open", "ended", "ended_by", "acknowledged", "acknowledged_by", "verdict")
	for {
		for _, e := range events {
			out.row(strconv.FormatInt(e.ID, 10), timeCell(e.Time), e.Camera, e.Action, e.Rule, e.Zone, e.Direction, e.Message,
				strconv.FormatBool(e.Open), timeCell(e.Ended), e.EndedBy, timeCell(e.Acknowledged), e.AcknowledgedBy, e.Verdict)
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

// sheet is a CSV file for a spreadsheet. A failure to write shows in Error.
type sheet struct{ *csv.Writer }

func newSheet(w http.ResponseWriter, name string, headings ...string) sheet {
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
	_, _ = io.WriteString(w, "\ufeff") // Excel needs the mark to read UTF-8
	out := sheet{csv.NewWriter(w)}
	out.row(headings...)
	return out
}

func (s sheet) row(cells ...string) {
	for i, cell := range cells {
		if strings.IndexAny(cell, "=+-@\t\r") == 0 { // a spreadsheet would run it
			cells[i] = "'" + cell
		}
	}
	_ = s.Write(cells)
}

func timeCell(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339)
}
