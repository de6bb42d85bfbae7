package testcam

import "net"

// rewiredListener passes all that its connections write through a function.
type rewiredListener struct {
	net.Listener
	wire func([]byte) []byte
}

func (l rewiredListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return rewiredConn{conn, l.wire}, err
}

type rewiredConn struct {
	net.Conn
	wire func([]byte) []byte
}

func (c rewiredConn) Write(message []byte) (int, error) {
	_, err := c.Conn.Write(c.wire(message))
	return len(message), err
}
