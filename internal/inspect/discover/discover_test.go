package discover

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/require"

	"watchd/capture"
	"watchd/internal/config"
	"watchd/internal/testing/testcam"
)

const awkward = `p@ss <&"#1`

var profiles = []testcam.Profile{
	{Encoding: "JPEG", Width: 640, Height: 360, URI: "rtsp://127.0.0.2/jpeg"},
	{Encoding: "H264", Width: 176, Height: 144, URI: "rtsp://127.0.0.2/tiny"},
	{Encoding: "H264", Width: 2560, Height: 1440, URI: "rtsp://admin:hunter2@127.0.0.2:8554/main?a=1&amp;b=2"},
	{Encoding: "H264", Width: 640, Height: 360, URI: "rtsp://127.0.0.2:8554/small?a=1&b=2"},
	{Encoding: "MPEG4", Width: 352, Height: 288, URI: "rtsp://127.0.0.2/old"},
}

// load reads a listing as the daemon would.
func load(t *testing.T, listing *Listing) []config.Camera {
	t.Helper()
	text := listing.String()
	require.False(t, strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }), "%q", text)
	cfg, err := config.Parse("/pasted.yaml", []byte(text))
	require.NoError(t, err, text)
	require.Len(t, cfg.Cameras, len(listing.Cameras))
	for i := range cfg.Cameras {
		require.Equal(t, cfg.Cameras[i].Name, cfg.Cameras[i].ID)
		cfg.Cameras[i].ID = "" // a listing has none
	}
	return cfg.Cameras
}

func signIn(t *testing.T, device *testcam.ONVIF, password string) (*Listing, error) {
	chosen, err := At(device.Start(t).Host)
	require.NoError(t, err)
	var listing Listing
	return &listing, listing.SignIn(t.Context(), []Device{chosen}, Login{Username: "a&b", Password: password})
}

func TestAChosenCameraGivesItsMainStreamAndSubstream(t *testing.T) {
	for name, device := range map[string]*testcam.ONVIF{
		"token":                {},
		"a clock ahead":        {Ahead: 7 * time.Hour},
		"a clock in the past":  {Ahead: -50 * 365 * 24 * time.Hour},
		"digest":               {Login: &testcam.Login{Challenges: []string{testcam.QOP}}},
		"second media service": {Media2: true, NoMedia1: true},
		"both media services":  {Media2: true},
	} {
		t.Run(name, func(t *testing.T) {
			device.Profiles, device.Login = profiles, cmp.Or(device.Login, &testcam.Login{})
			device.Login.Username, device.Login.Password = "a&b", awkward
			listing, err := signIn(t, device, awkward)
			require.NoError(t, err)
			require.Equal(t, []config.Camera{{
				Name: "stand-in-2", Source: "rtsp://127.0.0.1:8554/main?a=1&b=2", Substream: "rtsp://127.0.0.1:8554/small?a=1&b=2", Username: "a&b",
			}}, load(t, listing))
			require.Zero(t, device.Login.Failures())
		})
	}
}

func TestH265IsFoundThoughOnlyTheSecondMediaServiceListsIt(t *testing.T) {
	listing, err := signIn(t, &testcam.ONVIF{Media2: true, Profiles: []testcam.Profile{
		{Encoding: "H264", Width: 640, Height: 360, URI: "rtsp://127.0.0.1/small"},
		{Encoding: "H265", Width: 2560, Height: 1440, URI: "rtsp://127.0.0.1/main"},
	}}, "")
	require.NoError(t, err)
	require.Equal(t, []config.Camera{{Name: "stand-in-2", Source: "rtsp://127.0.0.1/main", Substream: "rtsp://127.0.0.1/small", Username: "a&b"}}, load(t, listing))
}

func TestAWrongPasswordIsNamedAndTriedOnce(t *testing.T) {
	for _, challenges := range [][]string{nil, {testcam.MD5}} {
		login := &testcam.Login{Username: "a&b", Password: "right", Challenges: challenges}
		_, err := signIn(t, &testcam.ONVIF{Profiles: profiles, Login: login}, awkward)
		require.ErrorIs(t, err, capture.ErrPassword)
		require.Equal(t, 1, login.Failures())
	}
}

func TestAWebServerIsNotTakenForACamera(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	device, err := At(server.URL)
	require.NoError(t, err)
	_, err = device.Cameras(t.Context(), Login{})
	require.ErrorContains(t, err, "does not answer in ONVIF; check the port")
}

func TestARecorderGivesACameraForEachChannelWithoutItsPassword(t *testing.T) {
	listing, err := signIn(t, &testcam.ONVIF{Profiles: []testcam.Profile{
		{Channel: "a", Encoding: "H264", Width: 1920, Height: 1080, URI: "rtsp://127.0.0.1/user=a_password=hunter2_channel=1"},
		{Channel: "b", Encoding: "H264", Width: 1920, Height: 1080, URI: "rtsp://127.0.0.1/b?pwd=hunter_2&amp;x=@ y"},
	}}, "hunter2")
	require.NoError(t, err)
	require.Equal(t, []config.Camera{
		{Name: "stand-in-2", Source: "rtsp://127.0.0.1/user=a_password=PASSWORD_channel=1", Username: "a&b"},
		{Name: "stand-in-2-2", Source: "rtsp://127.0.0.1/b?pwd=PASSWORD&x=%40%20y", Username: "a&b"},
	}, load(t, listing))
}

