package web

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"watchd/internal/alerting/store"
	"watchd/internal/config"
	"watchd/internal/recording"
)

const (
	// The longest ranges that are answered from memory.
	longestTimeline, longestBoxes = 8 * 24 * time.Hour, 10 * time.Minute
	// The sizes of a picture's longer side, in pixels.
	leastSide, usualSide, mostSide = 16, 320, 1920
	// mostEvents bounds the files that one export of clips looks through before it begins.
	mostEvents = 1000
)

func (s *Server) recordingRoutes(mux *router) {
	const path = "GET /api/cameras/{camera}/recording"
	mux.View(path, s.withFootage(s.exportRecording))
	mux.View(path+"/timeline", s.withFootage(func(w http.ResponseWriter, q *footageQuery) error {
		from, to := q.span(longestTimeline)
		if q.err != nil {
			return q.err
		}
		timeline, err := s.Recordings.Timeline(q.camera.ID, from, to)
		if err == nil {
			reply(w, http.StatusOK, map[string]any{
				"from": from, "to": to, "record": cmp.Or(q.camera.Record, config.RecordEvents), "spans": timeline.Spans, "marks": timeline.Marks,
			})
		}
		return err
	}))
	mux.View(path+"/next", s.withFootage(func(w http.ResponseWriter, q *footageQuery) error {
		after := q.time("after")
		if q.err != nil {
			return q.err
		}
		next, err := s.Recordings.Next(q.camera.ID, after, q.FormValue("action"))
		if err == nil {
			reply(w, http.StatusOK, map[string]time.Time{"time": next})
		}
		return err
	}))
	mux.View(path+"/boxes", s.withFootage(func(w http.ResponseWriter, q *footageQuery) error {
		from, to := q.span(longestBoxes)
		if q.err != nil {
			return q.err
		}
		frames, err := s.Recordings.Boxes(q.camera.ID, from, to)
		if err == nil {
			reply(w, http.StatusOK, map[string]any{"frames": frames})
		}
		return err
	}))
	mux.View(path+"/picture", s.withFootage(func(w http.ResponseWriter, q *footageQuery) error {
		at := q.time("at")
		side, err := strconv.Atoi(cmp.Or(q.FormValue("size"), strconv.Itoa(usualSide)))
		if err != nil || side < leastSide || side > mostSide {
			q.err = fmt.Errorf("size: expected a number of pixels from %d to %d", leastSide, mostSide)
		}
		if q.err != nil {
			return q.err
		}
		picture, err := s.Recordings.Picture(q.Context(), q.camera.ID, at, side)
		if err == nil {
			w.Header().Set("Content-Type", "image/jpeg")
			_, _ = w.Write(picture) // the client has gone
		}
		return err
	}))
}

// footageQuery is a request about one camera's recordings. It remembers the first thing that is wrong with it.
type footageQuery struct {
	*http.Request
	camera   *config.Camera
	location *time.Location
	err      error
}

func (q *footageQuery) time(key string) time.Time {
	// An offset's plus arrives as a space unless it was escaped.
	t, err := config.ParseTime(strings.ReplaceAll(q.FormValue(key), " ", "+"), q.location)
	if err != nil && q.err == nil {
		q.err = fmt.Errorf("%s: %w", key, err)
	}
	return t
}

// span reads from and to. A longest of 0 allows any length.
func (q *footageQuery) span(longest time.Duration) (from, to time.Time) {
	switch from, to = q.time("from"), q.time("to"); {
	case q.err != nil:
	case !to.After(from):
		q.err = errors.New("to must be later than from")
	case longest > 0 && to.Sub(from) > longest:
		q.err = fmt.Errorf("from and to may be at most %.0f minutes apart", longest.Minutes())
	}
	return from, to
}

// cameraSettings returns those of the camera that the route's {camera} names, or nil once it has refused the request.
func (s *Server) cameraSettings(w http.ResponseWriter, r *http.Request) *config.Camera {
	cameras, name := s.Config().Cameras, r.PathValue("camera")
	if i := slices.IndexFunc(cameras, func(c config.Camera) bool { return c.Name == name }); i >= 0 {
		return &cameras[i]
	}
	failNoCamera(w, name)
	return nil
}

