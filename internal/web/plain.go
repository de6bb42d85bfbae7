package web

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
)

// handshakeRecord is the first byte that a TLS client sends.
const handshakeRecord = 0x16

// RedirectPlain goes under a TLS server, and answers those who speak plain HTTP to it.
func RedirectPlain(listener net.Listener) net.Listener { return redirecting{listener} }

type redirecting struct{ net.Listener }

func (l redirecting) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &sniffed{Conn: conn}, nil
}

// sniffed looks at the first read, which the server makes under the handshake's deadline.
type sniffed struct {
	net.Conn
	encrypted bool
}

func (c *sniffed) Read(into []byte) (int, error) {
	n, err := c.Conn.Read(into)
	if c.encrypted = c.encrypted || n > 0 && into[0] == handshakeRecord; c.encrypted || n == 0 {
		return n, err
	}
	r, err := http.ReadRequest(bufio.NewReader(io.LimitReader(io.MultiReader(bytes.NewReader(into[:n]), c.Conn), maxHeaders+maxBody)))
	if err != nil {
		return 0, err
	}
	_, _ = io.Copy(io.Discard, r.Body) // closing with it unread would reset the connection
	secure := (&url.URL{Scheme: "https", Host: r.Host, Path: r.URL.Path, RawQuery: r.URL.RawQuery}).String()
	const advice = "this port speaks TLS: use https://, or set tls.enabled to false behind a proxy"
	// A program that followed a redirect would go on sending its token in the clear, and a proxy would loop.
	if r.Host == "" || r.Header.Get("Authorization") != "" || r.Header.Get("X-Forwarded-For") != "" {
		replyRaw(c.Conn, http.StatusBadRequest, nil, advice)
	} else {
		replyRaw(c.Conn, http.StatusTemporaryRedirect, []string{secure}, advice)
	}
	return 0, io.EOF
}

// replyRaw is fail for a connection that the server does not have. So small a reply never blocks.
func replyRaw(conn io.Writer, status int, location []string, reason string) {
	body, _ := json.Marshal(map[string]string{"error": reason}) // strings always can be
	var whole bytes.Buffer
	_ = (&http.Response{
		StatusCode: status, ProtoMajor: 1, ProtoMinor: 1, Close: true,
		Header: http.Header{"Content-Type": {"application/json"}, "Location": location},
		Body:   io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
	}).Write(&whole)
	_, _ = whole.WriteTo(conn) // the client has gone
}
