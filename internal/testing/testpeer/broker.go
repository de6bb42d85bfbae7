package testpeer

import (
	"maps"
	"net"
	"os/exec"
	"strings"
	"sync"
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

	t    testing.TB
	mu   sync.Mutex
	last map[string]string
}

// NewBroker chooses an address, on which nothing listens until Start.
func NewBroker(t testing.TB) *Broker {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	return &Broker{t: t, Address: free.Addr().String(), last: map[string]string{}}
}

// Start runs the broker until the test ends.
func (b *Broker) Start() {
	program, err := exec.LookPath("mosquitto")
	if err != nil {
		program = "/usr/sbin/mosquitto" // not on an ordinary user's PATH
	}
	_, port, _ := net.SplitHostPort(b.Address)
	cmd := exec.Command(program, "-p", port) // without a configuration it listens on loopback only
	require.NoError(b.t, cmd.Start())
	b.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	require.Eventually(b.t, func() bool {
		b.Client = paho.NewClient(paho.NewClientOptions().AddBroker(b.Address).SetAutoReconnect(false))
		token := b.Connect()
		return token.Wait() && token.Error() == nil
	}, patience, 10*time.Millisecond, "the broker")
	b.Subscribe("#", 1, func(_ paho.Client, m paho.Message) {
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
