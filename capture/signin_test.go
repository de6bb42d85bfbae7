package capture_test

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5/pkg/base"

	"watchd/capture"
	"watchd/internal/testing/testcam"
)

const awkward = "p@ss #1/x:y%z?"

// both serves a login over RTSP and over HTTP.
func both(t *testing.T, login *testcam.Login) []string {
	return []string{serve(t, testcam.Options{Login: login}).URL(), web(t, login).URL + "/stream"}
}

// wantSignIn checks that each login lets an awkward password in.
func wantSignIn(t *testing.T, logins ...*testcam.Login) {
	t.Helper()
	for _, login := range logins {
		login.Username, login.Password = "a@b c", awkward
		for _, address := range both(t, login) {
			wantPicture(t, capture.Source{URL: address, Username: login.Username, Password: awkward})
		}
	}
}

func TestTheKeysTakeAnyPasswordAndAnAmbiguousAddressPointsToThem(t *testing.T) {
	t.Parallel()
	wantSignIn(t, &testcam.Login{Challenges: []string{testcam.Basic}}, &testcam.Login{Challenges: []string{testcam.MD5}})
	for _, password := range []string{"secret#1", "12/secret", "a@secret/b", "secret?"} {
		_, err := capture.NewCamera(capture.Source{URL: "rtsp://admin:" + password + "@127.0.0.1/s"})
		if wantError(t, err, "username and password keys"); strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%v shows the password", err)
		}
	}
}

func TestDigestWithQOPConnects(t *testing.T) {
	t.Parallel()
	wantSignIn(t, &testcam.Login{Challenges: []string{testcam.QOP}})
}

func TestSeveralChallengesConnectEvenIfOneIsBroken(t *testing.T) {
	t.Parallel()
	wantSignIn(t,
		&testcam.Login{Challenges: []string{testcam.MD5, testcam.SHA256}},
		&testcam.Login{Challenges: []string{testcam.SHA256, testcam.MD5}, Broken: testcam.SHA256},
		&testcam.Login{Challenges: []string{testcam.MD5, testcam.SHA256}, Broken: testcam.MD5},
		&testcam.Login{Challenges: []string{testcam.Basic, testcam.MD5}, Broken: testcam.Basic})
}

func TestPasswordsWorkInTheAddress(t *testing.T) {
	t.Parallel()
	for written, password := range map[string]string{
		"a@b": "a@b", "a:b": "a:b", "a b": "a b", "100%": "100%", "pässword": "pässword", "": "", url.PathEscape(awkward): awkward,
	} {
		server := serve(t, testcam.Options{Login: &testcam.Login{Username: "admin", Password: password, Challenges: []string{testcam.MD5}}})
		wantPicture(t, capture.Source{URL: "RTSP://admin:" + written + "@" + server.Host() + "/stream "})
	}
}

func TestAWrongPasswordIsNamedAndNotHammered(t *testing.T) {
	t.Parallel()
	login := &testcam.Login{Username: "admin", Password: "right", Challenges: []string{testcam.Basic, testcam.MD5}}
	for i, address := range both(t, login) {
		f := next(t, watchSource(t, capture.Source{URL: address, Username: "admin", Password: awkward}, patience).failures)
		wantError(t, f.err, `refused the password for "admin"`)
		if !errors.Is(f.err, capture.ErrPassword) || f.retry != 30*time.Second || login.Failures() != 2*i+1 {
			t.Errorf("retry in %v after %d failures", f.retry, login.Failures())
		}
		_, err := check(t, capture.Source{URL: address})
		wantError(t, err, "needs a username and password")
		_, err = check(t, capture.Source{URL: address, Username: "admin"})
		wantError(t, err, "which is empty")
	}
}

