package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/pion/webrtc/v4"
	"github.com/pion/webrtc/v4/pkg/media/h264writer"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"watchd/capture"
	"watchd/internal/testing/testcam"
	"watchd/internal/testing/testpeer"
)

// livePictures is how many to take from a live route: enough to pass from the encoder that a viewer starts on to a key frame.
const livePictures = 20

// groundShare returns how much of a picture has its commonest shade, give or take compression.
func groundShare(picture *image.YCbCr) float64 {
	var shades [256]int
	for y := range picture.Rect.Dy() {
		for _, luma := range picture.Y[y*picture.YStride:][:picture.Rect.Dx()] {
			shades[luma]++
		}
	}
	commonest, ground := slices.Index(shades[:], slices.Max(shades[:])), 0
	for _, n := range shades[max(commonest-2, 0):min(commonest+3, len(shades))] {
		ground += n
	}
	return float64(ground) / float64(picture.Rect.Dx()*picture.Rect.Dy())
}

// groundShares returns that of each picture in some data: a video, or anything with JPEG files in it.
func groundShares(t *testing.T, data []byte) (shares []float64) {
	if bytes.HasPrefix(data, []byte{0, 0, 0, 1}) || len(data) > 8 && string(data[4:8]) == "ftyp" {
		video, err := capture.Open(writeFile(t, "video", string(data)))
		require.NoError(t, err)
		defer video.Close()
		for frame, err := video.Next(); err == nil; frame, err = video.Next() {
			shares = append(shares, groundShare(frame.Image))
		}
		return shares
	}
	for at := range data {
		if bytes.HasPrefix(data[at:], []byte("\xff\xd8\xff")) {
			if picture, err := jpeg.Decode(bytes.NewReader(data[at:])); err == nil {
				shares = append(shares, groundShare(picture.(*image.YCbCr)))
			}
		}
	}
	return shares
}

// auditor looks for a camera's video in all that it is shown.
type auditor struct {
	*testing.T
	packets []capture.Packet
	drawn   []string // where it found pictures of someone
}

func (a *auditor) check(where string, data []byte) {
	for _, p := range a.packets {
		const piece = 24 // bytes, from the packet's end since its start may be any H.264's
		require.False(a, len(p.Data) > 8*piece && bytes.Contains(data, p.Data[len(p.Data)-piece:]), "%s holds a packet of the camera's", where)
	}
	if shares := groundShares(a.T, data); len(shares) > 0 {
		require.Greater(a, slices.Min(shares), 0.9, "%s shows more than a figure on a plain ground", where)
		if slices.Min(shares) < 0.995 {
			a.drawn = append(a.drawn, where)
		}
	}
}

