package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"watchd/internal/live/learning"
	"watchd/recognize"
)

// call sends a request, and returns the body of a reply with the wanted status.
func (d *daemon) call(method, path, body string, status int) []byte {
	d.Helper()
	request, err := http.NewRequestWithContext(d.Context(), method, d.url+path, strings.NewReader(body))
	require.NoError(d, err)
	request.Header.Set("Authorization", "Bearer "+d.token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(d, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	require.NoError(d, err)
	require.Equal(d, status, response.StatusCode, "%s %s: %.200s", method, path, reply)
	return reply
}

func TestALessonAndTheHistoryThroughTheAPI(t *testing.T) {
	t.Parallel()
	const post = http.MethodPost
	config := fmt.Sprintf("cameras:\n  hall: {source: %q, adapt: false}\n", shoot(t, 320, 180, "-c:v libx264 -preset ultrafast").path)
	d := start(t, config)
	d.await("hall", "a person", func(s status) bool { return s.Analyzed > 12 })

	var take learning.Take
	require.NoError(t, json.Unmarshal(d.call(post, "/api/cameras/hall/takes", `{"seconds": 3}`, http.StatusCreated), &take))
	var lesson learning.Lesson
	teach := fmt.Sprintf(`{"camera": "hall", "action": "Walk", "takes": [%d]}`, take.ID)
	require.NoError(t, json.Unmarshal(d.call(post, "/api/lessons", teach, http.StatusCreated), &lesson))
	require.Equal(t, "walk", lesson.Action)
	taught := d.call(http.MethodGet, "/api/cameras/hall/model", "", http.StatusOK)
	_, err := recognize.Decode(taught)
	require.NoError(t, err)

	d.call(post, "/api/cameras/hall/takes", `{"seconds": 600}`, http.StatusBadRequest)
	d.call(post, "/api/cameras/hall/model/freeze", `{}`, http.StatusBadRequest)
	d.call(post, "/api/cameras/attic/model/reset", "", http.StatusNotFound)
	d.call(post, "/api/cameras/hall/model/rollback", `{"version": 9}`, http.StatusNotFound)
	d.call(post, "/api/events/1/mark", `{"right": false}`, http.StatusNotFound)

	require.NoError(t, d.stop())
	d = start(t, config, "--state", d.state)
	require.Equal(t, taught, d.call(http.MethodGet, "/api/cameras/hall/model", "", http.StatusOK))
	d.call(post, "/api/cameras/hall/model/rollback", `{"version": 1}`, http.StatusOK)
	d.call(post, "/api/cameras/hall/model/freeze", `{"frozen": false}`, http.StatusOK)
	d.call(http.MethodDelete, fmt.Sprint("/api/lessons/", lesson.ID), "", http.StatusNoContent)
	require.JSONEq(t, "[]", string(d.call(http.MethodGet, "/api/lessons", "", http.StatusOK)))

	var cameras []learning.Status
	d.get("/api/learning", &cameras)
	var causes []string
	for _, v := range cameras[0].History {
		causes = append(causes, v.Cause)
	}
	require.Equal(t, []string{"start", "lesson", "rollback", "undo"}, causes)
}