func TestBadSourcesAreRefusedWithoutTheirPassword(t *testing.T) {
	t.Parallel()
	for source, want := range map[capture.Source]string{
		{URL: "rtsp://admin:secret"}:                                     "not of the form",
		{URL: "rtsp://admin:secret@"}:                                    "not of the form",
		{URL: "rtsp://admin:secret@127.0.0.1:99999"}:                     "port",
		{URL: "rtsp:/admin:secret@127.0.0.1/s"}:                          "neither a file nor an address",
		{URL: "127.0.0.1/s"}:                                             "neither a file nor an address",
		{URL: "rtsp:/127.0.0.1/s"}:                                       "neither a file nor an address",
		{URL: "rtsp//127.0.0.1/s"}:                                       "neither a file nor an address",
		{URL: "localhost:554/s"}:                                         "neither a file nor an address",
		{URL: "127.0.0.1/s?password=secret"}:                             "neither a file nor an address",
		{URL: "rtmp://admin:secret@127.0.0.1/s"}:                         "cannot read rtmp://",
		{URL: "rtsp://a:secret@127.0.0.1", Password: "secret"}:           "given twice",
		{URL: "rtsp://127.0.0.1", Password: "secret"}:                    "no username",
		{URL: "hall/s", Username: "a", Password: "secret"}:               "takes no username",
		{URL: "rtsps://127.0.0.1", Fingerprint: "secret"}:                "64 hexadecimal digits",
		{URL: "rtsp://127.0.0.1", Fingerprint: strings.Repeat("ab", 32)}: "use rtsps://",
		{URL: " "}: "empty",
	} {
		_, err := capture.NewCamera(source)
		wantError(t, err, want)
		if strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%v shows the password", err)
		}
	}
}

func TestWhatACameraEchoesHoldsNoPassword(t *testing.T) {
	t.Parallel()
	spellings := []string{
		awkward, url.QueryEscape(awkward), url.PathEscape(awkward), "token=hidden",
		base64.StdEncoding.EncodeToString([]byte("admin:" + awkward)),
	}
	server := serve(t, testcam.Options{Reply: func(_ *base.Request, response *base.Response) {
		response.Header["Content-Type"], response.Body = base.HeaderValue{strings.Join(spellings, ",")}, nil
	}})
	source := capture.Source{URL: server.URL() + "?token=hidden", Username: "admin", Password: awkward}
	_, err := check(t, source)
	wantError(t, err, "Content-Type")
	camera, _ := capture.NewCamera(source)
	for _, spelling := range spellings {
		if shown := fmt.Sprintf("%v %+v", err, camera); strings.Contains(shown, spelling) {
			t.Errorf("%s shows %s", shown, spelling)
		}
	}
}

func TestASelfSignedCertificateMustBePinned(t *testing.T) {
	t.Parallel()
	https := httptest.NewUnstartedServer(mjpeg(t, nil))
	https.Config.ErrorLog = quiet
	https.StartTLS()
	t.Cleanup(https.Close)
	sum := sha256.Sum256(https.Certificate().Raw)
	for _, address := range []string{https.URL + "/stream", serve(t, testcam.Options{TLS: https.TLS.Clone()}).URL()} {
		_, err := check(t, capture.Source{URL: address})
		wantError(t, err, "not trusted")
		wantError(t, err, fmt.Sprintf("fingerprint: %x", sum))
		_, err = check(t, capture.Source{URL: address, Fingerprint: strings.Repeat("00", 32)})
		wantError(t, err, "another certificate than the pinned one")
		wantPicture(t, capture.Source{URL: address, Fingerprint: strings.ReplaceAll(fmt.Sprintf("% X", sum), " ", ":")})
	}
}

func FuzzSource(f *testing.F) {
	for _, seed := range []string{"", "@", "/", "#", "%4", "?a=", ":554/"} {
		f.Add(seed, seed)
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		camera, err := capture.NewCamera(capture.Source{URL: "rtsp://admin:" + before + "hidden" + after + "@127.0.0.1/s"})
		if shown := fmt.Sprint(camera, err); strings.Contains(shown, "hidden") {
			t.Errorf("%s shows the password", shown)
		}
	})
}