func TestAPrivateCameraShowsOnlyOutlinesByEveryRouteAndInEveryFile(t *testing.T) {
	t.Parallel()
	source := filmFall(t)
	original, err := os.ReadFile(source)
	require.NoError(t, err)
	require.Less(t, slices.Max(groundShares(t, original)), 0.5, "the test could not tell the camera's picture")

	sent := make(chan [2]string, 1000)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method != http.MethodGet {
			sent <- [2]string{r.URL.Path, string(body)}
		}
	}))
	t.Cleanup(receiver.Close)
	broker := testpeer.NewBroker(t)
	broker.Start()
	a := auditor{T: t, packets: testcam.Load(t, source)}
	d := start(t, fmt.Sprintf(`{name: box, cameras: {hall: {source: '%s', privacy: true, record: always}}, events: {clip_after: 1s},
  receivers: {a: {webhook: '%s/hook'}, b: {ntfy: '%[2]s/ntfy', snapshot: true}, c: {mqtt: 'mqtt://%s'}}}`,
		testcam.Start(t, testcam.Options{Clip: a.packets}).URL(), receiver.URL, broker.Address))
	broker.Await("watchd/box/hall/snapshot", "\xff\xd8")

	var events []event
	d.get("/api/events", &events)
	var api struct {
		Paths map[string]struct {
			Get  any
			Post struct {
				RequestBody map[string]any `yaml:"requestBody"`
			}
		}
	}
	require.NoError(t, yaml.Unmarshal(d.fetch("/api/openapi.yaml", ""), &api))
	span := d.awaitSpans("hall", 1, time.Second)[0]
	when := during(span.From, span.From.Add(time.Minute)) + "&after=2026-01-01&at=" + span.To.Add(-time.Millisecond).UTC().Format(time.RFC3339Nano)
	fill := strings.NewReplacer("{camera}", "hall", "{event}", fmt.Sprint(events[0].ID), "{incident}", fmt.Sprint(events[len(events)-1].ID), "{file}", "app.js")
	for route, methods := range api.Paths {
		switch path := fill.Replace(route); {
		case methods.Post.RequestBody["$ref"] == "#/components/requestBodies/Offer":
			a.check(route, d.watchWebRTC(path))
		case strings.HasSuffix(path, "/mp4"):
			a.check(route, d.watchSocket(path))
		case strings.Contains(path, "/recording"):
			a.check(route, d.fetch(path+when, ""))
		case strings.HasSuffix(path, "/talk"): // which only takes sound
		case methods.Get != nil && path != "/api/events/live": // which never ends, and repeats /api/events
			a.check(route, d.fetch(path, ""))
		}
	}

	require.NoError(t, d.stop())
	for topic, message := range broker.Messages() {
		a.check(topic, []byte(message))
	}
	for len(sent) > 0 {
		request := <-sent
		a.check(request[0], []byte(request[1]))
	}
	a.check("the log", []byte(d.log()))
	require.NoError(t, filepath.WalkDir(d.state, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		a.check("stored "+filepath.Ext(path), data)
		return err
	}))
	// The camera's own snapshot is left out: it may be of the moment before the figure is found.
	require.Subset(t, a.drawn, []string{
		"/api/cameras/{camera}/webrtc", "/api/cameras/{camera}/whep", "/api/cameras/{camera}/mp4", "/api/events/{event}/snapshot",
		"/api/cameras/{camera}/recording", "/api/cameras/{camera}/recording/picture",
		"/api/events/{event}/clip", "watchd/box/hall/snapshot", "/ntfy", "stored .jpg", "stored .mp4",
	})
}

// watchWebRTC returns the first pictures as H.264.
func (d *daemon) watchWebRTC(path string) []byte {
	var settings webrtc.SettingEngine
	settings.SetIncludeLoopbackCandidate(true)
	peer, err := webrtc.NewAPI(webrtc.WithSettingEngine(settings)).NewPeerConnection(webrtc.Configuration{})
	require.NoError(d, err)
	defer peer.Close()
	watched := make(chan []byte, 1)
	peer.OnTrack(func(track *webrtc.TrackRemote, _ *webrtc.RTPReceiver) {
		var video bytes.Buffer
		writer := h264writer.NewWith(&video)
		for pictures := 0; pictures < livePictures; {
			packet, _, err := track.ReadRTP()
			if err != nil || writer.WriteRTP(packet) != nil {
				return
			}
			if packet.Marker {
				pictures++
			}
		}
		watched <- video.Bytes()
	})
	_, err = peer.AddTransceiverFromKind(webrtc.RTPCodecTypeVideo, webrtc.RTPTransceiverInit{Direction: webrtc.RTPTransceiverDirectionRecvonly})
	require.NoError(d, err)
	offer, err := peer.CreateOffer(nil)
	require.NoError(d, err)
	require.NoError(d, peer.SetLocalDescription(offer))
	require.NoError(d, peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: string(d.fetch(path, offer.SDP))}))
	select {
	case video := <-watched:
		return video
	case <-time.After(patience):
		d.Fatalf("%s sends no video", path)
		return nil
	}
}

// watchSocket returns the first pictures as MP4.
func (d *daemon) watchSocket(path string) (video []byte) {
	//nolint:bodyclose // the connection owns it
	socket, _, err := websocket.Dial(d.Context(), d.url+path, &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + d.token}}})
	require.NoError(d, err)
	defer time.AfterFunc(patience, func() { _ = socket.CloseNow() }).Reset(0)
	for pictures := 0; pictures < livePictures; {
		kind, message, err := socket.Read(d.Context())
		require.NoError(d, err)
		if kind == websocket.MessageBinary {
			video, pictures = append(video, message...), pictures+1
		}
	}
	return video
}
