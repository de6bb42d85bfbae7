package daemon

import (
	"context"
	"flag"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/nettest"

	"watchd/capture"
	"watchd/internal/alerting/store"
	"watchd/internal/config"
	"watchd/internal/live/camera"
	"watchd/internal/live/sight"
	"watchd/internal/native/av"
	"watchd/internal/testing/testcam"
	"watchd/stream"
	"watchd/watch"
)

var slow = flag.Bool("slow", false, "also wait out a hung camera, which takes over 30 s")

// manager stands in for systemd, at the other end of a real notify socket.
type manager struct {
	*testing.T
	daemon  *Daemon
	config  string
	logFile string
	socket  *net.UnixConn
}

const (
	watchdogTimeout = 400 * time.Millisecond
	offlineCamera   = "cameras:\n  hall:\n    source: /dev/video-unplugged\n"
)

func newManager(t *testing.T, yaml string) *manager {
	dir := t.TempDir()
	m := &manager{T: t, config: filepath.Join(dir, "config.yaml"), logFile: filepath.Join(dir, "log")}
	address := &net.UnixAddr{Net: "unixgram", Name: "@watchd-test-" + strconv.Itoa(os.Getpid())}
	var err error
	m.socket, err = net.ListenUnixgram(address.Net, address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = m.socket.Close() })
	t.Setenv("NOTIFY_SOCKET", address.Name)
	t.Setenv("WATCHDOG_USEC", strconv.FormatInt(watchdogTimeout.Microseconds(), 10))
	t.Setenv("WATCHDOG_PID", strconv.Itoa(os.Getpid()))
	t.Setenv("STATE_DIRECTORY", filepath.Join(dir, "state"))

	require.NoError(t, os.WriteFile(m.config, []byte("listen: 127.0.0.1:0\n"+yaml), 0o600))
	cfg, err := config.Load(m.config)
	require.NoError(t, err)
	log, err := os.Create(m.logFile)
	require.NoError(t, err)
	t.Cleanup(func() { _ = log.Close() })
	m.daemon, err = New(cfg, log)
	require.NoError(t, err)
	return m
}

// start returns once the daemon has said that it is ready, which must be its first word.
func (m *manager) start() (stop func()) {
	ctx, cancel := context.WithCancel(m.Context())
	ended := make(chan error)
	go func() { ended <- m.daemon.Run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(m, <-ended)
	})
	m.Cleanup(stop)
	require.Equal(m, "READY=1", m.next(time.Minute))
	return stop
}

// next returns a message, or nothing if none comes in time.
func (m *manager) next(patience time.Duration) string {
	require.NoError(m, m.socket.SetReadDeadline(time.Now().Add(patience)))
	message := make([]byte, 4096)
	n, _ := m.socket.Read(message)
	return string(message[:max(n, 0)])
}

// news returns the next message that is not a feed.
func (m *manager) news() string {
	for deadline := time.Now().Add(time.Minute); ; {
		if message := m.next(time.Until(deadline)); message != "WATCHDOG=1" {
			return message
		}
	}
}

func (m *manager) requireFeeding() {
	for range 3 {
		require.Equal(m, "WATCHDOG=1", m.next(time.Minute))
	}
}

// requireStarving waits until the log names the hang, and the watchdog has run out.
func (m *manager) requireStarving(cause string) {
	for deadline := time.Now().Add(time.Minute); ; {
		log, err := os.ReadFile(m.logFile)
		require.NoError(m, err)
		if m.next(2*watchdogTimeout) == "" && strings.Contains(string(log), cause) {
			return
		}
		require.True(m, time.Now().Before(deadline), "the watchdog is still fed, or the log lacks %q:\n%s", cause, log)
	}
}

// trap holds whoever passes while it is shut.
type trap struct{ gate atomic.Pointer[chan struct{}] }

func (t *trap) shut() (open func()) {
	gate := make(chan struct{})
	t.gate.Store(&gate)
	return sync.OnceFunc(func() { close(gate) })
}

func (t *trap) pass() {
	if gate := t.gate.Load(); gate != nil {
		<-*gate
	}
}

