package web_test

import (
	"encoding/csv"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/alerting/report"
	"watchd/internal/alerting/store"
)

func TestFallsFromBeforeIncidentsAreAnsweredReportedAndLogged(t *testing.T) {
	night := time.Date(2026, 3, 9, 3, 10, 0, 0, time.Local)
	fall := func(id int64, at time.Time) store.Event {
		return store.Event{ID: id, Incident: id, Time: at, Camera: "hall", Action: "fall", Urgent: true, Open: true}
	}
	over, down, unanswered := fall(1, night), fall(2, night.Add(30*time.Second)), fall(3, time.Now())
	over.Open, over.Acknowledged, over.AcknowledgedBy, over.Ended, over.EndedBy = false, night.Add(40*time.Second), "the page", night.Add(3*time.Minute), "up"
	down.Action, down.Incident, down.Open, down.Ended, down.EndedBy = "down", 1, false, over.Ended, "up"
	a := newAlerting(t, over, down, unanswered)

	require.Contains(t, a.call(200, "GET /api/incidents?limit=1", "").Header().Get("Link"), "<incidents?before=")
	require.Contains(t, a.call(200, "GET /api/incidents/1", "").Body.String(), `"events":[1,2]`)
	a.call(409, "POST /api/incidents/3/hand-back", "")
	require.Contains(t, a.call(200, "POST /api/incidents/3/acknowledge", "").Body.String(), `"taken_by":"admin"`)
	require.Contains(t, a.call(200, "POST /api/incidents/3/hand-back", "").Body.String(), `"alarm":true`)
	a.call(409, "POST /api/incidents/3/close", `{"outcome":"not_a_fall"}`) // its camera is offline, and last saw them down
	require.Contains(t, a.call(200, "POST /api/incidents/3/close", `{"outcome":"not_a_fall","anyway":true}`).Body.String(), `"open":false`)
	a.call(200, "POST /api/incidents/1/notes", `{"note":"=1+1, \"sore\""}`)
	a.call(200, "POST /api/incidents/1/close", `{"outcome":"helped"}`)
	for line, body := range map[string]string{
		"POST /api/incidents/1/close": `{"outcome":"fine"}`, "POST /api/incidents/1/notes": `{"note":" "}`, "POST /api/incidents/3/notes": `{"note":"` + strings.Repeat("é", 2001) + `"}`,
		"GET /api/incidents?camera=hall": "", "GET /api/report?month=2026-13": "", "GET /api/log?open=true": "",
	} {
		a.call(400, line, body)
	}
	a.call(404, "GET /api/incidents/2", "")

	var month report.Month
	require.NoError(t, json.Unmarshal(a.call(200, "GET /api/report?month=2026-03", "").Body.Bytes(), &month))
	require.Equal(t, []report.Room{{Room: "hall", Falls: 1}}, month.Rooms)
	require.Equal(t, [24]int{3: 1}, month.Hours)
	require.Equal(t, map[string]int{"helped": 1}, month.Outcomes)
	require.Equal(t, []float64{40, 180, 180}, []float64{month.ToAnswer.Median, month.ToHelp.Median, month.OnFloor.Longest})
	require.Contains(t, a.call(200, "GET /api/report", "").Body.String(), `"falls":0,"not_falls":1`)
	a.call(200, "GET /api/report.csv?month=2026-03", "")
	rows, err := csv.NewReader(a.call(200, "GET /api/report.csv?month=2026-03", "").Body).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 2)
	require.Subset(t, rows[1], []string{"helped", "the page", "40", "180", "admin: =1+1, \"sore\"\nadmin: Helped"})

	a.call(200, "PUT /api/cameras/hall/zones", `{"masks":[{"name":"tv","points":[[0,0],[1,0],[1,0.5]]}]}`)
	a.call(200, "PUT /api/events/1/verdict", `{"verdict":"right"}`)
	var log []store.Entry
	require.NoError(t, json.Unmarshal(a.call(200, "GET /api/log", "").Body.Bytes(), &log))
	var done []string
	for _, entry := range log {
		require.Equal(t, "admin", entry.By)
		done = append(done, entry.What)
	}
	require.Equal(t, []string{"marked", "changed", "downloaded", "closed", "note", "closed", "handed_back", "acknowledged"}, done)
	require.Equal(t, "cameras.hall.masks.tv.points", log[1].Note)
	require.Equal(t, http.StatusMethodNotAllowed, a.ask("DELETE /api/log", "", bearer...).Code)
}
