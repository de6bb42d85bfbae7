package web

import (
	"errors"
	"io"
	"mime"
	"net/http"

	"watchd/internal/live/camera"
	"watchd/stream"
)

const sdpType = "application/sdp"

func (s *Server) liveRoutes(mux *router) {
	for endpoint, overlay := range map[string]stream.Overlay{"webrtc": stream.Beside, "whep": stream.BurnedIn} {
		path := "/api/cameras/{camera}/" + endpoint
		mux.View("POST "+path, s.withCamera(s.answer(endpoint, overlay)))
		mux.View("OPTIONS "+path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Accept-Post", sdpType)
			w.WriteHeader(http.StatusNoContent)
		})
		// Trickled candidates are not used, but some players stop if they are refused.
		mux.View("PATCH "+path+"/{session}", func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusNoContent)
		})
		mux.View("DELETE "+path+"/{session}", func(w http.ResponseWriter, r *http.Request) {
			if !s.WebRTC.Hangup(r.PathValue("session")) {
				fail(w, http.StatusNotFound, "there is no such session")
			}
		})
	}
	mux.View("GET /api/ice", s.serveICE)
	mux.View("GET /api/cameras/{camera}/mp4", s.withCamera(serveFallback))
}

// answer starts a WebRTC session in the manner of WHEP.
func (s *Server) answer(endpoint string, overlay stream.Overlay) func(http.ResponseWriter, *http.Request, *camera.Camera) {
	return func(w http.ResponseWriter, r *http.Request, c *camera.Camera) {
		if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != sdpType {
			fail(w, http.StatusUnsupportedMediaType, "send the offer as "+sdpType)
			return
		}
		offer, err := io.ReadAll(r.Body)
		if err != nil {
			fail(w, http.StatusRequestEntityTooLarge, "reading the offer: "+err.Error())
			return
		}
		id, answer, err := s.WebRTC.Answer(grantOf(r).Valid, c.Stream(), overlay, string(offer), s.reach())
		switch {
		case errors.Is(err, stream.ErrOffer):
			fail(w, http.StatusBadRequest, err.Error())
		case err != nil:
			fail(w, http.StatusServiceUnavailable, err.Error())
		default:
			w.Header().Set("Content-Type", sdpType)
			w.Header().Set("Location", endpoint+"/"+id)
			w.Header().Set("ETag", `"`+id+`"`)
			w.WriteHeader(http.StatusCreated)
			_, _ = io.WriteString(w, answer) // a session that nobody joins ends by itself
		}
	}
}
