package e2e

import (
	"bufio"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/pion/logging"
	"github.com/pion/turn/v5"
	"github.com/stretchr/testify/require"

	"watchd/internal/native/av"
	"watchd/internal/testing/testcam"
)

func smallCamera(t *testing.T) (config, address string) {
	source := testcam.Start(t, testcam.Options{Clip: testcam.Generate(t, av.H264, 25, 320, 240)}).URL()
	parsed, err := url.Parse(source)
	require.NoError(t, err)
	// The second look takes the test pattern for a room that is turned sideways.
	return "second_look: off\ncameras: {hall: {source: '" + source + "'}}\n", parsed.Host
}

func (d *daemon) tokenCommand(args ...string) string {
	d.Helper()
	out, err := command(d, append([]string{"token", "--state", d.state}, args...)...).Output()
	require.NoError(d, err)
	return strings.TrimSpace(string(out))
}

// onlyCandidates hides from the page the daemon's candidates that a pattern does not match.
func onlyCandidates(pattern string) string {
	return fmt.Sprintf(`{
	const { setRemoteDescription } = RTCPeerConnection.prototype;
	RTCPeerConnection.prototype.setRemoteDescription = function ({ type, sdp }) {
		window.answer = sdp;
		return setRemoteDescription.call(this, { type, sdp: sdp.replace(/^a=candidate(?!.*(%s)).*\r\n/gm, "") });
	};
}`, pattern)
}

// The proxy is the least helpful kind: it keeps the sub-path, changes the host and forwards no header.
func TestAViewerBehindAProxyOnlyWatchesAndIsShutOutAtOnce(t *testing.T) {
	t.Parallel()
	proxy := httptest.NewUnstartedServer(nil)
	defer proxy.Close()
	page := "http://" + proxy.Listener.Addr().String() + "/home/watchd"
	camera, _ := smallCamera(t)
	d := start(t, camera+"public_url: "+page)
	target, _ := url.Parse(d.url)
	proxy.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, ErrorHandler: func(http.ResponseWriter, *http.Request, error) {}}
	proxy.Start()
	defer proxy.CloseClientConnections()

	// The page would hang up by itself once it is signed out; a player that does not must be cut off too.
	const stubborn = `navigation.addEventListener("navigate", (event) => window.stay && event.preventDefault());`
	b := newBrowser(t, stubborn, `if (sessionStorage.noUDP) RTCPeerConnection = undefined;`)
	b.open(d.tokenCommand("link") + "#system")
	b.await(`document.querySelector("#token-name").focus(), true`) // a click could miss, while the cards above it grow
	b.press("Hall screen" + kb.Enter)
	b.await(`document.querySelectorAll(".tokens li").length === 2`)
	evaluate[any](b, `scrollTo(0, 9999), 0`)
	b.screenshot("tokens")
	b.await(one(".tokens .qr"))
	link := evaluate[string](b, `document.querySelectorAll(".tokens input[readonly]")[1].value`)
	require.Contains(t, link, page+"/signin?code=")

	b.open(link + "#system")
	b.click("#switch")
	b.awaitState("Live")
	b.screenshot("view-only")
	require.Equal(t, "Live,Days,Events,Recordings,Report,Sign out", evaluate[string](b,
		`[...document.querySelectorAll("nav a, button:not(#sound)")].filter((e) => e.checkVisibility()).map((e) => e.textContent).join()`))
	for _, width := range []int64{320, 390, 490} {
		run(b, chromedp.EmulateViewport(width, 700))
		for _, hidden := range []bool{false, true} {
			require.Equal(t, width, evaluate[int64](b, fmt.Sprintf(`%s.hidden = %t, Math.max(innerWidth, document.documentElement.scrollWidth)`, one("#sound"), hidden)),
				"a phone must not scroll sideways")
		}
	}
	revoke := func(name string) {
		evaluate[bool](b, "window.stay = true")
		d.await("hall", "the viewer", func(s status) bool { return s.Viewers == 1 })
		d.tokenCommand("revoke", name)
		d.await("hall", "the viewer to be cut off", func(s status) bool { return s.Viewers == 0 })
		evaluate[bool](b, "window.stay = false")
		b.await(`location.pathname === "/home/watchd/signin" && document.activeElement.id === "token"`)
	}
	revoke("hall screen")

	// An alert's link leads to its view, also by way of signing in at the second try.
	evaluate[bool](b, "sessionStorage.noUDP = true")
	b.open(page + "/#live/hall")
	b.await(`document.readyState === "complete" && document.activeElement.id === "token"`)
	b.press("wrong" + kb.Enter)
	b.await(`document.readyState === "complete" && document.querySelector(".problem") && document.activeElement.id === "token"`)
	b.press(d.tokenCommand("create", "tablet") + kb.Enter)
	b.awaitState("Live over HTTP")
	require.Equal(t, "#live/hall", evaluate[string](b, "location.hash"))
	revoke("tablet")
	require.Equal(t, "#live/hall", evaluate[string](b, "location.hash"))
	require.Regexp(t, `^NAME +ROLE +MADE\nadmin +admin +[-\d :]+$`, d.tokenCommand("list"))
}

