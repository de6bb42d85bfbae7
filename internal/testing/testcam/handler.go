package testcam

import (
	"context"
	"sync"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
)

// path is where the camera has its stream.
const path = "/stream"

// handler answers a camera's RTSP requests.
type handler struct {
	*Camera
	stops sync.Map // from each playing session to its context.CancelFunc
}

func (h *handler) OnRequest(conn *gortsplib.ServerConn, request *base.Request) {
	conn.SetUserData(request)
}

func (h *handler) OnResponse(conn *gortsplib.ServerConn, response *base.Response) {
	if request, ok := conn.UserData().(*base.Request); ok && h.options.Reply != nil {
		h.options.Reply(request, response)
	}
}

func (h *handler) OnDescribe(c *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	response, stream := h.admit(c.Request, c.Path)
	return response, stream, nil
}

func (h *handler) OnSetup(c *gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	response, stream := h.admit(c.Request, c.Path)
	return response, stream, nil
}

func (h *handler) OnPlay(c *gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	response, stream := h.admit(c.Request, c.Path)
	if media := c.Session.Medias()[0]; stream != nil && media.IsBackChannel {
		c.Session.OnPacketRTP(media, media.Formats[0], h.hear)
	} else if stream != nil {
		ctx, stop := context.WithCancel(context.Background())
		h.stops.Store(c.Session, stop)
		h.plays.Add(1)
		medias := c.Session.Medias()
		h.sends.Go(func() { h.send(ctx, c.Session, medias) })
	}
	return response, nil
}

func (h *handler) OnSessionClose(c *gortsplib.ServerHandlerOnSessionCloseCtx) {
	if stop, ok := h.stops.LoadAndDelete(c.Session); ok {
		stop.(context.CancelFunc)()
	}
}

// OnStreamWriteError keeps gortsplib from printing.
func (h *handler) OnStreamWriteError(*gortsplib.ServerHandlerOnStreamWriteErrorCtx) {}

func (h *handler) admit(request *base.Request, asked string) (*base.Response, *gortsplib.ServerStream) {
	if login := h.options.Login; login != nil {
		var header string
		if values := request.Header["Authorization"]; len(values) > 0 {
			header = values[0]
		}
		if !login.Accepts(string(request.Method), request.URL.String(), header) {
			return &base.Response{StatusCode: base.StatusUnauthorized, Header: base.Header{"WWW-Authenticate": login.Challenges}}, nil
		}
	}
	if asked != path {
		return &base.Response{StatusCode: base.StatusNotFound}, nil
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return &base.Response{StatusCode: base.StatusOK}, h.stream
}