// withFootage words the errors of a route that has not replied itself.
func (s *Server) withFootage(serve func(http.ResponseWriter, *footageQuery) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		q := &footageQuery{Request: r, camera: s.cameraSettings(w, r), location: s.Alerts.Location()}
		if q.camera == nil {
			return
		}
		switch err := serve(w, q); {
		case q.err != nil:
			fail(w, http.StatusBadRequest, q.err.Error())
		case err == nil:
		case errors.Is(err, recording.ErrNothing) && !q.camera.Records():
			fail(w, http.StatusNotFound, err.Error()+`; this camera keeps only the clips of events, until it has "record: people" or "record: always"`)
		case errors.Is(err, recording.ErrNothing):
			fail(w, http.StatusNotFound, err.Error())
		case errors.Is(err, recording.ErrBusy), isAdmin(r):
			fail(w, http.StatusServiceUnavailable, err.Error())
		default: // the cause may name a path
			fail(w, http.StatusServiceUnavailable, recording.ErrUnavailable.Error())
		}
	}
}

func (s *Server) exportRecording(w http.ResponseWriter, q *footageQuery) error {
	from, to := q.span(0)
	if q.err != nil {
		return q.err
	}
	begun := false
	asked := recording.Export{
		Camera: q.camera.ID, From: from, To: to, Original: q.FormValue("original") == "true",
		Begin: func(start time.Time, contentType string) io.Writer {
			begun = true
			// The page asks anew at each jump, so the log takes all of one viewing together.
			about := fmt.Sprintf("from %s to %s", from.Format(time.DateTime), to.Format(time.DateTime))
			if q.FormValue("play") == "true" {
				about = "of " + strings.Join(slices.Compact([]string{from.Format(time.DateOnly), to.Format(time.DateOnly)}), " to ")
			}
			s.recordDownload(q.Request, q.camera.Name+"'s recording "+about)
			name := q.camera.Name + start.Format(" 2006-01-02 15.04.05") + ".mp4"
			w.Header().Set("Content-Type", "video/mp4")
			w.Header().Set("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": name}))
			w.Header().Set("Recording-Start", start.Format(time.RFC3339Nano))
			w.Header().Set("Recording-Type", contentType)
			w.Header().Set("X-Accel-Buffering", "no") // for nginx
			return patientWriter{w}
		},
	}
	err := s.Recordings.Export(q.Context(), asked)
	if errors.Is(err, recording.ErrNothing) {
		err = s.exportClips(w, q, asked)
	}
	if err != nil && begun {
		panic(http.ErrAbortHandler) // so that the client does not take a part for the whole
	}
	return err
}

// exportClips sends the clips that overlap a range: one as it is, and several joined.
func (s *Server) exportClips(w http.ResponseWriter, q *footageQuery, asked recording.Export) error {
	before, after := s.Config().Events.Clip()
	events, err := s.Alerts.Events(store.Filter{Cameras: []string{q.camera.Name}, Since: asked.From.Add(-after), Until: asked.To.Add(before), Limit: mostEvents + 1})
	if err != nil {
		return err
	}
	if len(events) > mostEvents {
		q.err = fmt.Errorf("the clips of at most %d events are joined; choose a shorter range", mostEvents)
		return nil
	}
	if events = slices.DeleteFunc(events, func(e store.Event) bool { return !e.Clip && !e.Recording }); len(events) == 1 {
		q.SetPathValue("event", strconv.FormatInt(events[0].ID, 10))
		s.eventFile(store.Clip, "video/mp4")(w, q.Request)
		return nil
	}
	var clips []recording.Clip
	for _, e := range events {
		path, _ := s.Alerts.File(q.Context(), e.ID, store.Clip) // Join leaves out one that has gone
		boxes, _ := s.Alerts.File(q.Context(), e.ID, store.Boxes)
		clips = append(clips, recording.Clip{Path: path, Start: e.Time.Add(-leadOf(boxes, before))})
	}
	return s.Recordings.Join(q.Context(), asked, clips)
}

// leadOf returns how far into its clip an event is, by the clip's file of tracks, or else the usual time.
func leadOf(boxes string, usual time.Duration) time.Duration {
	var clip struct {
		Event float64 `json:"event_t"`
	}
	if data, err := os.ReadFile(boxes); err != nil || json.Unmarshal(data, &clip) != nil {
		return usual
	}
	return time.Duration(clip.Event * float64(time.Second))
}

// patientWriter lets a reply take as long as it keeps moving.
type patientWriter struct{ http.ResponseWriter }

func (w patientWriter) Write(data []byte) (int, error) {
	control := http.NewResponseController(w.ResponseWriter)
	_ = control.SetWriteDeadline(time.Now().Add(replyPatience)) // without one, the server's own holds
	n, err := w.ResponseWriter.Write(data)
	return n, cmp.Or(err, control.Flush())
}