func TestTLSWithTheGeneratedCertificateAndPlainHTTPToIt(t *testing.T) {
	t.Parallel()
	d := start(t, "cameras: {}\ntls: {enabled: true}")
	pem, err := os.ReadFile(filepath.Join(d.state, "tls.crt"))
	require.NoError(t, err)
	trusted := x509.NewCertPool()
	require.True(t, trusted.AppendCertsFromPEM(pem))
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, DisableKeepAlives: true}}
	send := func(method, address, token string) (*http.Response, string) {
		request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader("body"))
		require.NoError(t, err)
		if token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		response, err := client.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response, string(body)
	}
	plain := func(address string) string { return strings.Replace(address, "https:", "http:", 1) }

	response, _ := send(http.MethodGet, plain(d.tokenCommand("link")), "") //nolint:bodyclose // send has
	require.True(t, response.Request.Response.Cookies()[0].Secure, "an old link leads on to TLS")
	fingerprint := strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(response.TLS.PeerCertificates[0].Raw)), " ", ":")
	require.Contains(t, d.log(), fingerprint)
	response, _ = send(http.MethodPost, plain(d.url)+"/acknowledge/wrong", "") //nolint:bodyclose // send has
	require.Equal(t, http.StatusUnauthorized, response.StatusCode, "and is still a POST")
	response, body := send(http.MethodGet, plain(d.url)+"/api/cameras", d.token) //nolint:bodyclose // send has
	require.Equal(t, http.StatusBadRequest, response.StatusCode)
	require.Contains(t, body, "use https://")
	require.NotContains(t, d.log(), "handshake")

	d.edit("cameras: {}\ntls: {enabled: true}\nallowed_hosts: [box.example.org]", true)
	pem, err = os.ReadFile(filepath.Join(d.state, "tls.crt"))
	require.NoError(t, err)
	trusted.AppendCertsFromPEM(pem)
	response, _ = send(http.MethodGet, d.url+"/healthz", "") //nolint:bodyclose // send has
	require.Contains(t, response.TLS.PeerCertificates[0].DNSNames, "box.example.org", "a name that waited for the next start would change the certificate unattended")

	require.NoError(t, d.stop())
	secret := d.tokenCommand("create", "--admin", "made while stopped")
	d = start(t, "cameras: {}\ntls: {certificate: "+d.state+"/tls.crt, key: "+d.state+"/tls.key}", "--state", d.state)
	_, body = send(http.MethodGet, d.url+"/api/tokens", secret) //nolint:bodyclose // send has
	require.Contains(t, body, "made while stopped")
}

