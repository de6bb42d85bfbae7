package capture_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"watchd/capture"
	"watchd/internal/testing/testcam"
)

var quiet = log.New(io.Discard, "", 0)

// mjpeg sends the test pictures at /stream, and then nothing.
func mjpeg(t *testing.T, login *testcam.Login) http.Handler {
	pictures := testcam.Generate(t, capture.MJPEG, 5, width, height)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case login != nil && !login.Accepts(r.Method, r.RequestURI, r.Header.Get("Authorization")):
			w.Header()["Www-Authenticate"] = login.Challenges
			w.WriteHeader(http.StatusUnauthorized)
			return
		case r.URL.Path == "/still":
			_, _ = w.Write(pictures[0].Data)
			return
		case r.URL.Path == "/":
			_, _ = io.WriteString(w, "<html>Sign in</html>")
			return
		case r.URL.Path != "/stream":
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=--frame")
		for _, p := range pictures {
			_, _ = fmt.Fprintf(w, "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n", len(p.Data), p.Data)
			w.(http.Flusher).Flush()
		}
		<-r.Context().Done()
	})
}

func web(t *testing.T, login *testcam.Login) *httptest.Server {
	server := httptest.NewServer(mjpeg(t, login))
	t.Cleanup(server.Close)
	return server
}

func TestMJPEGOverHTTPPlaysAndIsWatchedForStalls(t *testing.T) {
	t.Parallel()
	w := watchSource(t, capture.Source{URL: web(t, nil).URL + "/stream"}, 500*time.Millisecond)
	w.wantPictures(0, 5)
	wantError(t, next(t, w.failures).err, "stopped sending video")
}

func (w *receiver) wantPictures(from, to int) {
	w.t.Helper()
	for n := from; n < to; n++ {
		if f := w.frame(); testcam.Number(f) != n || f.Damaged || !w.last.Key {
			w.t.Fatalf("frame %d shows picture %d, damaged: %v", n, testcam.Number(f), f.Damaged)
		}
	}
}

func TestMJPEGPlaysHoweverItsPartsAreWritten(t *testing.T) {
	t.Parallel()
	pictures := testcam.Generate(t, capture.MJPEG, 5, width, height)
	const usual = "HTTP/1.1 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=frame\r\n"
	// In a part, @ stands for what lies between the picture's first marker and its last, and # for its length.
	for name, c := range map[string]struct{ head, part string }{
		"boundary last":    {usual, "Content-Type: image/jpeg\r\nContent-Length: #\r\n\r\n\xff\xd8@\xff\xd9\r\n--frame\r\n"},
		"another boundary": {usual, "other\nContent-type:image/jpg\n\n\xff\xd8@\xff\xd9"},
		"no part headers":  {usual, "--frame\r\n\r\n\xff\xd8@\xff\xd9\r\n"},
		"a wrong length":   {usual, "--frame\r\nContent-Length: 9#\r\n\r\n\xff\xd8@\xff\xd9\x00\xff\r\n"},
		"no end marker":    {usual, "--frame\r\n\r\n\xff\xd8@\r\n"},
		"a thumbnail":      {usual, "--frame\r\n\r\n\xff\xd8\xff\xe1\x00\x06\xff\xd8\xff\xd9@\xff\xd9\r\n"},
		"a sloppy head":    {usual + "Content-Length: 0\nno cache\nPragma : no-cache\n", "--frame\r\n\r\n\xff\xd8@\xff\xd9\r\n"},
		"no parts":         {"HTTP/1.0 200 OK\r\nContent-Type: video/x-motion-jpeg\r\n", "\xff\xd8@\xff\xd9"},
	} {
		t.Run(name, func(t *testing.T) {
			reply := c.head + "\r\n"
			for _, p := range pictures {
				reply += strings.NewReplacer("@", string(p.Data[2:len(p.Data)-2]), "#", strconv.Itoa(len(p.Data))).Replace(c.part)
			}
			w := receive(t, "http://"+stranger(t, reply))
			if !strings.HasPrefix(c.head, usual) { // the first might have been a snapshot
				w.wantPictures(1, 4)
			} else {
				w.wantPictures(0, 4)
			}
		})
	}
}

func TestAShortPathDoesNotGarbleTheCause(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"/flv", "/video", "/x-flv", "/live?flv"} {
		_, err := check(t, capture.Source{
			URL: "http://" + stranger(t, "HTTP/1.1 200 OK\r\nContent-Type: video/x-flv\r\n\r\n") + path, Username: "admin", Password: "x",
		})
		wantError(t, err, `sends "video/x-flv" at that path`)
	}
}

func TestWebAddressesThatAreNotStreamsAreNamed(t *testing.T) {
	t.Parallel()
	server := web(t, nil)
	for path, want := range map[string]string{"/still": "a single picture", "/": `"text/html"`, "/other": "no stream at that path"} {
		_, err := check(t, capture.Source{URL: server.URL + path})
		wantError(t, err, want)
	}
}
