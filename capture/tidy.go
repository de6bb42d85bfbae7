package capture

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
)

const (
	// maxHeaders is more than any reply has. Past it, the library is left to refuse the rest.
	maxHeaders = 200
	// longestHeader, in bytes, is about what gortsplib takes. No header that watchd needs is so long.
	longestHeader = 2000
	// interleavedHeader is the size of what precedes each RTP packet on an RTSP connection: $, a channel and a length.
	interleavedHeader = 4
)

var (
	statusPattern = regexp.MustCompile(`^(RTSP|HTTP)/(\d\.\d)\s+(\d{3})\b[ \t]*([^\r\n]{0,200})`)
	headerPattern = regexp.MustCompile(`^([\w-]{1,100})[ \t]*:[ \t]*([^\x00-\x1f\x7f]*?)\s*$`)
)

// tidyConn rewrites the head of each reply into the standard's form, which the libraries insist on and
// cameras do not keep to: lines end in CR LF, and each header has a name, a colon and no stray space.
type tidyConn struct {
	net.Conn
	from    *bufio.Reader
	http    bool        // one reply comes, and all the rest is its body
	playing atomic.Bool // RTSP's PLAY has been sent

	head  bytes.Buffer // to be read first
	ahead int64        // how many bytes after that pass as they are
}

type dialer = func(ctx context.Context, network, address string) (net.Conn, error)

// tidily returns a dialer whose connections are tidied, as HTTP or else as RTSP.
func tidily(dial dialer, http bool) dialer {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &tidyConn{Conn: conn, from: bufio.NewReaderSize(conn, 16<<10), http: http}, nil
	}
}

func (c *tidyConn) Write(data []byte) (int, error) {
	if bytes.HasPrefix(data, []byte("PLAY ")) {
		c.playing.Store(true)
	}
	return c.Conn.Write(data)
}

func (c *tidyConn) Read(into []byte) (int, error) {
	for c.head.Len() == 0 && c.ahead == 0 {
		if err := c.next(); err != nil {
			return 0, err
		}
	}
	if c.head.Len() > 0 {
		return c.head.Read(into)
	}
	n, err := c.from.Read(into[:min(int64(len(into)), c.ahead)])
	c.ahead -= int64(n)
	return n, err
}

// next looks at what comes next, and sets head and ahead for it.
func (c *tidyConn) next() error {
	start, err := c.from.Peek(interleavedHeader)
	switch {
	case len(start) == 0:
		return err
	case c.http && string(start) == "HTTP", !c.http && string(start) == "RTSP":
		return c.readHead()
	case c.http:
		c.ahead = 1 << 62
	case start[0] == '$' && err == nil:
		size := interleavedHeader + int(binary.BigEndian.Uint16(start[2:]))
		if !c.playing.Load() { // some cameras start at SETUP, which gortsplib takes for a fault
			_, err = c.from.Discard(size)
			return err
		}
		c.ahead = int64(size)
	default:
		c.ahead = 1
	}
	return nil
}

func (c *tidyConn) readHead() error {
	line, err := c.from.ReadSlice('\n')
	status := statusPattern.FindStringSubmatch(string(line))
	if err != nil || status == nil {
		c.head.Write(line)
		return nil //nolint:nilerr // the library reads this line, and then meets the error itself
	}
	if !c.http {
		status[2] = "1.0"
	}
	var (
		head      = fmt.Sprintf("%s/%s %s %s\r\n", status[1], status[2], status[3], status[4])
		length    = int64(-1)
		multipart bool
	)
	for range maxHeaders {
		if line, err = c.from.ReadSlice('\n'); errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		} else if err != nil {
			return err
		} else if len(bytes.TrimSpace(line)) == 0 {
			break
		}
		switch header := headerPattern.FindStringSubmatch(string(line)); {
		case header == nil, len(line) > longestHeader:
		case strings.EqualFold(header[1], "Content-Length"):
			if size, err := strconv.ParseUint(header[2], 10, 62); err == nil {
				length = int64(size)
			}
		default:
			multipart = multipart || strings.EqualFold(header[1], "Content-Type") && strings.HasPrefix(strings.ToLower(header[2]), "multipart/")
			head += header[1] + ": " + header[2] + "\r\n"
		}
	}
	// A stream of pictures has no length, whatever it claims.
	if endless := c.http && multipart; length >= 0 && !endless {
		head += fmt.Sprintf("Content-Length: %d\r\n", length)
	}
	c.head.WriteString(head + "\r\n")
	if c.ahead = max(length, 0); c.http {
		c.ahead = 1 << 62
	}
	return nil
}
