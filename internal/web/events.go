package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"time"

	"watchd/internal/alerting/store"
)

const (
	// byPage is how an event records that the page or the API acted on it.
	byPage = "the page"
	// pingEvery keeps proxies from closing a quiet stream of events.
	pingEvery = 20 * time.Second
)

func (s *Server) eventRoutes(mux *router) {
	mux.View("GET /api/events", s.withFilter(s.listEvents))
	mux.View("GET /api/events.csv", s.withFilter(s.exportEvents))
	mux.View("GET /api/events/live", s.pushEvents)
	mux.View("GET /api/events/filters", func(w http.ResponseWriter, _ *http.Request) {
		choices, err := s.Alerts.Choices()
		replyOr(w, choices, err)
	})
	mux.View("GET /api/events/{event}", s.changeEvent(func(int64) error { return nil }))
	mux.HandleFunc("POST /api/events/{event}/acknowledge", s.changeEvent(func(id int64) error { return s.Alerts.Acknowledge(id, byPage) }))
	mux.HandleFunc("POST /api/events/{event}/close", s.changeEvent(func(id int64) error { return s.Alerts.CloseEvent(id, byPage) }))
	mux.HandleFunc("PUT /api/events/{event}/verdict", func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Verdict *string }
		switch {
		case !readJSON(w, r, &body):
		case body.Verdict == nil || !isVerdict(*body.Verdict):
			fail(w, http.StatusBadRequest, `"verdict" must be "right", "wrong" or ""`)
		default:
			s.changeEvent(func(id int64) error { return s.Alerts.Mark(id, *body.Verdict) })(w, r)
		}
	})
	mux.View("GET /api/events/{event}/snapshot", s.eventFile(store.Snapshot, "image/jpeg"))
	mux.View("GET /api/events/{event}/clip", s.eventFile(store.Clip, "video/mp4"))
	mux.View("GET /api/events/{event}/boxes", s.eventFile(store.Boxes, "application/json"))
}

// eventID returns the route's {event}, or an id that no event has.
func eventID(r *http.Request) int64 {
	id, _ := strconv.ParseInt(r.PathValue("event"), 10, 64)
	return id
}

// replyOr sends a body, unless getting it from the store has failed.
func replyOr(w http.ResponseWriter, body any, err error) {
	switch {
	case errors.Is(err, store.ErrNoEvent):
		fail(w, http.StatusNotFound, err.Error())
	case err != nil:
		fail(w, http.StatusInternalServerError, "reading the events: "+err.Error())
	default:
		reply(w, http.StatusOK, body)
	}
}

// readJSON reports false once it has refused the request.
func readJSON(w http.ResponseWriter, r *http.Request, into any) bool {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		fail(w, http.StatusRequestEntityTooLarge, tooLarge)
	} else if err != nil {
		fail(w, http.StatusBadRequest, "reading the request: "+err.Error())
	}
	return err == nil
}

// changeEvent replies with the event as it is after a change.
func (s *Server) changeEvent(change func(id int64) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var event store.Event
		err := change(eventID(r))
		if err == nil {
			event, err = s.Alerts.Event(eventID(r))
		}
		replyOr(w, event, err)
	}
}

func (s *Server) listEvents(w http.ResponseWriter, r *http.Request, filter store.Filter) {
	limit := filter.Limit
	filter.Limit++ // to learn whether more follow
	events, err := s.Alerts.Events(filter)
	if len(events) > limit {
		events = events[:limit]
		next := r.URL.Query()
		next.Set("before", events[limit-1].Cursor().String())
		w.Header().Set("Link", fmt.Sprintf(`<events?%s>; rel="next"`, next.Encode()))
	}
	replyOr(w, events, err)
}

func (s *Server) eventFile(kind store.Kind, contentType string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		path, exists := s.Alerts.File(r.Context(), eventID(r), kind)
		file, err := os.Open(path)
		if err == nil {
			defer file.Close()
		}
		if err != nil || !exists {
			fail(w, http.StatusNotFound, "there is no such file; old ones are deleted to make room")
			return
		}
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Content-Disposition", fmt.Sprintf(`inline; filename="event-%d%s"`, eventID(r), kind))
		http.ServeContent(w, r, "", time.Time{}, file)
	}
}

// pushEvents sends server-sent events. A client that reconnects reads the list again for what it missed.
func (s *Server) pushEvents(w http.ResponseWriter, r *http.Request) {
	events, stop, err := s.Alerts.Subscribe()
	if err != nil {
		fail(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	defer stop()
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // for nginx
	control, pings := http.NewResponseController(w), time.Tick(pingEvery)
	for message := "retry: 1000"; ; {
		_ = control.SetWriteDeadline(time.Now().Add(socketPatience)) // without one, a stalled client is dropped later
		if _, err := fmt.Fprint(w, message, "\n\n"); err != nil || control.Flush() != nil {
			return
		}
		_ = control.SetWriteDeadline(time.Time{}) // HTTP/2 would end the stream at the deadline, even while it is quiet
		select {
		case <-r.Context().Done():
			return
		case <-pings:
			message = ": ping"
		case event, subscribed := <-events:
			text, err := json.Marshal(event)
			if !subscribed || err != nil {
				return
			}
			message = "data: " + string(text)
		}
	}
}
