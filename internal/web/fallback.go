package web

import (
	"context"
	"encoding/binary"
	"errors"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"watchd/internal/live/camera"
	"watchd/stream"
)

// socketPatience is how long a fallback viewer may take no data before it is dropped.
const socketPatience = 10 * time.Second

func serveFallback(w http.ResponseWriter, r *http.Request, c *camera.Camera) {
	serve := c.Stream().ServeMP4
	if r.FormValue("sound") == "true" {
		serve = c.Stream().ServeMP4AndSound
	}
	if r.FormValue("plain") == "true" {
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("X-Accel-Buffering", "no") // for nginx
		if err := serve(r.Context(), plainSocket{w}); errors.Is(err, stream.ErrFull) {
			fail(w, http.StatusServiceUnavailable, err.Error())
		}
		return
	}
	conn, err := websocket.Accept(w, r, nil) // refuses another site's page
	if err != nil {
		return // Accept has replied
	}
	if err := serve(conn.CloseRead(r.Context()), socket{conn}); errors.Is(err, stream.ErrFull) {
		_ = conn.Close(websocket.StatusTryAgainLater, err.Error())
	}
	_ = conn.CloseNow()
}

// plainSocket is an HTTP reply as a stream.Socket. Each message follows its WebSocket opcode and its length.
type plainSocket struct{ w http.ResponseWriter }

func (s plainSocket) WriteText(_ context.Context, message []byte) error {
	return s.write(websocket.MessageText, message)
}

func (s plainSocket) WriteBinary(_ context.Context, message []byte) error {
	return s.write(websocket.MessageBinary, message)
}

func (s plainSocket) write(kind websocket.MessageType, message []byte) error {
	control := http.NewResponseController(s.w)
	_ = control.SetWriteDeadline(time.Now().Add(socketPatience)) // without one, a stalled client is dropped later
	_, headerErr := s.w.Write(binary.BigEndian.AppendUint32([]byte{byte(kind)}, uint32(len(message))))
	_, err := s.w.Write(message)
	err = errors.Join(headerErr, err, control.Flush())
	_ = control.SetWriteDeadline(time.Time{}) // HTTP/2 would end the stream at the deadline, even while it is quiet
	return err
}

// socket is a WebSocket as a stream.Socket.
type socket struct{ conn *websocket.Conn }

func (s socket) WriteText(ctx context.Context, message []byte) error {
	return s.write(ctx, websocket.MessageText, message)
}

func (s socket) WriteBinary(ctx context.Context, message []byte) error {
	return s.write(ctx, websocket.MessageBinary, message)
}

func (s socket) write(ctx context.Context, kind websocket.MessageType, message []byte) error {
	ctx, cancel := context.WithTimeout(ctx, socketPatience)
	defer cancel()
	return s.conn.Write(ctx, kind, message)
}
