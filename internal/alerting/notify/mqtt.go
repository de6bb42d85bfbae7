package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"watchd/internal/config"
)

const (
	atLeastOnce = 1
	// stateEvery is how often cameras' states are compared with what the broker has.
	stateEvery = 500 * time.Millisecond
	mqttRetry  = 3 * time.Second
	online     = "online"
	offline    = "offline"
)

var errNotConnected = errors.New("not connected to the broker")

// mqtt publishes alerts and each camera's state under watchd/BOX, and takes commands there.
type mqtt struct {
	settings config.Receiver
	box      Box
	trouble  func(error)
	root     string
	mending  chan struct{}
	tried    chan struct{} // closed once the first connection has been made, or has failed

	assistantOffline  atomic.Bool // Home Assistant has said so, and not yet that it is back
	awaitingAssistant sync.Map    // the IDs of the alerts that others have been given meanwhile
	alertsHeard       atomic.Bool // the last alert had a subscriber
	echoing           sync.Mutex

	mu       sync.Mutex
	client   paho.Client       // nil while not connected
	retained map[string][]byte // what this connection has published, by topic
	guarded  map[string]bool   // the cameras, by ID, whose real picture this connection has cleared
}

func newMQTT(settings config.Receiver, box Box, trouble func(error)) *mqtt {
	return &mqtt{settings: settings, box: box, trouble: trouble, root: "watchd/" + box.Name(), tried: make(chan struct{}), mending: make(chan struct{}, 1)}
}

func (m *mqtt) mended() <-chan struct{} { return m.mending }

// signal wakes a channel's reader, if it is not due to wake already.
func signal(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

func (m *mqtt) Send(ctx context.Context, alert Alert) error {
	payload, err := json.Marshal(alert)
	if err != nil {
		return err
	}
	select {
	case <-m.tried:
	case <-ctx.Done():
	}
	client := m.publishStates()
	if client == nil {
		return errNotConnected
	}
	// The picture goes first, so that an automation which the alert starts finds it.
	if alert.Kind == Raised && m.settings.SendsSnapshots() {
		m.retainSnapshot(alert.Event)
	}
	// The alert takes another connection, so the broker must have all of that by then.
	if err := await(ctx, client.Publish(m.root+"/status", atLeastOnce, true, online)); err != nil {
		return err
	}
	return m.deliver(ctx, client, alert.ID, payload)
}

func await(ctx context.Context, token paho.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Run makes each connection itself. Paho's own reconnection would hold alerts in a second queue, in memory.
func (m *mqtt) Run(ctx context.Context) {
	tried := sync.OnceFunc(func() { close(m.tried) })
	for {
		err := m.serve(ctx, tried)
		if tried(); ctx.Err() != nil {
			return
		}
		if m.trouble(err); !sleep(ctx, mqttRetry) {
			return
		}
	}
}

// broker returns its address, with the port.
func (m *mqtt) broker() *url.URL {
	address, _ := url.Parse(m.settings.MQTT) // it has been checked
	if address.Port() == "" {
		address.Host = net.JoinHostPort(address.Hostname(), map[string]string{"mqtt": "1883", "mqtts": "8883"}[address.Scheme])
	}
	return address
}

func (m *mqtt) clientID() string { return "watchd-" + m.box.ID() + "-" + digest(m.settings.Name) }

func (m *mqtt) options() *paho.ClientOptions {
	address := m.broker()
	username, password := m.settings.Credentials()
	return paho.NewClientOptions().AddBroker(address.Scheme+"://"+address.Host).SetUsername(username).SetPassword(password).
		SetClientID(m.clientID()).SetWill(m.root+"/status", offline, atLeastOnce, true).
		SetAutoReconnect(false).SetOrderMatters(false).SetConnectTimeout(sendPatience).SetWriteTimeout(sendPatience)
}

func (m *mqtt) serve(ctx context.Context, connected func()) error {
	const farewell = 250 // milliseconds
	lost := make(chan error, 1)
	client := paho.NewClient(m.options().SetConnectionLostHandler(func(_ paho.Client, err error) { lost <- err }))
	defer client.Disconnect(farewell)
	if err := await(ctx, client.Connect()); err != nil {
		return fmt.Errorf("cannot connect to the broker: %w", err)
	}
	client.Subscribe(m.root+"/+/+/set", atLeastOnce, m.command)
	assistant := m.followAssistant(client)
	announced := m.cameraIDs()
	m.sweep(client)
	m.announce(client)
	m.connect(client)
	defer m.connect(nil)
	m.publishStates()
	client.Publish(m.root+"/status", atLeastOnce, true, online)
	m.trouble(nil)
	connected()
	signal(m.mending)
	check := time.After(firstCheck)
	for ticks := time.Tick(stateEvery); ; m.publishStates() {
		select {
		case <-ticks:
			if ids := m.cameraIDs(); !maps.Equal(ids, announced) {
				m.withdraw(announced, ids)
				m.announce(client)
				announced = ids
			}
		case <-assistant:
			check = time.After(0)
		case <-check:
			if m.reportAudience(ctx, client) {
				check = time.After(audienceRetry)
			} else {
				signal(m.mending)
			}
		case err := <-lost:
			return fmt.Errorf("lost the broker: %w", err)
		case <-ctx.Done():
			client.Publish(m.root+"/status", atLeastOnce, true, offline).WaitTimeout(farewell * time.Millisecond)
			return nil
		}
	}
}

func (m *mqtt) connect(client paho.Client) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.client, m.retained, m.guarded = client, map[string][]byte{}, map[string]bool{}
}

// publishStates sends what has changed, and returns the connection, if there is one.
func (m *mqtt) publishStates() paho.Client {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.client == nil {
		return nil
	}
	retain := func(topic string, payload []byte) {
		if !bytes.Equal(m.retained[topic], payload) {
			m.retained[topic] = payload
			m.client.Publish(topic, atLeastOnce, true, payload)
		}
	}
	for _, c := range m.box.Cameras() {
		m.guardSnapshot(c)
		state, _ := json.Marshal(c) // plain values
		retain(m.root+"/"+c.Name+"/state", state)
		retain(m.root+"/"+c.Name+"/status", []byte(map[bool]string{true: online, false: offline}[c.Online]))
	}
	return m.client
}

// command ignores a retained message, which would pause a camera anew at every connection.
func (m *mqtt) command(_ paho.Client, message paho.Message) {
	if message.Retained() || len(message.Payload()) == 0 {
		return
	}
	camera, command, _ := strings.Cut(strings.TrimPrefix(message.Topic(), m.root+"/"), "/")
	switch command {
	case "acknowledge/set":
		m.box.AcknowledgeAll(camera, m.settings.Name)
	case "close/set":
		m.box.CloseAll(camera, m.settings.Name)
	case "pause/set":
		minutes, err := strconv.ParseFloat(strings.TrimSpace(string(message.Payload())), 64)
		if err == nil && minutes >= 0 && minutes <= MaxPause.Minutes() {
			_ = m.box.Pause(camera, time.Duration(minutes*float64(time.Minute)), m.settings.Name) // the state shows whether it did
		}
	}
	m.publishStates()
}
