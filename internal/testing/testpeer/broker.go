package testpeer

import (
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/stretchr/testify/require"
)

// patience is generous, because a loaded machine must not fail a test.
const patience = 30 * time.Second

// Broker is Mosquitto, with a client that keeps each topic's last message.
type Broker struct {
	paho.Client
	Address string

	t       testing.TB
	process *os.Process
	folder  string // of its settings, if it has an access list
	mu      sync.Mutex
	last    map[string]string
}

// NewBroker chooses an address, on which nothing listens until Start.
func NewBroker(t testing.TB) *Broker {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	return &Broker{t: t, Address: free.Addr().String(), last: map[string]string{}}
}

// Allow sets the access list of the user "watchd", in Mosquitto's lines, before Start or while the broker runs.
// The broker's own client may do anything.
func (b *Broker) Allow(lines string) {
	if b.folder == "" {
		b.folder = b.t.TempDir()
	}
	b.write("acl", "topic readwrite #\nuser watchd\n"+lines+"\n")
	if b.process != nil {
		require.NoError(b.t, b.process.Signal(syscall.SIGHUP))
	}
}

func (b *Broker) write(name, text string) (path string) {
	path = filepath.Join(b.folder, name)
	require.NoError(b.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Start runs the broker until the test ends.
func (b *Broker) Start() {
	program, err := exec.LookPath("mosquitto")
	if err != nil {
		program = "/usr/sbin/mosquitto" // not on an ordinary user's PATH
	}
	_, port, _ := net.SplitHostPort(b.Address)
	cmd := exec.Command(program, "-p", port) // without a configuration it listens on loopback only
	if b.folder != "" {
		// As root it would change to a user who cannot read the test's folder.
		settings := fmt.Sprintf("user root\nlistener %s 127.0.0.1\nallow_anonymous true\nacl_file %s/acl\n", port, b.folder)
		cmd = exec.Command(program, "-c", b.write("mosquitto.conf", settings))
	}
	require.NoError(b.t, cmd.Start())
	b.process = cmd.Process
	b.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	require.Eventually(b.t, func() bool {
		b.Client = paho.NewClient(paho.NewClientOptions().AddBroker(b.Address).SetAutoReconnect(false))
		token := b.Connect()
		return token.Wait() && token.Error() == nil
	}, patience, 10*time.Millisecond, "the broker")
	b.Listen("#")
}

// Listen has the broker's client subscribe, as it does to everything from the start.
func (b *Broker) Listen(filter string) {
	b.Subscribe(filter, 1, func(_ paho.Client, m paho.Message) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.last[m.Topic()] = string(m.Payload())
	}).Wait()
}

// Messages returns each topic's last message.
func (b *Broker) Messages() map[string]string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return maps.Clone(b.last)
}

// Await waits until a topic's last message holds some text.
func (b *Broker) Await(topic, part string) {
	b.t.Helper()
	require.Eventually(b.t, func() bool { return strings.Contains(b.Messages()[topic], part) }, patience, 10*time.Millisecond, topic+" with "+part)
}
