package web

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type recordedConn struct {
	net.Conn
	in  io.Reader
	out bytes.Buffer
}

func (c *recordedConn) Read(into []byte) (int, error)  { return c.in.Read(into) }
func (c *recordedConn) Write(data []byte) (int, error) { return c.out.Write(data) }

func FuzzOnlyTLSPassesAndPlainHTTPIsSentToIt(f *testing.F) {
	f.Add("\x16\x03\x01")
	f.Add("POST /a%0d%0ab?c HTTP/1.1\r\nHost: box:8470\r\nContent-Length: 1\r\n\r\nx")
	f.Fuzz(func(t *testing.T, sent string) {
		conn := &recordedConn{in: strings.NewReader(sent)}
		passed, _ := io.ReadAll(&sniffed{Conn: conn})
		if strings.HasPrefix(sent, "\x16") {
			require.Equal(t, sent, string(passed))
			return
		}
		require.Empty(t, passed)
		if conn.out.Len() > 0 {
			response, err := http.ReadResponse(bufio.NewReader(&conn.out), nil)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			require.Equal(t, response.StatusCode == http.StatusTemporaryRedirect, strings.HasPrefix(response.Header.Get("Location"), "https://"))
		}
	})
}
