package capture_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"watchd/capture"
	"watchd/internal/testing/testcam"
)

var quiet = log.New(io.Discard, "", 0)

// mjpeg sends the test pictures at /stream, in the dialect that the query names, and then nothing.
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
			length, end := fmt.Sprintf("Content-Length: %d\r\n", len(p.Data)), "\r\n"
			switch r.URL.RawQuery {
			case "unsized":
				length = ""
			case "tight":
				end = ""
			}
			_, _ = fmt.Fprintf(w, "--frame\r\nContent-Type: image/jpeg\r\n%s\r\n%s%s", length, p.Data, end)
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
	// Without a length, only the next boundary ends a picture.
	for dialect, pictures := range map[string]int{"usual": 5, "tight": 5, "unsized": 3} {
		t.Run(dialect, func(t *testing.T) {
			t.Parallel()
			w := watchSource(t, capture.Source{URL: web(t, nil).URL + "/stream?" + dialect}, 500*time.Millisecond)
			for n := range pictures {
				if f := w.frame(); testcam.Number(f) != n || f.Damaged || !w.last.Key {
					t.Fatalf("frame %d shows picture %d", n, testcam.Number(f))
				}
			}
			wantError(t, next(t, w.failures).err, "stopped sending video")
		})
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
