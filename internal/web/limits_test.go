package web_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"watchd/internal/web"
)

// pipes is a listener in memory, whose clients may have any address.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return nil }
func (p pipes) Close() error   { close(p); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

type pipeFrom struct {
	net.Conn
	ip net.IP
}

func (p pipeFrom) RemoteAddr() net.Addr { return &net.TCPAddr{IP: p.ip} }

func (p pipes) dial(from net.IP, request string) net.Conn {
	client, server := net.Pipe()
	p <- pipeFrom{server, from}
	go func() { _, _ = io.WriteString(client, request) }()
	return client
}

func servePipes(t *testing.T) pipes {
	p, server := make(pipes), web.NewHTTPServer(newSite(t).handler)
	go func() { _ = server.Serve(web.Limit(p, false)) }()
	t.Cleanup(func() {
		require.NoError(t, server.Close())
		time.Sleep(time.Second) // the server lingers after a refusal
	})
	return p
}

func statusOn(t *testing.T, conn net.Conn) int {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	_, _ = conn.Close(), response.Body.Close()
	return response.StatusCode
}

func TestConnectionsAreLimitedAndThisMachineKeepsItsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := servePipes(t)
		health := func(from net.IP) int { return statusOn(t, p.dial(from, "GET /healthz HTTP/1.0\r\n\r\n")) }
		for host := range byte(4) {
			require.Equal(t, http.StatusOK, health(net.IPv4(192, 0, 2, host)))
			synctest.Wait()
			for range 256 {
				p.dial(net.IPv4(192, 0, 2, host), "GET")
			}
			require.Equal(t, http.StatusServiceUnavailable, health(net.IPv4(192, 0, 2, host)))
		}
		require.Equal(t, http.StatusServiceUnavailable, health(net.IPv4(192, 0, 2, 9)))
		require.Equal(t, http.StatusOK, health(net.IPv6loopback))
		time.Sleep(11 * time.Minute)
		require.Equal(t, http.StatusOK, health(net.IPv4(192, 0, 2, 0)), "those who neither send nor read have been dropped")
	})
}

func TestSlowAndLargeRequestsAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := servePipes(t)
		const post = "POST /api/tokens HTTP/1.1\r\nHost: box\r\nAuthorization: Bearer " + token + "\r\n"
		large := strings.Repeat(" ", 0x40001)
		for _, c := range []struct {
			request string
			status  int
			after   time.Duration
		}{
			{post + "Content-Length: 262145\r\n\r\n", http.StatusRequestEntityTooLarge, 0},
			{post + "Transfer-Encoding: chunked\r\n\r\n40001\r\n" + large + "\r\n0\r\n\r\n", http.StatusRequestEntityTooLarge, 0},
			{post + "Cookie: a" + large + "b\r\n\r\n", http.StatusRequestHeaderFieldsTooLarge, 0},
			{post + "Content-Length: 9\r\n\r\n{", http.StatusBadRequest, 30 * time.Second},
			{"POST /", http.StatusBadRequest, 10 * time.Second},
		} {
			began := time.Now()
			require.Equal(t, c.status, statusOn(t, p.dial(net.IPv6loopback, c.request)))
			require.Equal(t, c.after, time.Since(began))
		}
	})
}