func TestASearchListsWhoAnswersAndSendsNoPassword(t *testing.T) {
	const name = "onvif://www.onvif.org/name/"
	open := (&testcam.ONVIF{Profiles: profiles, Scopes: name + "K%C3%BCche%22:%0A%20%20evil:%20%1B[2J"}).Start(t)
	locked := (&testcam.ONVIF{Profiles: profiles, Login: &testcam.Login{Username: "admin"}, Scopes: name + "Hall%0Alisten:%20x%E2%80%A8%1B]0;"}).Start(t)
	devices, err := Search(t.Context(), []string{open.Searches, locked.Searches}, time.Second)
	require.NoError(t, err)
	require.Len(t, devices, 2)
	var listing Listing
	listing.Survey(t.Context(), devices)
	require.Equal(t, "küche-evil-2j", load(t, &listing)[0].Name)
	require.Contains(t, listing.String(), "# Hall listen: x  ]0;: the camera at "+locked.Host+" needs a username and password")
	require.Contains(t, listing.String(), "watchd discover --username NAME "+locked.Host+"\n")
	require.Zero(t, open.Signed.Load()+locked.Signed.Load())
}

func TestWebcamsAreListedOnceByTheirStableNames(t *testing.T) {
	root := t.TempDir()
	link := func(path, target string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o700))
		require.NoError(t, os.Symlink(target, filepath.Join(root, path)))
	}
	for _, n := range [][4]string{{"video0", "usb", "0", "HD Cam: HD Cam"}, {"video1", "usb", "1", "HD Cam"}, {"video10", "platform", "0", "codec"}, {"video2", "usb", "0", "HD Cam"}} {
		node := "sys/class/video4linux/" + n[0]
		link(node+"/device/subsystem", "../bus/"+n[1])
		require.NoError(t, os.WriteFile(filepath.Join(root, node, "index"), []byte(n[2]+"\n"), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(root, node, "name"), []byte(n[3]+"\n"), 0o600))
	}
	link("dev/v4l/by-id/usb-HD_Cam-video-index0", "../../../video0")
	require.Equal(t, []config.Camera{{Name: "hd-cam", Source: "/dev/v4l/by-id/usb-HD_Cam-video-index0"}, {Name: "hd-cam-2", Source: "/dev/video2"}},
		load(t, &Listing{Cameras: Webcams(root)}))
}

// FuzzMatches checks that no answer to a search leads to another host, or into the user's shell.
func FuzzMatches(f *testing.F) {
	f.Add([]byte(`<E><Body><ProbeMatches><ProbeMatch><Scopes>onvif://www.onvif.org/name/a%20b</Scopes>` +
		`<XAddrs>https://a:b@[::1]:80/x;$(y)?z http://c/onvif/device_service</XAddrs></ProbeMatch></ProbeMatches></Body></E>`))
	f.Fuzz(func(t *testing.T, answer []byte) {
		for _, device := range parseMatches(answer, netip.MustParseAddr("127.0.0.1")) {
			require.Regexp(t, `^[\w.:/%-]+$`, device.Address())
			if again, err := At(device.Address()); err == nil {
				require.Equal(t, "127.0.0.1", again.service.Hostname())
			}
			require.Equal(t, "127.0.0.1", device.service.Hostname())
		}
	})
}

// FuzzListing checks that whatever a device says of its name and streams loads as one camera on its own host.
func FuzzListing(f *testing.F) {
	f.Add("null", "rtsp://a:b@c:1/d?e=@ #f", []byte(`<E><Body><GetProfilesResponse><Profiles token="1"><VideoEncoderConfiguration><Encoding>H264</Encoding>`+
		`<Resolution><Width>640</Width><Height>360</Height></Resolution></VideoEncoderConfiguration></Profiles></GetProfilesResponse></Body></E>`))
	f.Fuzz(func(t *testing.T, name, uri string, answer []byte) {
		var reply profilesReply
		_ = decode(answer, &reply)
		camera := Camera{Name: name, Note: name, Source: cmp.Or(streamAddress(uri, "127.0.0.1"), "rtsp://127.0.0.1")}
		for _, channel := range channelsOf(reply.Profiles) {
			camera.Note += choose(channel)[0].Encoder.String()
		}
		if len(name)+len(camera.Note) < 1<<16 {
			loaded := load(t, &Listing{Cameras: []Camera{camera}, Notes: []string{name}})[0]
			require.Equal(t, camera.Source, loaded.Source)
			require.Regexp(t, `^rtsps?://127\.0\.0\.1($|[:/?])`, loaded.Source)
		}
	})
}
