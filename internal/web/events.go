package web

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"time"

	"watchd/internal/alerting/alerts"
	"watchd/internal/alerting/store"
)

// pingEvery keeps proxies from closing a quiet stream of events.
const pingEvery = 20 * time.Second

func (s *Server) eventRoutes(mux *router) {
	mux.View("GET /api/events", s.withFilter(listPage("events", func(f store.Filter) ([]store.Event, error) { return s.Alerts.Events(f) })))
	mux.View("GET /api/events.csv", s.withFilter(s.exportEvents))
	mux.View("GET /api/events/live", s.pushEvents)
	mux.View("GET /api/events/filters", func(w http.ResponseWriter, _ *http.Request) {
		choices, err := s.Alerts.Choices()
		replyOr(w, choices, err)
	})
	mux.View("GET /api/events/{event}", s.changeEvent(func(int64, string) error { return nil }))
	mux.Care("POST /api/events/{event}/acknowledge", s.changeEvent(func(id int64, by string) error { return s.Alerts.Acknowledge(id, by) }))
	mux.Care("POST /api/events/{event}/close", s.changeEvent(func(id int64, by string) error { return s.Alerts.CloseEvent(id, by) }))
	mux.HandleFunc("PUT /api/events/{event}/verdict", func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Verdict *string }
		switch {
		case !readJSON(w, r, &body):
		case body.Verdict == nil || !isVerdict(*body.Verdict):
			fail(w, http.StatusBadRequest, `"verdict" must be "right", "wrong" or ""`)
		default:
			s.changeEvent(func(id int64, _ string) error { return s.giveVerdict(r, id, *body.Verdict) })(w, r)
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
	if err == nil {
		reply(w, http.StatusOK, body)
		return
	}
	status, reason := statusOf(err)
	fail(w, status, reason)
}

func statusOf(err error) (status int, reason string) {
	switch {
	case errors.Is(err, store.ErrNoEvent), errors.Is(err, store.ErrNoIncident):
		return http.StatusNotFound, err.Error()
	case errors.As(err, new(alerts.StateError)):
		return http.StatusConflict, err.Error()
	}
	return http.StatusInternalServerError, "reading the events: " + err.Error()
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
func (s *Server) changeEvent(change func(id int64, by string) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var event store.Event
		err := change(eventID(r), grantOf(r).Name)
		if err == nil {
			event, err = s.Alerts.Event(eventID(r))
		}
		replyOr(w, event, err)
	}
}

// listPage serves one page of a list that lies under /api, with a link to the next.
func listPage[T any, P interface {
	*T
	Cursor() store.Cursor
}](name string, list func(store.Filter) ([]T, error)) func(http.ResponseWriter, *http.Request, store.Filter) {
	return func(w http.ResponseWriter, r *http.Request, filter store.Filter) {
		limit := filter.Limit
		filter.Limit++ // to learn whether more follow
		items, err := list(filter)
		if len(items) > limit {
			items = items[:limit]
			next := r.URL.Query()
			next.Set("before", P(&items[limit-1]).Cursor().String())
			w.Header().Set("Link", fmt.Sprintf(`<%s?%s>; rel="next"`, name, next.Encode()))
		}
		replyOr(w, items, err)
	}
}

// giveVerdict marks an event, and logs who did. An empty verdict takes the mark back.
func (s *Server) giveVerdict(r *http.Request, id int64, verdict string) error {
	err := s.Alerts.Mark(id, verdict)
	if err == nil {
		s.record(r, "marked", alerts.EventName(id), cmp.Or(verdict, "mark taken back"))
	}
	return err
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
		if kind == store.Clip {
			s.recordDownload(r, "the clip of "+alerts.EventName(eventID(r)))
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
