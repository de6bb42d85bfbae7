package web

import (
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"path"
	"strconv"

	"watchd/internal/alerting/store"
	"watchd/internal/live/learning"
)

func (s *Server) learningRoutes(mux *router) {
	mux.HandleFunc("GET /api/learning", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, s.Learning.Statuses())
	})
	mux.HandleFunc("GET /api/cameras/{camera}/model", s.exportModel)
	mux.HandleFunc("POST /api/cameras/{camera}/model/freeze", s.changeModel(func(r *http.Request, c *learning.Camera) error {
		var body struct{ Frozen *bool }
		if json.NewDecoder(r.Body).Decode(&body) != nil || body.Frozen == nil {
			return badBodyError(`{"frozen": true}`)
		}
		return c.Freeze(*body.Frozen)
	}))
	mux.HandleFunc("POST /api/cameras/{camera}/model/rollback", s.changeModel(func(r *http.Request, c *learning.Camera) error {
		var body struct{ Version int }
		if json.NewDecoder(r.Body).Decode(&body) != nil || body.Version == 0 {
			return badBodyError(`{"version": 3}`)
		}
		return c.RollBack(body.Version)
	}))
	mux.HandleFunc("POST /api/cameras/{camera}/model/reset", s.changeModel(func(r *http.Request, c *learning.Camera) error {
		return c.Reset(r.Context())
	}))

	mux.HandleFunc("POST /api/cameras/{camera}/takes", creates(s.recordTake))
	mux.HandleFunc("GET /api/cameras/{camera}/takes", func(w http.ResponseWriter, r *http.Request) {
		if c, err := s.Learning.Camera(r.PathValue("camera")); err != nil {
			failNoCamera(w, r.PathValue("camera"))
		} else {
			reply(w, http.StatusOK, c.Takes())
		}
	})
	mux.HandleFunc("POST /api/lessons", creates(s.teach))
	mux.HandleFunc("POST /api/events/{event}/mark", creates(s.mark))
	mux.HandleFunc("GET /api/lessons", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, s.Learning.Lessons())
	})
	mux.HandleFunc("DELETE /api/lessons/{lesson}", s.undoLesson)
}

// badBodyError is an example of the JSON that a request should have held.
type badBodyError string

func (b badBodyError) Error() string { return "send JSON such as " + string(b) }
func (badBodyError) Unwrap() error   { return learning.ErrInvalid }

func failLearning(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	switch {
	case errors.Is(err, learning.ErrInvalid):
		status = http.StatusBadRequest
	case errors.Is(err, learning.ErrNotFound), errors.Is(err, store.ErrNoEvent):
		status = http.StatusNotFound
	case errors.Is(err, learning.ErrRefused):
		status = http.StatusConflict
	}
	fail(w, status, err.Error())
}

// changeModel replies with the camera's learning after a change.
func (s *Server) changeModel(change func(*http.Request, *learning.Camera) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c, err := s.Learning.Camera(r.PathValue("camera"))
		if err == nil {
			err = change(r, c)
		}
		if err != nil {
			failLearning(w, err)
			return
		}
		s.record(r, "changed", "the model of "+r.PathValue("camera"), path.Base(r.URL.Path))
		reply(w, http.StatusOK, c.Status())
	}
}

func creates[T any](create func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if made, err := create(r); err != nil {
			failLearning(w, err)
		} else {
			reply(w, http.StatusCreated, made)
		}
	}
}

func (s *Server) exportModel(w http.ResponseWriter, r *http.Request) {
	var data []byte
	c, err := s.Learning.Camera(r.PathValue("camera"))
	if err == nil {
		data, err = c.Model().Encode()
	}
	if err != nil {
		failLearning(w, err)
		return
	}
	s.recordDownload(r, "the model of "+r.PathValue("camera"))
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": r.PathValue("camera") + ".model"}))
	_, _ = w.Write(data) // the client has gone
}

func (s *Server) recordTake(r *http.Request) (learning.Take, error) {
	var body struct{ Seconds float64 }
	if json.NewDecoder(r.Body).Decode(&body) != nil {
		return learning.Take{}, badBodyError(`{"seconds": 3}`)
	}
	c, err := s.Learning.Camera(r.PathValue("camera"))
	if err != nil {
		return learning.Take{}, err
	}
	return c.Record(r.Context(), body.Seconds)
}

func (s *Server) teach(r *http.Request) (learning.Lesson, error) {
	var body struct {
		Camera, Action string
		Takes          []int
	}
	if json.NewDecoder(r.Body).Decode(&body) != nil {
		return learning.Lesson{}, badBodyError(`{"camera": "hall", "action": "kick", "takes": [1, 2, 3]}`)
	}
	c, err := s.Learning.Camera(body.Camera)
	if err != nil {
		return learning.Lesson{}, err
	}
	lesson, err := c.Teach(r.Context(), body.Action, body.Takes)
	if err == nil {
		s.record(r, "taught", "the model of "+body.Camera, body.Action)
	}
	return lesson, err
}

func (s *Server) mark(r *http.Request) (learning.Lesson, error) {
	var body struct{ Right *bool }
	if json.NewDecoder(r.Body).Decode(&body) != nil || body.Right == nil {
		return learning.Lesson{}, badBodyError(`{"right": false}`)
	}
	verdict := "wrong"
	if *body.Right {
		verdict = "right"
	}
	// The verdict stands even if nothing can be learned from it.
	if err := s.giveVerdict(r, eventID(r), verdict); err != nil {
		return learning.Lesson{}, err
	}
	return s.Learning.Mark(r.Context(), eventID(r), *body.Right)
}

func (s *Server) undoLesson(w http.ResponseWriter, r *http.Request) {
	id, err := strconv.ParseInt(r.PathValue("lesson"), 10, 64)
	if err != nil {
		fail(w, http.StatusNotFound, "a lesson's id is a number")
		return
	}
	undone, err := s.Learning.Undo(r.Context(), id)
	if err == nil {
		s.record(r, "undid", "lesson "+r.PathValue("lesson"), "")
	}
	if err == nil && undone.Event != 0 {
		err = s.giveVerdict(r, undone.Event, "")
	}
	if err != nil && !errors.Is(err, store.ErrNoEvent) { // a lesson outlives its event
		failLearning(w, err)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}
