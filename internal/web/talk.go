package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"watchd/capture"
	"watchd/internal/config"
)

const (
	// longestTalk ends the talk of a button that has stuck.
	longestTalk = 5 * time.Minute
	// mostTalkAhead is how far sound may come ahead of the pace of speech, as after a stall. More is dropped, so that the delay does not last.
	mostTalkAhead = 300 * time.Millisecond
)

func (s *Server) talkRoutes(mux *router) {
	mux.Care("GET /api/cameras/{camera}/talk", func(w http.ResponseWriter, r *http.Request) {
		camera := s.cameraSettings(w, r)
		if camera == nil {
			return
		}
		if !camera.Audio {
			fail(w, http.StatusConflict, `talking needs "audio: true" on the camera`)
			return
		}
		conn, err := websocket.Accept(w, r, nil) // refuses another site's page
		if err != nil {
			return // Accept has replied
		}
		defer func() { _ = conn.CloseNow() }()
		ctx, cancel := context.WithTimeout(r.Context(), longestTalk)
		defer cancel()
		if err := s.talk(ctx, conn, r, camera); err != nil {
			_ = conn.Close(websocket.StatusTryAgainLater, err.Error()) // the client may have gone
		}
	})
}

// talk plays what comes from a socket at a camera. Its errors are for whoever talks, and must fit in the 123 bytes of a closing message.
func (s *Server) talk(ctx context.Context, conn *websocket.Conn, r *http.Request, camera *config.Camera) error {
	if _, busy := s.talkers.LoadOrStore(camera.ID, nil); busy {
		return errors.New("someone else is talking through this camera")
	}
	defer s.talkers.Delete(camera.ID)
	log := s.Log.Named(camera.Name)
	speaker, err := capture.OpenSpeaker(ctx, camera.Capture())
	if err != nil {
		log.Warn("cannot talk: " + err.Error())
		if errors.Is(err, capture.ErrNoSpeaker) {
			return fmt.Errorf("the camera %w", capture.ErrNoSpeaker)
		}
		return errors.New("the camera's speaker cannot be reached; the log says why")
	}
	defer speaker.Close()
	s.record(r, "talked", "through "+camera.Name, "")
	if err := (socket{conn}).WriteText(ctx, []byte(`{"type":"ready"}`)); err != nil {
		return nil // nobody is left to tell
	}
	for playsUntil := time.Now(); ; {
		kind, samples, err := conn.Read(ctx)
		now := time.Now()
		switch {
		case err != nil:
			return nil // letting go of the button ends it so
		case kind != websocket.MessageBinary || len(samples)%2 != 0:
			return errors.New("send binary messages of 16-bit samples")
		case playsUntil.Sub(now) > mostTalkAhead:
			continue
		case playsUntil.Before(now):
			playsUntil = now
		}
		playsUntil = playsUntil.Add(time.Duration(len(samples)/2) * time.Second / capture.SpeakerRate)
		if _, err := speaker.Write(samples); err != nil {
			log.Warn("cannot talk: " + err.Error())
			return errors.New("the camera has hung up")
		}
	}
}