func TestSystemdHearsOfStartAndStopAndAnOfflineCameraIsNoHang(t *testing.T) {
	m := newManager(t, offlineCamera)
	stop := m.start()
	m.requireFeeding()
	require.False(t, m.daemon.Cameras()[0].Status().Online)
	stop()
	require.Equal(t, "STOPPING=1", m.news())
}

func TestNoWatchdogIsFedUnlessSystemdAsks(t *testing.T) {
	m := newManager(t, offlineCamera)
	t.Setenv("WATCHDOG_USEC", "")
	stop := m.start()
	require.Empty(t, m.next(watchdogTimeout))
	stop()
	require.Equal(t, "STOPPING=1", m.next(time.Minute))
}

type trappedListener struct {
	net.Listener
	trap
}

func (l *trappedListener) Accept() (net.Conn, error) {
	l.pass()
	return l.Listener.Accept()
}

func TestAHungHTTPServerStarvesTheWatchdog(t *testing.T) {
	m := newManager(t, offlineCamera)
	listener := &trappedListener{Listener: m.daemon.port.listener}
	m.daemon.port.listener = listener
	m.start()
	m.requireFeeding()
	open := listener.shut()
	defer open()
	m.requireStarving("the HTTP server has hung")
	open()
	m.requireFeeding()
}

func TestHungAlertsStarveTheWatchdog(t *testing.T) {
	m := newManager(t, offlineCamera+"rules:\n  gone:\n    when: offline\n    for: 100ms\n")
	var alerts trap
	m.daemon.alerts.Raised = func(store.Event) { alerts.pass() }
	open := alerts.shut()
	defer open()
	m.start()
	m.requireStarving("the alerts have hung")
	open()
	m.requireFeeding()
}

type trappedObserver struct{ trap }

var _ camera.Observer = (*trappedObserver)(nil)

func (*trappedObserver) Sight() (sight.State, time.Duration)                    { return sight.State{}, 0 }
func (*trappedObserver) Packet(capture.Packet)                                  {}
func (o *trappedObserver) Result(*watch.Result, *capture.Frame, []stream.Label) { o.pass() }

func TestAHungPipelineStarvesTheWatchdog(t *testing.T) {
	if !*slow {
		t.Skip("needs -slow")
	}
	source := testcam.Start(t, testcam.Options{Clip: testcam.Generate(t, av.H264, 25, 320, 240)})
	m := newManager(t, "cameras:\n  hall:\n    source: "+source.URL()+"\n")
	var observer trappedObserver
	m.daemon.Cameras()[0].Observe(&observer)
	m.start()
	m.requireFeeding()
	open := observer.shut()
	defer open()
	m.requireStarving("hall: analysis has hung")
	open()
	m.requireFeeding()
}

// strandedListener has an address that this machine lacks, as after a lost DHCP lease.
type strandedListener struct{ net.Listener }

func (strandedListener) Addr() net.Addr {
	return &net.TCPAddr{IP: net.ParseIP("fe80::dead"), Zone: "lo", Port: 8470} // nothing sent there leaves the machine
}

func TestALostNetworkAddressIsNoHang(t *testing.T) {
	if !nettest.SupportsIPv6() {
		t.Skip("needs IPv6")
	}
	m := newManager(t, offlineCamera)
	m.daemon.port.listener = strandedListener{m.daemon.port.listener}
	m.start()
	m.requireFeeding()
}

func TestSystemdHearsAReloadEndWhetherGoodOrBad(t *testing.T) {
	m := newManager(t, offlineCamera)
	hangups := make(chan os.Signal, 1)
	m.daemon.Hangups = hangups
	m.start()
	for _, text := range []string{"listen: 127.0.0.1:0\ncameras: {}\n", "camras: {}\n"} {
		require.NoError(t, os.WriteFile(m.config, []byte(text), 0o600))
		hangups <- syscall.SIGHUP
		require.Equal(t, "RELOADING=1", m.news())
		require.Equal(t, "READY=1", m.news())
		require.Empty(t, m.daemon.Cameras())
		m.requireFeeding()
	}
}
