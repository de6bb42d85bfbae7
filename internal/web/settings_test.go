package web_test

import (
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSettingsAreChangedByNameAndNeverFromAStaleCopy(t *testing.T) {
	a := newAlerting(t)
	a.cfg.Path = a.file
	on := func(header, version, line, body string) int {
		return a.ask(line, body, bearer[0], bearer[1], header, version).Code
	}
	version := a.call(200, "GET /api/settings", "").Header().Get("ETag")
	zones := a.call(200, "GET /api/cameras/hall/zones", "").Header().Get("ETag")

	const porch = `{"source": "rtsp://127.0.0.1:9/a", "username": "admin", "password": "canary"}`
	require.Equal(t, http.StatusOK, on("If-Match", version, "PUT /api/cameras/porch", porch))
	require.NotNil(t, a.Alerts.Camera("porch"))
	require.Equal(t, http.StatusPreconditionFailed, on("If-Match", version, "DELETE /api/cameras/porch", ""))
	require.Equal(t, http.StatusPreconditionFailed, on("If-None-Match", "*", "PUT /api/cameras/Porch", porch))
	text, err := os.ReadFile(a.file)
	require.NoError(t, err)
	require.NotContains(t, string(text)+a.call(200, "PATCH /api/settings", `{"time_zone": "Asia/Tokyo"}`).Body.String(), "canary")
	require.Equal(t, "Asia/Tokyo", a.Alerts.Location().String())
	require.Contains(t, a.ask("GET /api/log", "", bearer...).Body.String(), `"by":"admin","note":"cameras.porch.password, cameras.porch.source`)
	a.call(400, "PATCH /api/settings", `{"state_dir": "elsewhere"}`)
	a.call(400, "PUT /api/cameras/hall", `{"source": "b.mp4"}`)

	const bed = `{"zones": [{"name": "bed", "points": [[0,0],[1,0],[1,1]], "rest": true}]}`
	require.Equal(t, http.StatusOK, on("If-Match", zones, "PUT /api/cameras/hall/zones", bed))
	require.Equal(t, http.StatusPreconditionFailed, on("If-Match", zones, "PUT /api/cameras/hall/zones", `{"zones": []}`))

	require.Equal(t, http.StatusNoContent, a.ask("DELETE /api/cameras/porch", "", bearer...).Code)
	require.Equal(t, http.StatusNotFound, a.ask("DELETE /api/cameras/porch", "", bearer...).Code)
	require.Nil(t, a.Alerts.Camera("porch"))
}

func TestAnImportAddsWhatItCanAndRepeatsNoPassword(t *testing.T) {
	a := newAlerting(t)
	const streams = `{"text": "streams: {hall: 'rtsp://127.0.0.1:9/a', porch: 'rtsp://u:canary@127.0.0.1:9/b', shed: /a.mp4, yard: 'rtsp://u:${PASSWORD}@127.0.0.1:9/c'}"}`
	outcomes := a.call(200, "POST /api/setup/import", streams).Body.String()
	require.Regexp(t, `name is taken","name":"hall"},{"name":"porch"},.*can name a file","name":"shed".*VARIABLE.*"yard"`, outcomes)
	require.NotContains(t, outcomes, "canary")
	require.NotNil(t, a.Alerts.Camera("porch"))
	require.Contains(t, a.call(400, "POST /api/setup/check", `{"source": "`+a.file+`"}`).Body.String(), "can name a file")
}
