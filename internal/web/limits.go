package web

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"
)

const (
	maxHeaders = 32 << 10 // bytes; other programs on the host add their cookies

	headerPatience  = 10 * time.Second // for the TLS handshake, and again for the headers
	requestPatience = 30 * time.Second
	replyPatience   = 10 * time.Minute // a long clip over a slow link; live streams set their own
	idlePatience    = 2 * time.Minute

	// A browser on the fallback takes a connection for each camera.
	maxConnections     = 1024
	maxConnectionsEach = 256
)

// NewHTTPServer returns a server that drops slow clients.
func NewHTTPServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler: handler, MaxHeaderBytes: maxHeaders,
		ReadHeaderTimeout: headerPatience, ReadTimeout: requestPatience, WriteTimeout: replyPatience, IdleTimeout: idlePatience,
	}
}

// Limit refuses connections past the limits at once: with a 503, unless they would speak TLS.
// This machine has an allowance of its own, so the network cannot starve the watchdog or a local proxy.
func Limit(listener net.Listener, encrypted bool) net.Listener {
	return &limited{Listener: listener, encrypted: encrypted, open: map[netip.Addr]int{}}
}

type limited struct {
	net.Listener
	encrypted bool

	mu     sync.Mutex
	open   map[netip.Addr]int // this machine's are under the zero address
	remote int
}

func (l *limited) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		from := parseAddress(conn.RemoteAddr().String())
		if from.IsLoopback() || from == parseAddress(conn.LocalAddr().String()) {
			from = netip.Addr{}
		}
		if l.count(from, 1) {
			return &counted{conn, sync.OnceFunc(func() { l.count(from, -1) })}, nil
		}
		if !l.encrypted {
			replyRaw(conn, http.StatusServiceUnavailable, nil, fmt.Sprintf("too many connections: the limit is %d, and %d from one address", maxConnections, maxConnectionsEach))
		}
		_ = conn.Close()
	}
}

// count adds or removes a connection, and reports false if there is no room for it.
func (l *limited) count(from netip.Addr, change int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch n := l.open[from] + change; {
	case !from.IsValid() && n > maxConnections, from.IsValid() && (n > maxConnectionsEach || l.remote+change > maxConnections):
		return false
	case n == 0:
		delete(l.open, from)
	default:
		l.open[from] = n
	}
	if from.IsValid() {
		l.remote += change
	}
	return true
}

type counted struct {
	net.Conn
	release func()
}

func (c *counted) Close() error {
	c.release()
	return c.Conn.Close()
}

// CloseWrite lets the server's refusal of a large body arrive before the connection is reset.
func (c *counted) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}