func listenUDP(t *testing.T) net.PacketConn {
	conn, err := net.ListenPacket("udp4", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func TestVideoGoesThroughTURN(t *testing.T) {
	t.Parallel()
	const secret = "the shared secret"
	conn, quiet := listenUDP(t), &logging.DefaultLoggerFactory{Writer: io.Discard}
	bySecret := turn.LongTermTURNRESTAuthHandler(secret, quiet.NewLogger(""))
	server, err := turn.NewServer(turn.ServerConfig{
		Realm: "test", LoggerFactory: quiet,
		AuthHandler: func(r *turn.RequestAttributes) (string, []byte, bool) {
			if r.Username == "box" {
				return "box", turn.GenerateAuthKey("box", r.Realm, "hunter2"), true
			}
			return bySecret(r)
		},
		PacketConnConfigs: []turn.PacketConnConfig{{
			PacketConn:            conn,
			RelayAddressGenerator: &turn.RelayAddressGeneratorStatic{RelayAddress: net.IPv4(127, 0, 0, 1), Address: "127.0.0.1"},
		}},
	})
	require.NoError(t, err)
	defer server.Close()

	// Neither side learns a direct address, and the page may use only its relay where it has one.
	const relayOnly = `{
		const Peer = RTCPeerConnection, send = fetch;
		window.RTCPeerConnection = class extends Peer {
			constructor(c) { super({ ...c, iceTransportPolicy: c.iceServers[0].credential ? "relay" : "all" }); window.peer = this; }
		};
		window.fetch = (path, o) => send(path, o.body ? { ...o, body: o.body.replace(/ \d+ typ (host|srflx)/g, " " + DEAF + " typ $1") } : o);
	}`
	deaf := listenUDP(t).LocalAddr().(*net.UDPAddr).Port
	camera, _ := smallCamera(t)
	b := newBrowser(t, onlyCandidates("typ relay"), strings.Replace(relayOnly, "DEAF", fmt.Sprint(deaf), 1))
	for _, login := range []string{"turn_username: box, turn_password: hunter2", "turn_secret: " + secret} {
		d := start(t, fmt.Sprintf("%swebrtc: {turn: 'turn:%s', %s}", camera, conn.LocalAddr(), login))
		b.open(d.link)
		b.awaitState("Live")
		require.Equal(t, "relay", evaluate[string](b, `peer.sctp.transport.iceTransport.getSelectedCandidatePair().remote.type`))
		require.NoError(t, d.stop())
	}
}

func TestVideoGoesThroughAForwardedPort(t *testing.T) {
	t.Parallel()
	router, free := listenUDP(t), listenUDP(t)
	box := free.LocalAddr().(*net.UDPAddr)
	camera, _ := smallCamera(t)
	b := newBrowser(t, onlyCandidates("announced"))
	require.NoError(t, free.Close())
	d := start(t, fmt.Sprintf("%swebrtc: {port: %d, addresses: '%s'}", camera, box.Port, router.LocalAddr()))
	go func() {
		var player net.Addr
		for packet := make([]byte, 1500); ; {
			n, from, err := router.ReadFrom(packet)
			if err != nil {
				return
			}
			to := net.Addr(box)
			if from.String() == box.String() {
				to = player
			} else {
				player = from
			}
			_, _ = router.WriteTo(packet[:n], to)
		}
	}()
	b.open(d.link)
	b.awaitState("Live")
}

// The offer names an address, which watchd must not try either.
func TestWatchdContactsOnlyWhatIsConfigured(t *testing.T) {
	t.Parallel()
	camera, address := smallCamera(t)
	d, trace := &daemon{TB: t, state: t.TempDir()}, filepath.Join(t.TempDir(), "trace")
	watchd := command(t, "run", "--config", writeFile(t, "config.yaml", camera), "--listen", "127.0.0.1:0", "--state", d.state)
	cmd := exec.Command("strace", append([]string{"-D", "-f", "--seccomp-bpf", "-e", "connect,sendto,sendmsg,sendmmsg", "-o", trace}, watchd.Args...)...)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	token, err := os.ReadFile(filepath.Join(d.state, "admin.token"))
	require.NoError(t, err)
	d.url, d.token = regexp.MustCompile(`http://[^/]+`).FindString(line), strings.TrimSpace(string(token))

	d.await("hall", "a picture", online)
	offer := strings.ReplaceAll(fmt.Sprintf(`v=0
o=- 1 1 IN IP4 127.0.0.1
s=-
t=0 0
m=video 9 UDP/TLS/RTP/SAVPF 96
a=mid:0
a=recvonly
a=ice-ufrag:test
a=ice-pwd:0123456789012345678901
a=setup:actpass
a=fingerprint:sha-256 00%s
a=rtpmap:96 H264/90000
a=fmtp:96 packetization-mode=1;profile-level-id=42e01f
a=candidate:1 1 udp 1 127.0.0.1 %d typ host
a=candidate:2 1 udp 1 player.local 9 typ host
`, strings.Repeat(":00", 31), listenUDP(t).LocalAddr().(*net.UDPAddr).Port), "\n", "\r\n")
	d.fetch("/api/cameras/hall/webrtc", offer)
	d.fetch("/metrics", "")
	since := d.await("hall", "a picture", online).Analyzed
	d.await("hall", "a second more", func(s status) bool { return s.Analyzed > since+12 })
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	require.NoError(t, cmd.Wait())

	var calls []byte
	require.Eventually(t, func() bool {
		calls, _ = os.ReadFile(trace)
		return regexp.MustCompile(fmt.Sprintf(`(?m)^%d +\+\+\+ exited`, cmd.Process.Pid)).Match(calls)
	}, patience, 20*time.Millisecond)
	contacted := map[string]bool{}
	for _, m := range regexp.MustCompile(`sin6?_port=htons\((\d+)\)[^"]*"([^"]+)"`).FindAllSubmatch(calls, -1) {
		contacted[net.JoinHostPort(string(m[2]), string(m[1]))] = true
	}
	require.Equal(t, map[string]bool{address: true}, contacted)
}
